package manifest

import (
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Path leads to a node by field names and, in lists, by indexes.
type Path []string

func fields(mapping *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !isMapping(mapping) {
			return
		}
		for i := 0; i+1 < len(mapping.Content); i += 2 {
			if !yield(mapping.Content[i], mapping.Content[i+1]) {
				return
			}
		}
	}
}

// child is nil where there is none. Of two equal keys the last counts, as it does for Helm.
func child(node *yaml.Node, step string) *yaml.Node {
	switch {
	case isMapping(node):
		for i := len(node.Content) - 2; i >= 0; i -= 2 {
			if node.Content[i].Value == step {
				return node.Content[i+1]
			}
		}
	case node != nil && node.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i]
		}
	}
	return nil
}

func descend(node *yaml.Node, path Path) *yaml.Node {
	for _, step := range path {
		node = child(node, step)
	}
	return node
}

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

func isNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}

// isEmpty covers all that templates leave where they had nothing to put: null, "", [] and {}.
func isEmpty(node *yaml.Node) bool { return isNull(node) || node.Value == "" && len(node.Content) == 0 }
