package scene

import (
	"encoding/json"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Warnings returns the report's warnings.
func (r Result) Warnings() []string {
	r.t.Helper()
	var report struct {
		Warnings []string `json:"warnings"`
	}
	require.NoError(r.t, json.Unmarshal([]byte(r.Stdout), &report), "stdout of\n%s", r)
	return report.Warnings
}

// Warns checks that each phrase is in one of the report's warnings.
func (r Result) Warns(phrases ...string) Result {
	r.t.Helper()
	warnings := strings.Join(r.Warnings(), "\n")
	for _, phrase := range phrases {
		assert.Contains(r.t, warnings, phrase, "warnings of\n%s", r)
	}
	return r
}
