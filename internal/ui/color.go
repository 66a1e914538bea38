package ui

import (
	"errors"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

// ColorMode is the value of Helm 4's --color.
type ColorMode string

// The modes.
const (
	Auto   ColorMode = "auto"
	Always ColorMode = "always"
	Never  ColorMode = "never"
)

func (m *ColorMode) String() string { return string(*m) }

// Type names the flag's value in help.
func (*ColorMode) Type() string { return "when" }

// Set implements pflag.Value.
func (m *ColorMode) Set(value string) error {
	switch mode := ColorMode(value); mode {
	case Auto, Always, Never:
		*m = mode
		return nil
	}
	return errors.New("it must be never, auto or always")
}

// Palette colours text, or leaves it alone.
type Palette bool

// Palette returns the palette for a stream. NO_COLOR counts unless the mode is Always.
func (m ColorMode) Palette(out io.Writer) Palette {
	_, terminal := terminalWidth(out)
	return Palette(m == Always || (m != Never && terminal && os.Getenv("NO_COLOR") == ""))
}

// Color is an ANSI graphic rendition.
type Color string

// The colours.
const (
	Bold   Color = "1"
	Dim    Color = "2"
	Red    Color = "31"
	Green  Color = "32"
	Yellow Color = "33"
	Cyan   Color = "36"
)

// Paint colours the text. Some of it comes from the cluster, so it also escapes control characters.
func (p Palette) Paint(color Color, text string) string {
	if text = escape.Line(text); !p || text == "" {
		return text
	}
	return "\x1b[" + string(color) + "m" + text + "\x1b[0m"
}

const usualWidth = 80

func terminalWidth(out io.Writer) (int, bool) {
	file, ok := out.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width, true
	}
	return usualWidth, true
}
