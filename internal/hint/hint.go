// Package hint spells the commands that reports and diagnoses offer for pasting.
package hint

import (
	"regexp"
	"slices"
	"strings"
)

// Command is a command line. A flag and its value are one element.
type Command []string

const kubeconfigFlag = "--kubeconfig "

// String puts the kubeconfig last, as it is long and the least to think about.
func (c Command) String() string {
	if i := slices.IndexFunc(c, func(flag string) bool { return strings.HasPrefix(flag, kubeconfigFlag) }); i >= 0 {
		c = slices.Concat(c[:i], c[i+1:], c[i:i+1])
	}
	return strings.Join(c, " ")
}

// With returns a copy that has each of the flags once.
func (c Command) With(flags ...string) Command {
	c = slices.Clone(c)
	for _, flag := range flags {
		if !slices.Contains(c, flag) {
			c = append(c, flag)
		}
	}
	return c
}

// Without returns a copy that lacks the flag, whatever its value.
func (c Command) Without(flag string) Command {
	return slices.DeleteFunc(slices.Clone(c), func(given string) bool { return given == flag || strings.HasPrefix(given, flag+" ") })
}

// When adds the flag if it is given.
func (c Command) When(given bool, flag string) Command {
	if !given {
		return c
	}
	return c.With(flag)
}

// Cluster is what a command must name so that it cannot be pasted at another cluster.
type Cluster struct {
	Context    string
	PinContext bool
	Server     string
	Kubeconfig string
}

// Tidy returns a command of this plugin for the namespace, or for all.
func (c Cluster) Tidy(words, namespace string, all bool) Command {
	command := Command{"helm tidy " + words}.When(all, "-A").When(!all, "-n "+Quote(namespace))
	return c.pin(command, "--kube-context ", "--kube-apiserver ")
}

// Kubectl returns a kubectl command. An empty namespace is cluster scope.
func (c Cluster) Kubectl(words, namespace string) Command {
	return c.pin(Command{"kubectl " + words}.When(namespace != "", "-n "+Quote(namespace)), "--context ", "--server ")
}

func (c Cluster) pin(command Command, contextFlag, serverFlag string) Command {
	return command.When(c.PinContext, contextFlag+Quote(c.Context)).When(c.Server != "", serverFlag+Quote(c.Server)).
		When(c.Kubeconfig != "", kubeconfigFlag+Quote(c.Kubeconfig))
}

var deleteFlag = regexp.MustCompile(` --delete-[a-z]+\b`)

// Merge returns one command line for two that differ only in their --delete-* flags. Either may be empty.
func Merge(a, b string) string {
	if a == "" {
		return b
	}
	for _, flag := range deleteFlag.FindAllString(b, -1) {
		if !strings.Contains(a, flag) {
			words, kubeconfig, pinned := strings.Cut(a, " "+kubeconfigFlag)
			if a = words + flag; pinned {
				a += " " + kubeconfigFlag + kubeconfig
			}
		}
	}
	return a
}

// Helm returns a command of Helm's own.
func (c Cluster) Helm(words, namespace string) Command {
	return c.pin(Command{"helm " + words, "-n " + Quote(namespace)}, "--kube-context ", "--kube-apiserver ")
}
