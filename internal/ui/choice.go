package ui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// subject names a release, with its namespace if that is not the one of the call.
func (s Summary) subject(name, namespace string, report *uninstall.Report) string {
	if several(report) && namespace != s.Namespace {
		return fmt.Sprintf("%q in %s", name, escape.Line(namespace))
	}
	return fmt.Sprintf("%q", name)
}

func several(report *uninstall.Report) bool { return report.Choice != "" || len(report.Releases) > 1 }

func (s Summary) skipped(report *uninstall.Report) string {
	var lines []string
	for _, skipped := range report.Skipped {
		lines = append(lines, s.labelled(Yellow, "Skipped", s.subject(skipped.Name, skipped.Namespace, report)+": "+skipped.Detail+"."))
	}
	return strings.Join(lines, "\n")
}

// overall is the one verdict on several releases, or on a choice.
func (s Summary) overall(report *uninstall.Report) string {
	count, choice := len(report.Releases), escape.Line(report.Choice)
	switch {
	case count == 0 && report.Error == "" && choice != "" && len(report.Skipped) > 0:
		return s.fit(fmt.Sprintf("Nothing was changed: every release that matches %s was skipped.", choice), 0)
	case count == 0 && report.Error == "" && choice != "":
		return s.fit(fmt.Sprintf("No release matches %s.", choice), 0)
	case count == 0, count == 1 && choice == "":
		return ""
	}
	text := hint.Count(count, "release")
	if choice != "" {
		text += " chosen by " + choice
	}
	var failed []string
	for _, release := range report.Releases {
		if release.Error != "" || (!release.Clean && !report.DryRun) {
			failed = append(failed, s.subject(release.Name, release.Namespace, report))
		}
	}
	verdicts := []string{s.Palette.Paint(Green, "all clean")}
	switch {
	case len(failed) > 0:
		verdicts[0] = s.Palette.Paint(Red, fmt.Sprintf("%d not clean", len(failed))) + " (" + hint.Enumerate(failed, 10) + ")"
	case report.DryRun:
		verdicts[0] = s.Palette.Paint(Cyan, "unchanged (dry run)")
	}
	if len(report.Skipped) > 0 {
		verdicts = slices.Insert(verdicts, 1, fmt.Sprintf("%d more skipped", len(report.Skipped)))
	}
	return s.fit(text+": "+strings.Join(verdicts, "; ")+".", 0)
}
