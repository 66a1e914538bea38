package redact

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	// errorStart begins the error with which Helm ends. It may have many lines.
	errorStart = "Error: "
	// logStart begins a line of Helm 4's log, which repeats that error.
	logStart = "level="
)

// HelmStderr passes Helm's stderr on, and applies Message to the errors in it. All other text passes at once, so that
// a credential plugin's prompt shows though it ends in no newline. It must be flushed.
type HelmStderr struct {
	out  io.Writer
	held []byte
}

// NewHelmStderr returns a HelmStderr that writes to out.
func NewHelmStderr(out io.Writer) *HelmStderr { return &HelmStderr{out: out} }

func (w *HelmStderr) Write(chunk []byte) (int, error) {
	w.held = append(w.held, chunk...)
	for len(w.held) > 0 {
		line, _, ended := bytes.Cut(w.held, []byte("\n"))
		text := string(line)
		if ended {
			text += "\n"
		}
		length := len(text)
		switch {
		case mayStartWith(text, errorStart), mayStartWith(text, logStart) && !ended:
			return len(chunk), nil
		case strings.HasPrefix(text, logStart):
			text = logLine(text)
		}
		if _, err := io.WriteString(w.out, text); err != nil {
			return 0, err
		}
		w.held = w.held[length:]
	}
	return len(chunk), nil
}

// Flush writes what was held back.
func (w *HelmStderr) Flush() error {
	_, err := io.WriteString(w.out, Message(string(w.held)))
	w.held = nil
	return err
}

func mayStartWith(text, start string) bool {
	return strings.HasPrefix(text, start) || strings.HasPrefix(start, text)
}

var logValue = regexp.MustCompile(goString)

func logLine(line string) string {
	return logValue.ReplaceAllStringFunc(line, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			return strconv.Quote(placeholder)
		}
		return strconv.Quote(Message(text))
	})
}
