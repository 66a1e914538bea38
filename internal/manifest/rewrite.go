package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// rewrite writes the document anew, with aliases spelled out so that an edit shows in one place only. Of its
// comments it keeps those above the first field, where Helm puts the template's name.
func (t *Tree) rewrite(edits []Edit) (Change, error) {
	root := plainCopy(t.root)
	for _, edit := range edits {
		mapping, value := descend(root, slices.Concat(edit.object, edit.In)), edit.Field.node()
		if old := child(mapping, edit.Field.Key); old != nil {
			*old = *value
		} else {
			mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: edit.Field.Key}, value)
		}
	}

	var out bytes.Buffer
	start := t.headerEnd()
	if start > 0 && t.Text[start-1] != '\n' && bytes.Contains(t.Text[:start], []byte(marker)) && t.skipped == 0 {
		out.WriteByte('\n')
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return Change{}, t.fault(t.root, fmt.Errorf("writing the edited document: %w", err))
	}
	if err := encoder.Close(); err != nil {
		return Change{}, t.fault(t.root, fmt.Errorf("writing the edited document: %w", err))
	}
	return Change{[]splice{{start, len(t.Text), strings.ReplaceAll(out.String(), "\n", t.newline())}}}, nil
}

// headerEnd is the offset after the marker and the comments and blank lines that follow it.
func (t *Tree) headerEnd() int {
	end := t.start
	for line := range bytes.Lines(t.Text[end:]) {
		text := bytes.Trim(line, " \t\r\n")
		if len(text) > 0 && text[0] != '#' || bytes.ContainsAny(text, "\r\u0085\u2028\u2029") {
			break
		}
		end += len(line)
	}
	return end
}

// plainCopy copies a node in the styles that the encoder writes faithfully. It gets some folded and literal scalars
// wrong, and empty values in flow style.
func plainCopy(node *yaml.Node) *yaml.Node {
	plain := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style &^ yaml.FlowStyle}
	switch node.Kind {
	case yaml.ScalarNode:
		plain.Style = faithfulStyle(node)
		if node.Style&yaml.TaggedStyle == 0 {
			plain.Tag = "" // or the encoder spells out those that it would not have guessed
		}
		if isNull(node) && node.Value == "" {
			plain.Value = "null"
		}
	case yaml.MappingNode:
		plain.Content = distinctFields(node)
	default:
		plain.Content = slices.Clone(node.Content)
	}
	for i, item := range plain.Content {
		plain.Content[i] = plainCopy(item)
	}
	return plain
}

func faithfulStyle(scalar *yaml.Node) yaml.Style {
	tagged, text := scalar.Style&yaml.TaggedStyle, scalar.Value
	unusual := func(char rune) bool { return char != '\n' && !unicode.IsPrint(char) }
	switch {
	case strings.ContainsFunc(text, unusual):
		return tagged | yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n") && text[0] != ' ' && text[0] != '\n':
		return tagged | yaml.LiteralStyle
	case strings.Contains(text, "\n"), scalar.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return tagged | yaml.DoubleQuotedStyle
	}
	return scalar.Style
}

// distinctFields drops the fields that a later one overrides. Merges leave those, and stricter parsers refuse them.
func distinctFields(mapping *yaml.Node) []*yaml.Node {
	type identity struct{ tag, text string }
	identify := func(key *yaml.Node) identity {
		if key.Style == 0 && isOldBoolean(key.Value) {
			return identity{"!!bool", key.Value}
		}
		return identity{key.Tag, key.Value}
	}
	last := map[identity]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		last[identify(mapping.Content[i])] = i
	}
	var content []*yaml.Node
	for i := 0; i < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; key.Kind != yaml.ScalarNode || last[identify(key)] == i {
			content = append(content, key, mapping.Content[i+1])
		}
	}
	return content
}

func (f Field) node() *yaml.Node {
	if text, quoted := strings.CutPrefix(f.literal, `"`); quoted {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSuffix(text, `"`), Style: yaml.DoubleQuotedStyle}
	}
	if !f.IsMapping() {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: f.literal}
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, nested := range f.nested {
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: nested.Key}, nested.node())
	}
	return mapping
}
