package ui

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Summary prints a report for a person. It leaves the report's error to the caller, for stderr.
type Summary struct {
	Palette   Palette
	Verbose   bool
	Namespace string // what the command looked at; empty for the whole cluster
	// Shown are the warnings that the reader has seen already, as the run gave them.
	Shown []string
	// Now is the time from which ages are counted.
	Now   time.Time
	Width int // of the terminal; 0 leaves lines whole
}

func (s Summary) scope() string {
	if s.Namespace == "" {
		return "The cluster"
	}
	return "Namespace " + escape.Line(s.Namespace)
}

var outcomes = []uninstall.Outcome{uninstall.Removed, uninstall.Planned, uninstall.Kept, uninstall.Remaining}

var outcomeColors = map[uninstall.Outcome]Color{
	uninstall.Removed: Green, uninstall.Planned: Cyan, uninstall.Kept: Yellow, uninstall.Remaining: Red,
}

// Print writes the summary.
func (s Summary) Print(out io.Writer, report *uninstall.Report) error {
	var paragraphs []string
	if len(report.Litter)+len(report.Pending) > 0 {
		paragraphs = s.litter(report)
	} else if len(report.Releases) == 0 && report.Choice == "" && (report.Error == "" || len(report.Objects) > 0) {
		paragraphs = s.section(uninstall.Release{Namespace: s.Namespace, Clean: report.Clean, Error: report.Error}, s.scope(), report.Objects, report.DryRun)
	}
	for _, release := range report.Releases {
		subject := "Release " + s.subject(release.Name, release.Namespace, report)
		objects := slices.DeleteFunc(slices.Clone(report.Objects), func(o uninstall.Object) bool {
			return o.Release != release.Name || (several(report) && o.ReleaseNamespace != release.Namespace)
		})
		switch {
		case release.NotFound && release.Error == "":
			paragraphs = append(append(paragraphs, subject+" was not found."), s.listing(objects, release.Namespace, report.DryRun)...)
		case release.NotFound:
			paragraphs = append(paragraphs, s.listing(objects, release.Namespace, report.DryRun)...)
		case release.Error != "" && !strings.Contains(report.Error, release.Error):
			paragraphs = append(paragraphs, s.fit(subject+" was "+escape.Line(release.Error)+".", 0))
		case release.Error == "" || len(objects) > 0:
			paragraphs = append(paragraphs, s.section(release, subject, objects, report.DryRun)...)
		}
	}
	paragraphs = append(paragraphs, s.skipped(report), s.gaps(report.NotChecked))
	unseen := slices.DeleteFunc(slices.Clone(report.Warnings), func(warning string) bool { return slices.Contains(s.Shown, warning) })
	return s.print(out, append(paragraphs, s.notes(unseen), s.overall(report)))
}

func (s Summary) section(result uninstall.Release, subject string, objects []uninstall.Object, dryRun bool) []string {
	var counts []string
	found := map[uninstall.Outcome]int{}
	for _, o := range objects {
		found[o.Outcome]++
	}
	for _, outcome := range outcomes {
		if found[outcome] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", found[outcome], outcome))
		}
	}
	tally := strings.Join(counts, ", ")
	if tally == "" {
		tally = "nothing to remove"
	}
	verdict := s.Palette.Paint(Red, "is not clean")
	switch {
	case dryRun && result.Error == "":
		verdict = s.Palette.Paint(Cyan, "is unchanged (dry run)")
	case result.Clean && slices.ContainsFunc(objects, isTooYoung):
		verdict = s.Palette.Paint(Yellow, "has leftovers that are too young to remove")
	case result.Clean:
		verdict = s.Palette.Paint(Green, "is clean")
	case result.Error != "" && found[uninstall.Remaining]+found[uninstall.Planned]+found[uninstall.Removed] == 0:
		verdict = s.Palette.Paint(Red, "is unchanged, because of the error")
	case found[uninstall.Remaining]+found[uninstall.Planned] == 0 && found[uninstall.Removed] > 0:
		verdict = s.Palette.Paint(Yellow, "is not proved clean")
	}
	return slices.Concat([]string{s.fit(fmt.Sprintf("%s %s: %s.", subject, verdict, tally), 0)}, s.listing(objects, result.Namespace, dryRun), []string{s.advice(objects)})
}

// listing sets the unproven objects apart, so that nobody pastes their commands along with the release's own.
func (s Summary) listing(objects []uninstall.Object, namespace string, dryRun bool) []string {
	var own, unproven []uninstall.Object
	for _, o := range objects {
		if o.Outcome == uninstall.Kept && o.Reason == uninstall.ReasonUnproven {
			unproven = append(unproven, o)
		} else {
			own = append(own, o)
		}
	}
	paragraphs := []string{s.table(own, namespace), s.ownHints(own, dryRun), s.fit(shortcut(own, dryRun), 0)}
	if len(unproven) == 0 {
		return paragraphs
	}
	return append(paragraphs, s.fit("These look like the release's, but may be someone else's:", 0)+"\n"+s.table(unproven, namespace),
		s.keptHints("If you know that they are the release's:", unproven))
}

// shortcut mentions --delete-all in a plan whose kept objects need more than one of the flags that it stands for.
func shortcut(objects []uninstall.Object, dryRun bool) string {
	needed := slices.DeleteFunc([]string{"--delete-data", "--delete-generated", "--delete-crds", "--delete-namespace"}, func(flag string) bool {
		return !slices.ContainsFunc(objects, func(o uninstall.Object) bool { return o.Outcome == uninstall.Kept && strings.Contains(o.Detail, flag) })
	})
	if !dryRun || len(needed) < 2 {
		return ""
	}
	return "--delete-all stands for " + strings.Join(needed, " and ") + "."
}

func isTooYoung(o uninstall.Object) bool { return o.Reason == uninstall.ReasonTooYoung }

// ownHints leaves out of a plan the commands that only add a flag, which the details name.
func (s Summary) ownHints(objects []uninstall.Object, dryRun bool) string {
	if dryRun {
		objects = slices.DeleteFunc(slices.Clone(objects), func(o uninstall.Object) bool {
			return !strings.HasPrefix(o.Hint, "kubectl ") && o.Reason != uninstall.ReasonAbandoned
		})
	}
	return s.keptHints("If you do not need what was kept:", objects)
}

const keptHintsShown = 4

// keptHints gives the commands for what was kept. Those for data come first, and are never left out.
func (s Summary) keptHints(lead string, objects []uninstall.Object) string {
	var forData, others []string
	for _, o := range objects {
		command := escape.Line(o.Hint)
		switch {
		case o.Outcome != uninstall.Kept || !removes(o) || slices.Contains(forData, command):
		case o.Reason == uninstall.ReasonData:
			forData = append(forData, command)
		case !slices.Contains(others, command):
			others = append(others, command)
		}
	}
	others = slices.DeleteFunc(others, func(command string) bool { return slices.Contains(forData, command) })
	if s.Verbose || len(forData)+len(others) == 0 {
		return ""
	}
	if more := len(others) - keptHintsShown; more > 0 {
		others = append(others[:keptHintsShown], fmt.Sprintf("# and %d more, which -v lists", more))
	}
	return lead + "\n  " + strings.Join(append(forData, others...), "\n  ")
}

// removes tells the hints that remove an object from those that mend one, which a warning has given.
func removes(o uninstall.Object) bool {
	return strings.HasPrefix(o.Hint, "kubectl delete ") || strings.HasPrefix(o.Hint, "helm tidy ")
}

// What to try before the hint, which is the blunter cure.
var remedies = []struct {
	reason uninstall.Reason
	text   string
}{
	{reason.Finalizer, "Start the controller that owns the finalizer, or run:"},
	{reason.NodeUnreachable, "Bring the node back or, once sure that its pods have stopped, run:"},
	{reason.DeleteRefused, "Clear what refuses the delete, or as someone who may, run:"},
	{reason.Recreated, "Stop what creates it, then run:"},
	{reason.NoCollector, "Repair the garbage collector, or run:"},
}

func (s Summary) advice(objects []uninstall.Object) string {
	lead, hints := "To finish, run:", []string{}
	reasons := map[reason.Reason]bool{}
	for _, o := range objects {
		if o.Outcome == uninstall.Remaining {
			reasons[o.Reason] = true
			if o.Hint != "" && !slices.Contains(hints, o.Hint) {
				hints = append(hints, o.Hint)
			}
		}
	}
	if len(hints) == 0 {
		return ""
	}
	for _, remedy := range slices.Backward(remedies) {
		if reasons[remedy.reason] {
			lead = remedy.text
		}
	}
	lead = s.fit(lead, 0)
	// A rerun comes after whatever has to be done by hand.
	slices.SortStableFunc(hints, func(a, b string) int { return strings.Compare(b[:1], a[:1]) })
	for _, hint := range hints {
		lead += "\n  " + s.Palette.Paint(Bold, hint)
	}
	return lead
}

func (s Summary) gaps(gaps []uninstall.NotChecked) string {
	var lines, others []string
	for _, gap := range gaps {
		name := gap.Resource
		if gap.Namespace != "" {
			name += " in " + gap.Namespace
		}
		if gap.Needed || s.Verbose || len(gaps) <= 3 {
			color := map[bool]Color{true: Red, false: Dim}[gap.Needed]
			lines = append(lines, s.labelled(color, "Not checked:", name+": "+gap.Error))
		} else {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		lines = append(lines, s.labelled(Dim, "Not checked:", hint.Enumerate(others, 3)+" (-v lists them, with the causes)"))
	}
	return strings.Join(lines, "\n")
}
