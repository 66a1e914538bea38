package hint

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

// Enumerate joins at most limit names, and counts the rest.
func Enumerate(names []string, limit int) string {
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}

// Count puts a number before a kind or another noun, in the plural if it needs one.
func Count(n int, noun string) string {
	switch {
	case n == 1, noun == "Endpoints":
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ay"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote makes a word safe to print, and to paste into a shell.
func Quote(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case escape.Needed(word):
		return quoteWithEscapes(word)
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// quoteWithEscapes uses the $'...' of bash and zsh. It spells bytes, as the meaning of \u depends on the locale.
func quoteWithEscapes(word string) string {
	var quoted strings.Builder
	for _, char := range []byte(word) {
		switch {
		case char == 0:
			// No argument can hold a NUL, and bash would cut the word there, which could name another object. No name has a %.
			quoted.WriteString("%00")
		case char < ' ' || char > '~' || char == '\'' || char == '\\':
			fmt.Fprintf(&quoted, `\x%02x`, char)
		default:
			quoted.WriteByte(char)
		}
	}
	return "$'" + quoted.String() + "'"
}
