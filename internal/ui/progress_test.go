package ui

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAHooksLogKeepsItsLinesAndLosesControlOfTheTerminal(t *testing.T) {
	var out strings.Builder
	meter := NewMeter(&out, Never)
	_, err := io.WriteString(meter, "\x1b]0;title\a\x1b[31mfailed\n\tat main\r")
	require.NoError(t, err)
	meter.Close()
	assert.Equal(t, `\x1b]0;title\a\x1b[31mfailed`+"\n\tat main"+`\r`, out.String())
}
