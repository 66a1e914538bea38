package escape_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

func TestControlCharactersBecomeTextAndOthersStay(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2Jb":          `a\x1b[2Jb`,
		"\x00\a\b\t\r\n\x7f": `\x00\a\b\t\r\n\x7f`,
		"\u009b\u0085":       `\u009b\u0085`,
		"\u202e\u2028":       `\u202e\u2028`,
		"caf\xe9 \x9b":       `caf\xe9 \x9b`,

		"é ✓ 日本 👩\u200d💻 \ufffd": "é ✓ 日本 👩\u200d💻 \ufffd",
		`"$'a\x1b'"`:             `"$'a\x1b'"`,
	} {
		assert.Equal(t, want, escape.Line(text))
		assert.Equal(t, want != text, escape.Needed(text), want)
	}
}

func TestAnErrorKeepsOnlyTheNewlinesBetweenJoinedErrors(t *testing.T) {
	name := errors.New("Role/a\nError: forged")
	joined := errors.Join(fmt.Errorf("deleting %w, twice\r", name), errors.New("nothing was changed"))
	assert.Equal(t, `release "a\nb": deleting Role/a\nError: forged, twice\r`+"\nnothing was changed\n"+`Role/a\nError: forged`,
		escape.Error(errors.Join(fmt.Errorf("release \"a\nb\": %w", joined), name)))
	assert.Equal(t, `Role/a\nError: forged, then EOF`, escape.Error(fmt.Errorf("%w, then %w", name, io.EOF)))
}

func TestAStreamComesOutTheSameHoweverItIsCut(t *testing.T) {
	const log = "\x1b[31mé\t✓😀\r\n50%\r100%\u009b\n\xf0\x9f"
	for _, in := range []io.Reader{strings.NewReader(log), iotest.OneByteReader(strings.NewReader(log))} {
		var out strings.Builder
		writer := escape.NewWriter(&out)
		_, err := io.Copy(writer, in)
		require.NoError(t, errors.Join(err, writer.Flush()))
		assert.Equal(t, `\x1b[31mé`+"\t✓😀\n"+`50%\r100%\u009b`+"\n"+`\xf0\x9f`, out.String())
	}
}
