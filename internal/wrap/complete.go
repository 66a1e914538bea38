package wrap

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-tidy/helm-tidy/postrender"
)

// Complete gives Helm's own completions for a command line: its flags, charts and release names.
func Complete(ctx context.Context, verb Verb, words []string, partial string) ([]string, cobra.ShellCompDirective) {
	path, err := HelmPath()
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// Helm gives up at a flag that it does not know.
	own, args := Flags(verb, &postrender.Renderer{}), []string{cobra.ShellCompRequestCmd, string(verb)}
	for i := 0; i < len(words); i++ {
		name, _, hasValue := strings.Cut(words[i], "=")
		if flag := own.Lookup(strings.TrimPrefix(name, "--")); flag == nil || !strings.HasPrefix(name, "--") {
			args = append(args, words[i])
		} else if !hasValue && flag.NoOptDefVal == "" {
			i++
		}
	}
	out, err := helm{path: path}.output(ctx, append(args, partial)...)
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// The last line is a colon and the directive.
	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	directive, _ := strconv.Atoi(strings.TrimPrefix(lines[len(lines)-1], ":"))
	return lines[:len(lines)-1], cobra.ShellCompDirective(directive)
}
