package ui

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/doctor"
	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
)

const commandsShown = 5

// PrintDiagnosis writes a diagnosis for a person. Like Print, it leaves the error to the caller.
func (s Summary) PrintDiagnosis(out io.Writer, diagnosis *doctor.Diagnosis) error {
	var paragraphs []string
	switch count := len(diagnosis.Findings); {
	case count > 0:
		paragraphs = append(paragraphs, s.scope()+" "+s.Palette.Paint(Red, "has "+hint.Count(count, "problem"))+".")
	case diagnosis.Error != "":
		return nil
	case diagnosis.Healthy:
		paragraphs = append(paragraphs, s.scope()+" "+s.Palette.Paint(Green, "is healthy")+": nothing holds up deletion.")
	default:
		paragraphs = append(paragraphs, s.scope()+" "+s.Palette.Paint(Yellow, "is not proved healthy")+": nothing was found, but not all could be checked.")
	}
	paragraphs[0] = s.fit(paragraphs[0], 0)
	if probe := diagnosis.Probe; probe != nil && probe.Collected {
		took := time.Duration(probe.Seconds * float64(time.Second)).Round(time.Millisecond)
		paragraphs[0] += fmt.Sprintf("\nThe garbage collector removed the probe in %s.", took)
	} else if probe == nil && diagnosis.Healthy {
		paragraphs[0] += "\n" + s.fit("The garbage collector itself was not tested; --probe does that.", 0)
	}
	for i, finding := range diagnosis.Findings {
		paragraphs = append(paragraphs, s.finding(i+1, finding))
	}
	return s.print(out, append(paragraphs, s.unchecked(diagnosis), s.notes(diagnosis.Warnings)))
}

func (s Summary) finding(number int, finding doctor.Finding) string {
	label := fmt.Sprintf("%d. ", number)
	indent := len(label + "Cause: ")
	lines := []string{label + s.fit(s.Palette.Paint(Red, finding.Summary+"."), len(label))}
	if len(finding.Objects) > 1 {
		names := make([]string, len(finding.Objects))
		for i, o := range finding.Objects {
			names[i] = escape.Line(o.String())
		}
		lines = append(lines, s.atMost(namesShown, names)...)
	}
	lines = append(lines, s.Palette.Paint(Dim, "Cause:")+" "+s.fit(escape.Line(finding.Cause), indent),
		s.Palette.Paint(Dim, "Cure:")+"  "+s.fit(escape.Line(finding.Cure), indent))
	commands := make([]string, len(finding.Commands))
	for i, command := range finding.Commands {
		commands[i] = s.Palette.Paint(Bold, command)
	}
	return strings.Join(append(lines, s.atMost(commandsShown, commands)...), "\n"+strings.Repeat(" ", len(label)))
}

// atMost indents the items, and without -v counts those past the limit.
func (s Summary) atMost(limit int, items []string) []string {
	var lines []string
	for i, item := range items {
		if i == limit && !s.Verbose {
			return append(lines, fmt.Sprintf("  and %d more (-v lists them)", len(items)-limit))
		}
		lines = append(lines, "  "+item)
	}
	return lines
}

// unchecked folds the types that a narrow role cannot list, which would bury the findings, but never a probe that did not run.
func (s Summary) unchecked(diagnosis *doctor.Diagnosis) string {
	gaps := slices.Clone(diagnosis.NotChecked)
	for i, gap := range gaps {
		gaps[i].Needed = len(gaps) <= 3 || gap.Resource == doctor.Collector
	}
	return s.gaps(gaps)
}
