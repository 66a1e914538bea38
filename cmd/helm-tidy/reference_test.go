package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/commands.md")

func reference(root *cobra.Command) string {
	var page strings.Builder
	block := func(language, text string) {
		if text = strings.TrimRight(text, " \n"); text != "" {
			fmt.Fprintf(&page, "\n```%s\n%s\n```\n", language, regexp.MustCompile(`(?m)^  `).ReplaceAllString(text, ""))
		}
	}
	page.WriteString("# Commands\n\nThis page is the plugin's own help. To refresh it, run `scripts/test ./cmd/helm-tidy -update`.\n")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			fmt.Fprintf(&page, "\n## %s\n\n%s.\n", cmd.Name(), cmd.Short)
			block("", "helm tidy "+cmd.Use+"\n\n"+cmd.Long)
			if len(cmd.Aliases) > 0 {
				fmt.Fprintf(&page, "\nAliases: %s.\n", strings.Join(cmd.Aliases, ", "))
			}
			block("sh", cmd.Example)
			block("", flagHelp(cmd, 0))
		}
	}
	page.WriteString("\n## Global flags\n\nThey are Helm's, and so are their `HELM_*` variables.\n")
	block("", root.PersistentFlags().FlagUsages())
	return page.String()
}

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	for _, variable := range os.Environ() { // they would show as defaults
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HELM_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	path, want := filepath.Join("..", "..", "docs", "commands.md"), reference(newRootCommand())
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(page), "run: scripts/test ./cmd/helm-tidy -update")
}
