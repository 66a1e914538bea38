package ui

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

const (
	frameTime = 100 * time.Millisecond
	// In a log, a short wait is not worth a line, and a long one needs a sign of life.
	firstMention = 2 * time.Second
	nextMention  = 15 * time.Second
)

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// Meter shows progress: on a terminal as one line that is redrawn, elsewhere as plain lines.
type Meter struct {
	out     io.Writer
	logs    *escape.Writer
	palette Palette
	live    bool
	done    chan struct{}

	mu       sync.Mutex
	state    string
	started  time.Time
	due      time.Time // of the next plain line about the state
	drawn    bool
	warnings []string
}

// NewMeter starts a meter, which must be closed.
func NewMeter(out io.Writer, mode ColorMode) *Meter {
	_, live := terminalWidth(out)
	m := &Meter{out: out, logs: escape.NewWriter(out), palette: mode.Palette(out), live: live, done: make(chan struct{}), started: time.Now()}
	go func() {
		for ticks := time.Tick(frameTime); ; {
			select {
			case now := <-ticks:
				m.tick(now)
			case <-m.done:
				return
			}
		}
	}()
	return m
}

// Show takes what the run does or waits for.
func (m *Meter) Show(progress uninstall.Progress) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = escape.Line(progress.Message)
	if warning, is := strings.CutPrefix(progress.Message, "Warning: "); is && progress.Notice {
		m.warnings = append(m.warnings, warning)
	}
	switch {
	case m.live && !progress.Notice:
		m.draw(time.Now())
	case !progress.Waiting:
		m.erase()
		_, _ = fmt.Fprintln(m.out, Summary{Width: Width(m.out)}.fit(m.state, 0))
		m.state, m.due = "", time.Time{}
	case m.due.IsZero():
		m.due = time.Now().Add(firstMention)
	}
}

// Warnings returns those that the meter has shown.
func (m *Meter) Warnings() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.warnings
}

// Write passes logs through with their control characters escaped, and without tangling them with the live line.
func (m *Meter) Write(text []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.erase()
	return m.logs.Write(text)
}

// Close erases the live line.
func (m *Meter) Close() {
	close(m.done)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.erase()
	_ = m.logs.Flush()
	m.state = ""
}

func (m *Meter) tick(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.state == "":
	case m.live:
		m.draw(now)
	case now.After(m.due):
		_, _ = fmt.Fprintf(m.out, "%s (%s)\n", m.state, m.elapsed(now))
		m.due = now.Add(nextMention)
	}
}

func (m *Meter) elapsed(now time.Time) time.Duration { return now.Sub(m.started).Truncate(time.Second) }

func (m *Meter) draw(now time.Time) {
	width, _ := terminalWidth(m.out)
	frame := string(spinner[int(now.Sub(m.started)/frameTime)%len(spinner)])
	clock, text := m.elapsed(now).String(), []rune(m.state)
	// A line that wraps cannot be erased.
	if room := max(width-len(clock)-4, 1); len(text) > room {
		text = append(text[:room-1], '…')
	}
	_, _ = fmt.Fprintf(m.out, "\r\x1b[K%s %s %s", m.palette.Paint(Cyan, frame), string(text), m.palette.Paint(Dim, clock))
	m.drawn = true
}

func (m *Meter) erase() {
	if m.drawn {
		_, _ = io.WriteString(m.out, "\r\x1b[K")
		m.drawn = false
	}
}
