package ui

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"sync"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Log is the output of a command that runs until it is stopped. It is safe for concurrent use.
type Log struct {
	*slog.Logger
	out     *lockedWriter
	summary *Summary // nil for JSON
}

// NewLog returns a log of text, or of one JSON object to a line.
func NewLog(out io.Writer, format Format, color ColorMode, debug bool) (*Log, error) {
	options := &slog.HandlerOptions{}
	if debug {
		options.Level = slog.LevelDebug
	}
	log := &Log{out: &lockedWriter{out: out}}
	switch format {
	case Text:
		log.Logger, log.summary = slog.New(slog.NewTextHandler(log.out, options)), &Summary{Palette: color.Palette(out)}
	case JSON:
		log.Logger = slog.New(slog.NewJSONHandler(documentWriter{log.out}, options))
	default:
		return nil, errors.New("a log cannot be YAML: -o must be text or json")
	}
	return log, nil
}

// Report logs the report of one release.
func (l *Log) Report(report *uninstall.Report) {
	release := report.Releases[0]
	logger := l.With(slog.String("release", release.Name), slog.String("namespace", release.Namespace), slog.Bool("clean", report.Clean))
	if report.Error != "" {
		logger = logger.With(slog.String("error", report.Error))
	}
	if l.summary == nil {
		logger.Info("Report", slog.Any("report", report))
		return
	}
	var text bytes.Buffer
	_ = l.summary.Print(&text, report) // into a buffer
	logger.Info("Report")
	_, _ = l.out.Write(append(text.Bytes(), '\n')) // a log has nowhere to say that it cannot be written
}

type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(text)
}

// documentWriter escapes the control characters that JSON allows in a string.
type documentWriter struct{ out io.Writer }

func (w documentWriter) Write(text []byte) (int, error) {
	_, err := w.out.Write(escape.Document(text))
	return len(text), err
}
