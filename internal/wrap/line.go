package wrap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// commandLine is what follows `helm install` or the like, with every flag under its long name.
type commandLine struct {
	options   []option
	arguments []string
}

type option struct {
	name, value string
	hasValue    bool
}

func (o option) String() string {
	if o.hasValue {
		return "--" + o.name + "=" + o.value
	}
	return "--" + o.name
}

// parse reads words as pflag does. A long flag that it does not know is left for Helm to judge: the hidden ones, such
// as Helm 4's --atomic, take no value.
func (g grammar) parse(words []string) (commandLine, error) {
	var line commandLine
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch {
		case word == "--":
			line.arguments = append(line.arguments, words...)
			return line, nil
		case len(word) < 2 || word[0] != '-':
			line.arguments = append(line.arguments, word)
			continue
		}
		options, err := g.optionsIn(word)
		if err != nil {
			return line, err
		}
		if last := &options[len(options)-1]; !last.hasValue && g.takesValue[last.name] {
			if len(words) == 0 {
				return line, fmt.Errorf("flag needs an argument: --%s", last.name)
			}
			last.value, last.hasValue, words = words[0], true, words[1:]
		}
		line.options = append(line.options, options...)
	}
	return line, nil
}

// optionsIn reads --name, --name=value, or a run of short flags such as -gnshop.
func (g grammar) optionsIn(word string) ([]option, error) {
	if long, ok := strings.CutPrefix(word, "--"); ok {
		name, value, hasValue := strings.Cut(long, "=")
		if name == "" || name[0] == '-' {
			return nil, fmt.Errorf("bad flag syntax: %s", word)
		}
		return []option{{name, value, hasValue}}, nil
	}
	var options []option
	for rest := word[1:]; rest != ""; rest = rest[1:] {
		name, known := g.longNames[rest[0]]
		switch {
		case !known:
			return nil, fmt.Errorf("unknown shorthand flag: %q in %s", rest[0], word)
		case len(rest) > 2 && rest[1] == '=':
			return append(options, option{name, rest[2:], true}), nil
		case len(rest) > 1 && g.takesValue[name]:
			return append(options, option{name, rest[1:], true}), nil
		}
		options = append(options, option{name: name})
	}
	return options, nil
}

func (l *commandLine) words() []string {
	words := make([]string, 0, len(l.options)+1+len(l.arguments))
	for _, o := range l.options {
		words = append(words, o.String())
	}
	return append(append(words, "--"), l.arguments...)
}

// values are those of every use of the flag, in order. A flag without a value is "true".
func (l *commandLine) values(name string) []string {
	var values []string
	for _, o := range l.options {
		if o.name == name && o.hasValue {
			values = append(values, o.value)
		} else if o.name == name {
			values = append(values, "true")
		}
	}
	return values
}

// value is that of the flag's last use, or "".
func (l *commandLine) value(name string) string {
	if values := l.values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func (l *commandLine) remove(names ...string) {
	l.options = slices.DeleteFunc(l.options, func(o option) bool { return slices.Contains(names, o.name) })
}

// applyTo sets those of the line's flags that are in the set, and returns them.
func (l *commandLine) applyTo(flags *pflag.FlagSet) ([]option, error) {
	var applied []option
	for _, o := range l.options {
		flag := flags.Lookup(o.name)
		if flag == nil {
			continue
		}
		value := o.value
		if !o.hasValue {
			value = cmp.Or(flag.NoOptDefVal, "true")
		}
		if err := flags.Set(o.name, value); err != nil {
			return nil, err
		}
		applied = append(applied, o)
	}
	return applied, nil
}
