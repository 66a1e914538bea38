package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	kubeduration "k8s.io/apimachinery/pkg/util/duration"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/report"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

const (
	// releasesInFull is how many releases have their objects listed without -v. The rest get their total and their command.
	releasesInFull = 20
	sizeWidth      = len("1023.9Gi")
	ageWidth       = len("364d") + 1
)

// litter is the summary of a scan that has found some: the totals, each release, and then what a plain sweep would take.
func (s Summary) litter(scan *uninstall.Report) []string {
	byRelease, rest := map[kube.ReleaseID][]uninstall.Object{}, []uninstall.Object{}
	for _, o := range scan.Objects {
		if id := (kube.ReleaseID{Name: o.Release, Namespace: o.ReleaseNamespace}); report.IsLitter(o) {
			byRelease[id] = append(byRelease[id], o)
		} else {
			rest = append(rest, o)
		}
	}
	paragraphs := []string{s.litterTotal(scan)}
	var brief []string
	for i, sum := range scan.Litter {
		objects := byRelease[kube.ReleaseID{Name: sum.Release, Namespace: sum.Namespace}]
		if i < releasesInFull || s.Verbose || sum.Release == "" {
			paragraphs = append(paragraphs, strings.Join(slices.Concat([]string{s.litterHeading(sum)}, s.litterRows(sum, objects), s.litterCommands(sum, objects)), "\n"))
		} else {
			brief = append(append(brief, s.litterHeading(sum)), s.litterCommands(sum, objects)...)
		}
	}
	paragraphs = append(paragraphs, strings.Join(brief, "\n"))
	for _, pending := range scan.Pending {
		paragraphs = append(paragraphs, s.fit(escape.Line(fmt.Sprintf("Release %q in %s has been %s for %s, which blocks upgrades. If no Helm is at work on it, run:",
			pending.Name, pending.Namespace, pending.Status, s.age(pending.Since))), 0)+"\n  "+s.Palette.Paint(Bold, pending.Hint))
	}
	return append(paragraphs, s.listing(rest, s.Namespace, false)...)
}

func (s Summary) litterTotal(scan *uninstall.Report) string {
	var bytes int64
	for _, sum := range scan.Litter {
		bytes += sum.StorageBytes
	}
	for _, o := range scan.Objects {
		if o.Outcome == uninstall.Planned {
			bytes += report.Bytes(o)
		}
	}
	found := hint.Count(len(scan.Objects), "object") + " left over"
	if bytes > 0 {
		found += ", with " + size(bytes) + " of storage"
	}
	if pending := hint.Count(len(scan.Pending), "pending release"); len(scan.Objects) == 0 {
		found = pending
	} else if len(scan.Pending) > 0 {
		found += ", and " + pending
	}
	return s.fit(s.scope()+" "+s.Palette.Paint(Yellow, "has "+found)+".", 0)
}

func (s Summary) litterHeading(sum uninstall.Litter) string {
	var subject string
	switch {
	case sum.Release == "":
		subject = "Released volumes"
	case sum.Installed:
		subject = fmt.Sprintf("%s in %s, installed", sum.Release, sum.Namespace)
	case sum.Namespace == "":
		subject = sum.Release + " at cluster scope, gone"
	default:
		subject = fmt.Sprintf("%s in %s, gone", sum.Release, sum.Namespace)
	}
	totals := hint.Count(sum.Objects, "object")
	if sum.StorageBytes > 0 {
		totals = size(sum.StorageBytes) + ", " + totals
	}
	return s.fit(s.Palette.Paint(Bold, subject+":")+" "+totals, 0)
}

// litterRows says of an object why it is there only if the release's command will not remove it, or there is none.
func (s Summary) litterRows(sum uninstall.Litter, objects []uninstall.Object) (lines []string) {
	slices.SortStableFunc(objects, func(a, b uninstall.Object) int { return cmp.Compare(report.Bytes(b), report.Bytes(a)) })
	name, indent := namer(sum.Namespace), sizeWidth+ageWidth+2
	for i, o := range objects {
		if i >= namesShown && o.Storage == "" && !s.Verbose {
			return append(lines, fmt.Sprintf("%*sand %d more (-v lists them)", indent, "", len(objects)-i))
		}
		columns := fmt.Sprintf("%*s%*s  ", sizeWidth, escape.Line(o.Storage), ageWidth, s.age(o.Created))
		if s.Width > 0 && len(columns+name(o)) > s.Width {
			lines = append(lines, strings.TrimRight(columns, " "), strings.Repeat(" ", max(s.Width-len(name(o)), 0))+name(o))
		} else {
			lines = append(lines, columns+name(o))
		}
		if o.Hint == "" || sum.Release == "" || s.Verbose {
			lines = append(lines, strings.Repeat(" ", indent+2)+s.fit(escape.Line(o.Detail), indent+2))
		}
	}
	return lines
}

func (s Summary) litterCommands(sum uninstall.Litter, objects []uninstall.Object) (lines []string) {
	if sum.Command != "" {
		return []string{"  " + s.Palette.Paint(Bold, sum.Command)}
	}
	for _, o := range objects {
		if o.Hint != "" {
			lines = append(lines, "  "+s.Palette.Paint(Bold, o.Hint))
		}
	}
	if len(lines) > 0 {
		lines = append(lines, "  # under the policy Retain, that leaves the disk for you to delete")
	}
	return lines
}

// age has one unit, where kubectl may have two.
func (s Summary) age(since time.Time) string {
	return kubeduration.ShortHumanDuration(max(s.Now.Sub(since), 0))
}

// size rounds to a tenth of the largest unit that fits.
func size(bytes int64) string {
	value, units := float64(bytes), []string{"", "Ki", "Mi", "Gi", "Ti", "Pi"}
	for value >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + units[0]
}
