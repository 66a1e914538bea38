package manifest

import (
	"bytes"
	"iter"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// These also match inside scalars and comments. They only choose the documents that are worth parsing here.
var (
	anchorPattern = regexp.MustCompile(`&([\w-]+)`)
	aliasPattern  = regexp.MustCompile(`\*([\w-]+)`)

	helm4Template = regexp.MustCompile(`postrenderer\.helm\.sh/postrender-filename["']?: +["']?([^\r\n"',}]+)`)
)

// SelfContained spells out the aliases of each document that uses an anchor of an earlier one from the same template.
// Helm 4 makes such documents by splitting a List into its items, and then cannot read them back.
func SelfContained(docs iter.Seq2[Document, error]) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		var (
			template  templateAnchors
			aliasSize int
		)
		for doc, err := range docs {
			if name := helm4Template.FindSubmatch(doc.Text); name != nil && err == nil {
				if template.name != string(name[1]) {
					template = templateAnchors{name: string(name[1]), candidates: map[string]bool{}}
				}
				doc, err = template.spellOut(doc, &aliasSize)
			}
			if !yield(doc, err) || err != nil {
				return
			}
		}
	}
}

// templateAnchors are the anchors that the documents of one template have defined so far.
type templateAnchors struct {
	name string
	// candidates are the names that follow an & anywhere in those documents.
	candidates map[string]bool
	// unparsed are the documents with such names that no later one has needed yet.
	unparsed []Document
	defined  anchors
}

// spellOut returns the document as it is, unless it uses an earlier one's anchor. It adds to aliasSize what that takes.
func (t *templateAnchors) spellOut(doc Document, aliasSize *int) (Document, error) {
	var wanted []string
	if len(t.candidates) > 0 {
		wanted = slices.DeleteFunc(namesIn(doc, aliasPattern), func(name string) bool { return !t.candidates[name] })
	}
	offered := namesIn(doc, anchorPattern)
	for _, name := range offered {
		t.candidates[name] = true
	}
	if len(wanted) == 0 {
		if len(offered) > 0 {
			t.unparsed = append(t.unparsed, doc)
		}
		return doc, nil
	}

	for _, earlier := range t.unparsed {
		if _, err := earlier.parse(&t.defined, nil); err != nil {
			return doc, err
		}
	}
	t.unparsed = nil
	tree, err := doc.parse(&t.defined, slices.DeleteFunc(wanted, func(name string) bool { return t.defined.byName[name] == nil }))
	if err != nil || !slices.ContainsFunc(tree.inherited, func(anchor *yaml.Node) bool { return tree.indirect[anchor] }) {
		return doc, err
	}
	if *aliasSize += tree.aliasSize; *aliasSize > MaxStreamAliasSize {
		return doc, errStreamAliasSize
	}
	change, err := tree.rewrite(nil)
	if err != nil {
		return doc, err
	}
	var text bytes.Buffer
	err = doc.Write(&text, change)
	doc.Text = text.Bytes()
	return doc, err
}

func namesIn(doc Document, pattern *regexp.Regexp) []string {
	var names []string
	for _, match := range pattern.FindAllSubmatch(doc.Text, -1) {
		names = append(names, string(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
