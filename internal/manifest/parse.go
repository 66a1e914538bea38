package manifest

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-tidy/helm-tidy/internal/redact"
)

// Tree is a parsed document, with its aliases and merge keys resolved.
type Tree struct {
	Document

	// root is nil if the document is empty.
	root *yaml.Node
	// start is the offset in Text from which the nodes' lines and columns count, and skipped the lines before it.
	start, skipped int
	// indirect holds the nodes whose text is shared with another place, or does not show all of their fields.
	indirect  map[*yaml.Node]bool
	aliasSize int
	// inherited are the anchors of earlier documents that this one may use.
	inherited []*yaml.Node
}

// Parse reads the document, which must be empty or a mapping.
func (d Document) Parse() (*Tree, error) { return d.parse(&anchors{}, nil) }

// parse lets the document use those of the known anchors that are named, and adds its own to them.
func (d Document) parse(known *anchors, inherit []string) (*Tree, error) {
	t := &Tree{Document: d, start: d.bodyStart()}
	// Files that were joined with --- lines keep their byte-order marks.
	if rest := bytes.TrimLeft(d.Text[t.start:], "\r\n"); bytes.HasPrefix(rest, []byte(byteOrderMark)) {
		t.start = len(d.Text) - len(rest) + len(byteOrderMark)
		t.skipped = bytes.Count(d.Text[:t.start], []byte("\n"))
	}
	body := d.Text[t.start:]
	root, placeholders, err := decode(body, inherit)
	if err != nil {
		line, problem := locate(body, inherit, err)
		return nil, d.Fault(t.skipped+line, problem)
	}
	t.inherited = placeholders
	for _, placeholder := range placeholders {
		known.fill(placeholder)
	}
	if isNull(root) {
		return t, nil
	}
	if root.Kind != yaml.MappingNode {
		return nil, t.fault(root, errors.New("expected a Kubernetes object, with apiVersion and kind"))
	}
	t.root = root
	if _, err := (&resolver{tree: t, anchors: known}).resolve(root, 1); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tree) fault(at *yaml.Node, problem error) error {
	line := t.skipped + at.Line
	if len(t.inherited) > 0 {
		line -= preambleLines
	}
	return t.Fault(line, problem)
}

// preambleLines is the length of the document that decode puts first to declare inherited anchors.
const preambleLines = 2

// decode returns the body's root, and an empty placeholder for each of the anchors that it inherits. The parser cannot
// be given anchors, but it remembers them from one document to the next.
func decode(body []byte, inherit []string) (root *yaml.Node, placeholders []*yaml.Node, err error) {
	if len(bytes.TrimLeft(body, " \t\r\n")) == 0 {
		return nil, nil, nil
	}
	if len(inherit) == 0 {
		root, err = decodeLast(yaml.NewDecoder(bytes.NewReader(body)))
		return root, nil, err
	}
	preamble := "[&" + strings.Join(inherit, " null, &") + " null]\n---\n"
	decoder := yaml.NewDecoder(io.MultiReader(strings.NewReader(preamble), bytes.NewReader(body)))
	var declared yaml.Node
	if err := decoder.Decode(&declared); err != nil {
		return nil, nil, err
	}
	root, err = decodeLast(decoder)
	return root, declared.Content[0].Content, err
}

func decodeLast(decoder *yaml.Decoder) (*yaml.Node, error) {
	var doc, extra yaml.Node
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(&extra); err == nil {
		return nil, errors.New("a second document begins without a --- line of its own; lines must end in LF or CRLF")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return doc.Content[0], nil
}

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// locate finds the line of a syntax error. The parser gives no line for some errors, and for others the line where
// the enclosing block began, so this looks for the shortest start of the document that fails in the same way.
func locate(body []byte, inherit []string, failure error) (line int, problem error) {
	parts := parserMessage.FindStringSubmatch(failure.Error())
	problem = errors.New("invalid YAML: " + redact.Message(parts[2]))
	if strings.HasPrefix(parts[2], "exceeded max depth") {
		problem = errDepth
	}
	const worthSearching = 512 << 10
	if len(body) > worthSearching {
		line, _ = strconv.Atoi(parts[1])
		return max(line, 1), problem
	}
	var ends []int
	end := 0
	for text := range bytes.Lines(body) {
		end += len(text)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		_, _, err := decode(body[:ends[i]], inherit)
		return err != nil && err.Error() == failure.Error()
	}), problem
}
