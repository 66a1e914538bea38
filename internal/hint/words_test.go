package hint_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
)

func TestBashReadsAQuotedWordAsItWas(t *testing.T) {
	for _, word := range []string{"web", "", "it's $HOME", `a\x1b`, "a\x1bb", "a\n", "\r'\\n $(false)!\t", "é\u009b1\u202e", "\xff0"} {
		quoted := hint.Quote(word)
		assert.False(t, escape.Needed(quoted), quoted)
		for _, locale := range []string{"C", "C.UTF-8"} {
			bash := exec.Command("bash", "-c", "printf '[%s]' "+quoted)
			bash.Env = []string{"LC_ALL=" + locale}
			out, err := bash.Output()
			require.NoError(t, err)
			assert.Equal(t, "["+word+"]", string(out), quoted)
		}
	}
}

func TestAQuotedNameWithANULDoesNotBecomeAShorterName(t *testing.T) {
	assert.Equal(t, `$'admin%00x'`, hint.Quote("admin\x00x"))
}
