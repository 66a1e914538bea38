package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object in a document. Its methods take paths from the object's own root.
type Object struct {
	schema.GroupVersionKind

	Name, Namespace string

	tree *Tree
	node *yaml.Node
	path Path
}

// Root is the document as one object, even if it is a list.
func (t *Tree) Root() Object { return t.object(t.root, nil, schema.GroupVersionKind{}) }

// Objects are the document's objects: itself, or the items of a list.
func (t *Tree) Objects() []Object { return t.Root().flatten(nil) }

func (t *Tree) object(node *yaml.Node, path Path, implied schema.GroupVersionKind) Object {
	o := Object{GroupVersionKind: implied, tree: t, node: node, path: path}
	if apiVersion, kind := o.Text("apiVersion"), o.Text("kind"); cmp.Or(apiVersion, kind) != "" {
		o.GroupVersionKind = schema.FromAPIVersionAndKind(apiVersion, kind)
	}
	o.Name, o.Namespace = o.Text("metadata", "name"), o.Text("metadata", "namespace")
	return o
}

func (o Object) flatten(found []Object) []Object {
	if !isMapping(o.node) {
		return found
	}
	itemKind, isList := strings.CutSuffix(o.Kind, "List")
	items := child(o.node, "items")
	if !isList || items == nil || items.Kind != yaml.SequenceNode {
		return append(found, o)
	}
	for i, item := range items.Content {
		path := slices.Concat(o.path, Path{"items", strconv.Itoa(i)})
		found = o.tree.object(item, path, o.GroupVersion().WithKind(itemKind)).flatten(found)
	}
	return found
}

// Text is the scalar at the path, or "".
func (o Object) Text(path ...string) string {
	if node := descend(o.node, path); !isNull(node) {
		return node.Value
	}
	return ""
}

// Annotation is the value of the object's annotation, or "".
func (o Object) Annotation(name string) string { return o.Text("metadata", "annotations", name) }

// Has says whether there is something at the path other than null, "", [] or {}.
func (o Object) Has(path ...string) bool { return !isEmpty(descend(o.node, path)) }

// HasMapping says whether there is a mapping at the path, be it empty.
func (o Object) HasMapping(path ...string) bool { return isMapping(descend(o.node, path)) }

// Keys are the field names of the mapping at the path.
func (o Object) Keys(path ...string) []string {
	var keys []string
	for key := range fields(descend(o.node, path)) {
		keys = append(keys, key.Value)
	}
	return keys
}

// Mentions says whether the text is a key or a value anywhere under the path.
func (o Object) Mentions(text string, path ...string) bool {
	var mentions func(*yaml.Node) bool
	mentions = func(node *yaml.Node) bool {
		return node != nil && (node.Value == text || slices.ContainsFunc(node.Content, mentions))
	}
	return mentions(descend(o.node, path))
}

// Fault is the error for a problem with the field at the path.
func (o Object) Fault(path Path, problem error) error {
	at := cmp.Or(descend(o.node, path), o.node)
	return o.tree.fault(at, fmt.Errorf("%s/%s: %s: %w", o.Kind, o.Name, strings.Join(path, "."), problem))
}
