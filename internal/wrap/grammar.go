package wrap

import (
	"regexp"

	"github.com/spf13/pflag"
)

// grammar is what must be known of a command's flags to tell their values from its arguments.
type grammar struct {
	takesValue map[string]bool
	longNames  map[byte]string
}

// A flag's line in cobra's help: "  -f, --values strings   specify...". An optional value is shown as type[=default].
var flagLine = regexp.MustCompile(`(?m)^ {2}(?:-(\w), | {4})--([\w-]+)(?: ([^\s\[]+))?(\[=)?`)

// grammarOf reads the help of the very Helm that will run, because the flags differ from one version to the next.
func grammarOf(help string) grammar {
	// Helm takes klog's flags, but hides them.
	g := grammar{longNames: map[byte]string{'v': "v"}, takesValue: map[string]bool{
		"v": true, "vmodule": true, "stderrthreshold": true,
		"log-backtrace-at": true, "log-dir": true, "log-file": true, "log-file-max-size": true,
	}}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		short, name, valueType, optional := match[1], match[2], match[3], match[4]
		g.takesValue[name] = valueType != "" && optional == ""
		if short != "" {
			g.longNames[short[0]] = name
		}
	}
	return g
}

func (g grammar) add(flags *pflag.FlagSet) {
	flags.VisitAll(func(f *pflag.Flag) { g.takesValue[f.Name] = f.NoOptDefVal == "" })
}
