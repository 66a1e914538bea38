// Package escape makes text from a cluster or a chart safe to print. An RBAC object's name, an annotation, a server's
// message or a pod's log can hold control characters, which a terminal would obey.
package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isControl also covers the characters that break a line or reverse its direction.
func isControl(char rune) bool {
	return unicode.IsControl(char) || char > unicode.MaxLatin1 && unicode.In(char, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Needed says whether Line would change the text.
func Needed(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, isControl)
}

// Line spells control characters and invalid UTF-8 as Go does, as in \n and \x1b. It leaves backslashes alone, so that
// text can pass through it twice, and a quoted shell command keeps its meaning.
func Line(text string) string { return allBut("", text) }

// Lines is Line for text with a layout of its own. It keeps line ends and tabs.
func Lines(text string) string { return allBut("\n\t", strings.ReplaceAll(text, "\r\n", "\n")) }

func allBut(kept, text string) string {
	var out strings.Builder
	for text != "" {
		char, size := utf8.DecodeRuneInString(text)
		if Needed(text[:size]) && !strings.ContainsRune(kept, char) {
			out.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Document spells the control characters that JSON and YAML encoders let through as \uXXXX. The document keeps its
// meaning if they are all inside double quotes.
func Document(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for _, char := range string(text) {
		if char != '\n' && isControl(char) {
			out = fmt.Appendf(out, `\u%04x`, char)
		} else {
			out = utf8.AppendRune(out, char)
		}
	}
	return out
}
