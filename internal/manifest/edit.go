package manifest

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Field is a key with its value. Make one with String, Int or Mapping.
type Field struct {
	Key string

	// literal is a scalar as JSON, which YAML reads the same way. A mapping has none.
	literal string
	nested  []Field
}

// String is a field whose value stays a string, whatever it looks like. It must need no escapes, as a label does not.
func String(key, value string) Field { return Field{Key: key, literal: strconv.Quote(value)} }

// Int is a field with a whole number.
func Int(key string, value int32) Field { return Field{Key: key, literal: strconv.Itoa(int(value))} }

// Mapping is a field with fields of its own.
func Mapping(key string, nested ...Field) Field { return Field{Key: key, nested: nested} }

// IsMapping tells a mapping from a scalar.
func (f Field) IsMapping() bool { return f.literal == "" }

// Nested returns the fields of a mapping.
func (f Field) Nested() []Field { return f.nested }

// JSON is the field's value.
func (f Field) JSON() string {
	if f.IsMapping() {
		return "{" + flowText(f.nested) + "}"
	}
	return f.literal
}

func flowText(fields []Field) string {
	entries := make([]string, len(fields))
	for i, f := range fields {
		entries[i] = strconv.Quote(f.Key) + ": " + f.JSON()
	}
	return strings.Join(entries, ", ")
}

func (f Field) isAlready(node *yaml.Node) bool {
	if node == nil || node.Kind != yaml.ScalarNode {
		return false
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return f.literal == strconv.Quote(node.Value)
	}
	// Unquoted, 123 and true are not strings, and nor are yes and off to Helm's parser.
	return node.Tag == "!!str" && !isOldBoolean(node.Value) && f.literal == strconv.Quote(node.Value)
}

func isOldBoolean(text string) bool {
	return slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(text))
}

// Edit sets a field in a mapping that exists.
type Edit struct {
	// In leads from the object to the mapping.
	In    Path
	Field Field
	// Replaces says that the key is there already, with another value or an empty one.
	Replaces bool

	object Path
}

// Set gives the edits that put the fields into the mapping at the path. It makes the mappings that are missing on
// the way, and leaves out the fields that are as wanted.
func (o Object) Set(path Path, wanted ...Field) ([]Edit, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	node := o.node
	for depth, step := range path {
		next := child(node, step)
		if isMapping(next) {
			node = next
			continue
		}
		if !isEmpty(next) {
			return nil, o.Fault(path[:depth+1], errors.New("expected a mapping"))
		}
		for _, missing := range slices.Backward(path[depth:]) {
			wanted = []Field{Mapping(missing, wanted...)}
		}
		path = path[:depth]
		break
	}
	var edits []Edit
	for _, field := range wanted {
		if old := child(node, field.Key); !field.isAlready(old) {
			edits = append(edits, Edit{In: path, Field: field, Replaces: old != nil, object: o.path})
		}
	}
	return edits, nil
}

// Apply works out the change of text that makes the edits.
func (t *Tree) Apply(edits []Edit) (Change, error) {
	if change, ok := t.splice(edits); ok {
		return change, nil
	}
	return t.rewrite(edits)
}
