// Package manifest reads a stream of rendered manifests as Helm does, and edits its documents in place.
//
// A YAML library's round trip does not keep meaning, let alone bytes. So the parser is used only to find things, and
// an edit is text spliced into the original.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	marker        = "---"
	byteOrderMark = "\uFEFF"
)

// Document is one piece of a stream. The pieces' texts, joined, are the stream.
type Document struct {
	// Text begins with the document's --- line, if it has one.
	Text []byte
	// Number is the document's place in the stream, and Line that of its first line. Both count from 1.
	Number, Line int
}

// Documents cuts a stream wherever a line begins with ---. That is wider than YAML's rule, but it is Helm's.
func Documents(in io.Reader) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		scanner := bufio.NewScanner(asUTF8(in))
		scanner.Buffer(make([]byte, 64<<10), 2*MaxDocumentSize)
		scanner.Split(splitBeforeMarker())

		doc, size := Document{Line: 1}, 0
		for scanner.Scan() && scanner.Err() == nil { // a failed read still yields what came before it
			doc.Line += bytes.Count(doc.Text, []byte("\n"))
			doc.Number++
			doc.Text = bytes.Clone(scanner.Bytes())
			size += len(doc.Text)
			if err := checkSize(doc, size); !yield(doc, err) || err != nil {
				return
			}
		}
		if err := scanner.Err(); err != nil {
			yield(Document{}, fmt.Errorf("reading the manifests: %w", err))
		}
	}
}

// splitBeforeMarker remembers how far it has looked, because a pipe delivers a long document in many small reads.
func splitBeforeMarker() bufio.SplitFunc {
	boundary := []byte("\n" + marker)
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if found := bytes.Index(data[searched:], boundary); found >= 0 {
			end = searched + found + 1
		} else if end == 0 || !atEOF && end <= MaxDocumentSize+len(marker) {
			searched = max(0, end-len(marker))
			return 0, nil, nil
		}
		searched = 0
		return end, data[:end], nil
	}
}

// asUTF8 decodes UTF-16, which is what Windows PowerShell makes of redirected output.
func asUTF8(in io.Reader) io.Reader {
	buffered := bufio.NewReader(in)
	switch start, err := buffered.Peek(2); {
	case err != nil && !errors.Is(err, io.EOF):
		return failedReader{err}
	case string(start) == "\xff\xfe", string(start) == "\xfe\xff":
		return transform.NewReader(buffered, unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder())
	}
	return buffered
}

// failedReader repeats the error that Peek has consumed.
type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// bodyStart is the offset of the YAML itself, which is on the document's first line.
func (d Document) bodyStart() int {
	body := bytes.TrimPrefix(d.Text, []byte(byteOrderMark))
	if rest, found := bytes.CutPrefix(body, []byte(marker)); found {
		body = bytes.TrimLeft(rest, " \t")
	}
	return len(d.Text) - len(body)
}

// Helm 3 names a document's template in a comment, Helm 4 in an annotation.
var sourcePattern = regexp.MustCompile(`(?m)(?:^# Source:|postrenderer\.helm\.sh/postrender-filename["']?:) +["']?([^\r\n"']{1,512})`)

// Fault is the error for a problem on a line of the document, counted from 1.
func (d Document) Fault(line int, problem error) error {
	name := fmt.Sprintf("document %d", d.Number)
	if source := sourcePattern.FindSubmatch(d.Text[:min(len(d.Text), 1<<20)]); source != nil {
		name += fmt.Sprintf(" (%s)", source[1])
	}
	return fmt.Errorf("%s, line %d of the input: %w", name, d.Line+line-1, problem)
}
