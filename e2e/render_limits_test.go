package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// aliasBomb expands to ten times as much with each level.
func aliasBomb(levels int) string {
	text := "---\n" + barePod + "a0: &a0 lol\n"
	for level := 1; level <= levels; level++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 10))
	}
	return text
}

func TestInputPastALimitIsRefusedUnderACapOnMemoryAndTime(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	for name, tc := range map[string]struct {
		text    string
		endless bool
		want    string
	}{
		"alias bomb":        {text: aliasBomb(40), want: "limit of 4 MiB for one document"},
		"many small bombs":  {text: aliasBomb(4), endless: true, want: "limit of 64 MiB for the input"},
		"deep brackets":     {text: "a: " + strings.Repeat("[", 1<<20), want: "limit of 500 levels"},
		"deep lists":        {text: "a:\n" + strings.Repeat("- ", 600) + "b", want: "limit of 500 levels"},
		"endless document":  {text: "key: value", endless: true, want: "limit of 16 MiB"},
		"endless stream":    {text: "---\nkey: " + strings.Repeat("x", 60_000), endless: true, want: "limit of 128 MiB"},
		"endless emptiness": {text: "---", endless: true, want: "limit of 500000 documents"},
	} {
		source := `cat "$1"`
		if tc.endless {
			source = `yes "$(echo; cat "$1")"`
		}
		file := filepath.Join(s.Files(map[string]string{"in": tc.text}), "in")

		// 400 MB of memory and 30 seconds of processor time, which other load on the machine does not use up.
		result := s.Run("sh", "-c", source+` | (ulimit -d 400000 && ulimit -t 30 && exec "$0" post-render)`, s.Binary(), file)

		assert.Empty(t, result.Exits(1).Says(tc.want).Stdout, name)
	}
}
