package release

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// revisionsOf makes a record of each "REVISION KIND VALUE", where KIND is up, back-to-N, failed-back or uninstalled.
// A VALUE of "-" is no label, and "2d@5" is a TTL that the wrapper set at the time 5.
func revisionsOf(t *testing.T, key, history string) (records []*record) {
	t.Helper()
	for revision := range strings.SplitSeq(history, ", ") {
		var number int
		var kind, value string
		_, err := fmt.Sscan(revision, &number, &kind, &value)
		require.NoError(t, err)
		info := map[string]string{
			"up":          `"description":"Upgrade complete"`,
			"failed-back": `"description":"Rollback \"shop\" failed: timed out"`,
			"uninstalled": `"description":"Uninstallation complete","deleted":"2026-01-01T00:00:00Z"`,
		}[kind]
		if target, isRollback := strings.CutPrefix(kind, "back-to-"); isRollback {
			info = `"description":"Rollback to ` + target + `"`
		}
		r := stored(`{"info":{` + info + `}}`)
		require.NoError(t, r.corrupt)
		if r.revision = number; value != "-" {
			r.labels[key], r.labels[track.ReleaseTTLSetAt], _ = strings.Cut(value, "@")
		}
		records = append(records, r)
	}
	return records
}

func TestARollbackChangesNoTTL(t *testing.T) {
	for history, want := range map[string]TTL{
		"1 up 2d, 2 up 2d":                          "2d",
		"1 up 2d, 2 up 1h":                          "1h",
		"1 up -, 2 up 1h":                           "1h",
		"1 up 2d, 2 up -":                           "",
		"1 up 2d, 2 up 2d, 3 back-to-1 2d, 4 up 2d": "2d",

		"1 up 2d, 2 up off, 3 back-to-1 2d":                  "off",
		"1 up 2d, 2 up -, 3 back-to-1 2d":                    "",
		"1 up 2d, 2 up off, 3 failed-back 2d":                "off",
		"1 up 2d, 2 up off, 3 uninstalled 2d":                "off",
		"1 up 1h, 2 up 2d, 3 back-to-1 1h, 4 up 1h":          "2d",
		"1 up 2d@1, 2 up off@2, 3 back-to-1 2d@1, 4 up 2d@1": "off",
		"1 up 2d@1, 2 up off@2, 3 back-to-1 2d@1, 4 up 2d@4": "2d",
		"1 up 2d, 2 up off, 3 back-to-1 2d, 4 up 3d":         "3d",
		"1 up 2d, 2 up off, 3 back-to-1 2d, 4 back-to-3 2d":  "off",

		"1 up off, 2 up 2d, 3 back-to-1 off":           "2d",
		"1 up -, 2 up 2d, 3 back-to-1 -":               "2d",
		"1 up off, 2 up 2d, 3 back-to-1 off, 4 up off": "off",
		"1 up 2d, 2 up 2d, 3 back-to-1 off":            "off",

		"7 up 2d, 8 up 2d":            "2d",
		"2 up off, 3 back-to-1 2d":    "off",
		"2 up 2d, 3 back-to-1 2d":     "2d",
		"3 back-to-1 2d, 4 up 2d":     "off",
		"3 back-to-1 2d@1, 4 up 2d@4": "2d",
		"1 up 2d, 3 back-to-1 2d":     "off",
		"2 up off, 5 up 2d":           "off",
	} {
		assert.Equal(t, want, labelled(revisionsOf(t, track.ReleaseTTL, history)).TTL, history)
	}
}

func TestARollbackChangesNoProtection(t *testing.T) {
	for history, want := range map[string]bool{
		"1 up -":                         false,
		"1 up yes":                       true,
		"1 up true, 2 up -":              true,
		"1 up true, 2 up false":          false,
		"1 up true, 2 uninstalled false": false,

		"1 up -, 2 up true, 3 back-to-1 -, 4 up -":             true,
		"1 up false, 2 up true, 3 back-to-1 false":             true,
		"1 up false, 2 up true, 3 back-to-1 false, 4 up false": true,
		"1 up false, 2 up true, 3 uninstalled false":           true,
		"1 up -, 2 up true, 3 back-to-1 -, 4 up false":         false,

		"1 up true, 2 up false, 3 back-to-1 true":            false,
		"1 up true, 2 up false, 3 back-to-1 true, 4 up true": true,
		"1 up -, 2 up -, 3 back-to-1 true":                   true,

		"2 up true, 3 back-to-1 false":  true,
		"3 back-to-1 false, 4 up false": true,
		"3 back-to-1 -, 4 up -":         false,
		"2 up true, 5 up false":         true,
	} {
		assert.Equal(t, want, labelled(revisionsOf(t, track.Protect, history)).Protected, history)
	}
}
