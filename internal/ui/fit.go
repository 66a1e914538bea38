package ui

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

// Width returns the number of columns of the terminal, or 0 if the stream is not one. Logs and pipes get
// whole lines, so that they can be searched.
func Width(out io.Writer) int {
	width, _ := terminalWidth(out)
	return width
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9]*m")

func visibleLength(text string) int {
	return utf8.RuneCountInString(colorCodes.ReplaceAllString(text, ""))
}

// breakLines breaks text between words. A word that is longer than the width gets a line of its own.
func breakLines(text string, width int) []string {
	if width <= 0 || visibleLength(text) <= width {
		return []string{text}
	}
	words := strings.Split(text, " ")
	lines := []string{words[0]}
	for _, word := range words[1:] {
		if last := &lines[len(lines)-1]; visibleLength(*last)+1+visibleLength(word) <= width {
			*last += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

var endsInCommand = regexp.MustCompile(`^(.*?:) ((?:helm|kubectl) .*)$`)

// fit breaks a sentence for the terminal, and indents all lines but the first. A command at its end is never
// broken, so that it can be pasted.
func (s Summary) fit(text string, indent int) string {
	if s.Width == 0 || indent+visibleLength(text) <= s.Width {
		return text
	}
	var command []string
	if parts := endsInCommand.FindStringSubmatch(text); parts != nil {
		text, command = parts[1], []string{"  " + parts[2]}
	}
	return strings.Join(append(breakLines(text, max(s.Width-indent, narrowest)), command...), "\n"+strings.Repeat(" ", indent))
}

// narrowest is the fewest columns in which text is still worth breaking.
const narrowest = 20

// labelled fits a sentence beside its label.
func (s Summary) labelled(color Color, label, text string) string {
	return s.Palette.Paint(color, label) + " " + s.fit(escape.Line(text), len(label)+1)
}

func (s Summary) notes(warnings []string) string {
	notes := make([]string, len(warnings))
	for i, warning := range warnings {
		notes[i] = s.labelled(Yellow, "Note:", warning)
	}
	return strings.Join(notes, "\n\n")
}

// print writes the paragraphs that are not empty.
func (Summary) print(out io.Writer, paragraphs []string) error {
	if paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }); len(paragraphs) == 0 {
		return nil
	}
	_, err := io.WriteString(out, strings.Join(paragraphs, "\n\n")+"\n")
	return err
}
