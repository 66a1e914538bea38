package manifest

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Each is the step that stands for every item of a list, in a path for AppendTexts.
const Each = "*"

// Item is an element of a list inside an object.
type Item struct{ node *yaml.Node }

// ItemsOfLists returns the items of every list, at any depth, whose field has one of the names.
func (o Object) ItemsOfLists(names ...string) []Item { return appendItems(nil, o.node, names) }

func appendItems(items []Item, node *yaml.Node, names []string) []Item {
	for i, next := range node.Content {
		switch {
		case next.Kind == yaml.ScalarNode:
		case next.Kind == yaml.SequenceNode && isMapping(node) && i%2 == 1 && slices.Contains(names, node.Content[i-1].Value):
			for _, item := range next.Content {
				items = append(items, Item{item})
			}
		default:
			items = appendItems(items, next, names)
		}
	}
	return items
}

// AppendTexts appends the scalars that the path leads to.
func (i Item) AppendTexts(texts []string, path Path) []string {
	switch {
	case isEmpty(i.node):
	case len(path) == 0:
		texts = append(texts, i.node.Value)
	case path[0] == Each && i.node.Kind == yaml.SequenceNode:
		for _, item := range i.node.Content {
			texts = Item{item}.AppendTexts(texts, path[1:])
		}
	default:
		texts = Item{child(i.node, path[0])}.AppendTexts(texts, path[1:])
	}
	return texts
}

// Scalars returns every scalar under the path, by its own path from there, whose steps are joined with spaces. Two
// parts of a manifest that differ only in layout, in the order of fields or in empty fields give the same.
func (o Object) Scalars(path ...string) map[string]string {
	scalars := map[string]string{}
	var collect func(node *yaml.Node, at Path)
	collect = func(node *yaml.Node, at Path) {
		switch {
		case isEmpty(node):
		case node.Kind == yaml.ScalarNode:
			scalars[strings.Join(at, " ")] = node.Value
		case isMapping(node):
			for key := range fields(node) {
				collect(child(node, key.Value), append(at, key.Value))
			}
		default:
			for i, item := range node.Content {
				collect(item, append(at, strconv.Itoa(i)))
			}
		}
	}
	collect(descend(o.node, path), nil)
	return scalars
}
