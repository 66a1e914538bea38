package ui

import (
	"io"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/verify"
)

// PrintVerification writes the leftovers, those with one cause together. Like Print, it leaves the error to the caller.
func (s Summary) PrintVerification(out io.Writer, result *verify.Verification) error {
	allowed := slices.DeleteFunc(slices.Clone(result.Leftovers), func(l verify.Leftover) bool { return !l.Allowed })
	left := slices.DeleteFunc(slices.Clone(result.Leftovers), func(l verify.Leftover) bool { return l.Allowed })
	name := func(l verify.Leftover) string {
		text := l.Kind + "/" + l.Name + " (" + string(l.Reason) + ")"
		if l.Namespace != "" && l.Namespace != result.Namespace {
			text += " in " + l.Namespace
		}
		return escape.Line(text)
	}
	var paragraphs []string
	switch {
	case len(left) > 0:
		paragraphs = append(paragraphs, s.Palette.Paint(Red, "helm uninstall leaves:"))
	case result.Clean && len(allowed) > 0:
		paragraphs = append(paragraphs, s.fit(s.Palette.Paint(Green, "The chart leaves nothing")+" but what --allow excuses.", 0))
	case result.Clean:
		paragraphs = append(paragraphs, s.Palette.Paint(Green, "The chart leaves nothing."))
	case result.Error == "":
		paragraphs = append(paragraphs, s.fit("No leftover was found, but not all could be checked.", 0))
	}
	for len(left) > 0 {
		first, lines := left[0], []string{}
		left = slices.DeleteFunc(left, func(l verify.Leftover) bool {
			alike := l.Cause == first.Cause && l.Cure == first.Cure
			if alike {
				lines = append(lines, name(l))
			}
			if alike && l.Template != "" {
				lines = append(lines, s.labelled(Dim, "  From: ", l.Template))
			}
			return alike
		})
		lines = append(lines, s.labelled(Dim, "  Cause:", first.Cause), s.labelled(Dim, "  Cure: ", first.Cure))
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	var lines []string
	for _, l := range allowed {
		lines = append(lines, s.Palette.Paint(Dim, "Allowed:")+" "+name(l))
	}
	paragraphs = append(paragraphs, strings.Join(lines, "\n"), s.gaps(result.NotChecked))
	warnings := result.Warnings
	if result.Offline && result.Error == "" {
		warnings = append(slices.Clip(warnings), "--offline cannot see what the release's pods make while they run.")
	}
	return s.print(out, append(paragraphs, s.notes(warnings)))
}
