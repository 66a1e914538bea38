package wrap

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// pinName returns the release's name. Where Helm would make one up, from the clock or a template that may be random,
// it is made here by Helm's rules and put on the line, so that the two cannot differ. For a line that Helm is going
// to refuse, the name is "".
func (l *commandLine) pinName(verb Verb, now time.Time) (string, error) {
	if len(l.arguments) == 2 {
		return l.arguments[0], nil
	}
	if len(l.arguments) != 1 || verb == Upgrade {
		return "", nil
	}
	chart := l.arguments[0]
	generate, _ := strconv.ParseBool(l.value("generate-name")) // Helm refuses what does not parse

	var name string
	switch text := l.value("name-template"); {
	case text != "":
		var err error
		if name, err = expand(text); err != nil {
			return "", fmt.Errorf("--name-template: %w", err)
		}
	case verb == Template:
		return "release-name", nil // Helm's choice, even with --generate-name
	case generate:
		base := filepath.Base(chart)
		if base == "." {
			base = "chart"
		}
		base, _, _ = strings.Cut(base, ".")
		name = fmt.Sprintf("%s-%d", base, now.Unix())
	default:
		return "", nil
	}
	l.remove("generate-name", "name-template")
	l.arguments = []string{name, chart}
	return name, nil
}

func expand(text string) (string, error) {
	parsed, err := template.New("name-template").Funcs(sprig.TxtFuncMap()).Parse(text)
	if err != nil {
		return "", err
	}
	var name strings.Builder
	err = parsed.Execute(&name, nil)
	return name.String(), err
}
