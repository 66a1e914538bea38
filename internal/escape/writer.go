package escape

import (
	"io"
	"unicode/utf8"
)

// Writer applies Lines to a stream, such as a pod's log. It must be flushed.
type Writer struct {
	out io.Writer
	// held is the end of the last write, if that may be the start of a character or of a CRLF.
	held []byte
}

// NewWriter returns a Writer that writes to out.
func NewWriter(out io.Writer) *Writer { return &Writer{out: out} }

func (w *Writer) Write(chunk []byte) (int, error) {
	w.held = append(w.held, chunk...)
	end := len(w.held)
	for start := max(0, end-utf8.UTFMax); start < end; start++ {
		if tail := w.held[start:]; !utf8.FullRune(tail) || string(tail) == "\r" {
			end = start
		}
	}
	if err := w.release(end); err != nil {
		return 0, err
	}
	return len(chunk), nil
}

// Flush writes what was held back.
func (w *Writer) Flush() error { return w.release(len(w.held)) }

func (w *Writer) release(end int) error {
	if end == 0 {
		return nil
	}
	_, err := io.WriteString(w.out, Lines(string(w.held[:end])))
	w.held = w.held[end:]
	return err
}
