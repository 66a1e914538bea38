package manifest

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Change is a difference from a document's text. It is small, so a whole stream's can wait until all is known to be
// well. The zero value changes nothing.
type Change struct{ splices []splice }

// splice puts text in the place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// Write writes the document with the change made.
func (d Document) Write(out io.Writer, change Change) error {
	done := 0
	for _, s := range change.splices {
		if _, err := out.Write(d.Text[done:s.start]); err != nil {
			return err
		}
		if _, err := io.WriteString(out, s.text); err != nil {
			return err
		}
		done = s.end
	}
	_, err := out.Write(d.Text[done:])
	return err
}

// site is a node to replace with a field's value, or a mapping to add fields to.
type site struct {
	node    *yaml.Node
	fields  []Field
	replace bool
}

// splice makes the edits without touching any other text, or reports that it cannot be sure to.
func (t *Tree) splice(edits []Edit) (Change, bool) {
	sites, ok := t.sites(edits)
	if !ok {
		return Change{}, false
	}
	slices.SortFunc(sites, func(a, b site) int {
		return cmp.Or(cmp.Compare(a.node.Line, b.node.Line), cmp.Compare(a.node.Column, b.node.Column))
	})
	splices := make([]splice, len(sites))
	at := cursor{text: t.Text, offset: t.start, line: 1, column: 1}
	for i, s := range sites {
		if !at.advanceTo(s.node) {
			return Change{}, false
		}
		if s.replace {
			splices[i], ok = t.replaceScalar(s, at.offset)
		} else {
			splices[i], ok = t.addFields(s, at.offset)
		}
		if !ok {
			return Change{}, false
		}
	}
	return Change{splices}, true
}

func (t *Tree) sites(edits []Edit) ([]site, bool) {
	var sites []site
	additions := map[*yaml.Node]int{}
	for _, edit := range edits {
		node, path := t.root, slices.Concat(edit.object, edit.In)
		if edit.Replaces {
			path = append(path, edit.Field.Key)
		}
		for ; len(path) > 0 && !t.indirect[node]; path = path[1:] {
			node = child(node, path[0])
		}
		if t.indirect[node] {
			return nil, false
		}
		if i, seen := additions[node]; seen {
			sites[i].fields = append(sites[i].fields, edit.Field)
			continue
		}
		additions[node] = len(sites)
		sites = append(sites, site{node: node, fields: []Field{edit.Field}, replace: edit.Replaces})
	}
	return sites, true
}

// addFields puts new fields first: where a mapping begins is known exactly, but where it ends is not.
func (t *Tree) addFields(s site, offset int) (splice, bool) {
	if s.node.Style&yaml.FlowStyle != 0 {
		text := flowText(s.fields)
		if len(s.node.Content) > 0 {
			text += ", "
		}
		return splice{offset + 1, offset + 1, text}, bytes.HasPrefix(t.Text[offset:], []byte("{"))
	}
	// An anchor, a tag or a ? before the first key hides the mapping's indentation.
	first := s.node.Content[0]
	ok := first.Line == s.node.Line && first.Column == s.node.Column
	var text strings.Builder
	writeBlock(&text, s.fields, t.newline()+strings.Repeat(" ", s.node.Column-1))
	text.WriteString(t.newline() + strings.Repeat(" ", s.node.Column-1))
	return splice{offset, offset, text.String()}, ok
}

func writeBlock(out *strings.Builder, fields []Field, lineBreak string) {
	for i, f := range fields {
		if i > 0 {
			out.WriteString(lineBreak)
		}
		if f.IsMapping() {
			out.WriteString(f.Key + ":" + lineBreak + "  ")
			writeBlock(out, f.nested, lineBreak+"  ")
		} else {
			out.WriteString(f.Key + ": " + f.literal)
		}
	}
}

// replaceScalar takes only a scalar that is written as it reads, since the parser does not tell where one ends.
func (t *Tree) replaceScalar(s site, offset int) (splice, bool) {
	old, text := s.node.Value, s.fields[0].JSON()
	if s.node.Kind != yaml.ScalarNode || s.node.Anchor != "" || strings.ContainsAny(old, " \t\r\n\\'") {
		return splice{}, false
	}
	switch {
	case s.node.Style == yaml.DoubleQuotedStyle:
		old = `"` + old + `"`
	case s.node.Style == yaml.SingleQuotedStyle:
		old = `'` + old + `'`
	case s.node.Style != 0:
		return splice{}, false
	case old == "":
		return splice{offset, offset, " " + text}, bytes.HasSuffix(t.Text[:offset], []byte(s.fields[0].Key+":"))
	}
	return splice{offset, offset + len(old), text}, bytes.HasPrefix(t.Text[offset:], []byte(old))
}

// newline is the line ending of the document's last line. Its first lines may be Helm's, which always end in LF.
func (d Document) newline() string {
	if end := bytes.LastIndexByte(d.Text, '\n'); end > 0 && d.Text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// cursor turns the parser's lines and columns into offsets. It counts as the parser does: columns in characters,
// and every line break of YAML 1.1.
type cursor struct {
	text                 []byte
	offset, line, column int
}

func (c *cursor) advanceTo(node *yaml.Node) bool {
	for c.offset < len(c.text) && (c.line < node.Line || c.line == node.Line && c.column < node.Column) {
		char, size := utf8.DecodeRune(c.text[c.offset:])
		c.offset += size
		c.column++
		switch char {
		case '\r', '\n', '\u0085', '\u2028', '\u2029':
			if char == '\r' && bytes.HasPrefix(c.text[c.offset:], []byte("\n")) {
				c.offset++
			}
			c.line, c.column = c.line+1, 1
		}
	}
	return c.line == node.Line && c.column == node.Column
}
