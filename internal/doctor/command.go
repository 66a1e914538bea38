package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// namesInCommand keeps a command short enough to be read before it is pasted.
const namesInCommand = 10

// action is a kubectl command on one object.
type action struct {
	verb  string
	ref   kube.Ref
	flags string
}

// kubectl spells out the actions, with one command for those that differ only in their object.
func (e *examination) kubectl(actions ...action) []string {
	var batches []action
	names := map[action][]string{}
	for _, a := range actions {
		batch := action{verb: a.verb, ref: kube.Ref{Namespace: a.ref.Namespace}, flags: a.flags}
		if names[batch] == nil {
			batches = append(batches, batch)
		}
		names[batch] = append(names[batch], hint.Quote(cmp.Or(e.view.Types[a.ref.Kind].Resource, a.ref.Kind.String())+"/"+a.ref.Name))
	}
	var commands []string
	for _, batch := range batches {
		slices.Sort(names[batch])
		for chunk := range slices.Chunk(slices.Compact(names[batch]), namesInCommand) {
			commands = append(commands, e.kubectlLine(batch.verb+" "+strings.Join(chunk, " "), batch.ref.Namespace, batch.flags))
		}
	}
	return commands
}

func (e *examination) pinned() hint.Cluster {
	return hint.Cluster{Context: e.Context, PinContext: e.PinContext, Server: e.Server, Kubeconfig: e.Kubeconfig}
}

func (e *examination) kubectlLine(words, namespace, flags string) string {
	return e.pinned().Kubectl(words, namespace).When(flags != "", flags).String()
}

// tidy returns a command of this plugin for the namespace, or with none for all.
func (e *examination) tidy(verb, namespace string, flags ...string) string {
	return e.pinned().Tidy(verb, namespace, namespace == "").With(flags...).String()
}

// removal returns the flags of a patch that takes the chosen items out of a list, whose items are named
// by the field at key. It tests each name first, so it fails if the list has changed since.
func removal(list, key string, names, chosen []string) string {
	var operations []string
	for i, name := range slices.Backward(names) {
		if slices.Contains(chosen, name) {
			operations = append(operations,
				fmt.Sprintf(`{"op":"test","path":"%[1]s/%[2]d%[3]s","value":%[4]q},{"op":"remove","path":"%[1]s/%[2]d"}`, list, i, key, name))
		}
	}
	return "--type json -p " + hint.Quote("["+strings.Join(operations, ",")+"]")
}
