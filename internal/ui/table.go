package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

const (
	outcomeWidth = len(uninstall.Remaining) + 2
	namesWidth   = 58
	namesShown   = 6 // in a list
	groupShown   = 8 // past that, a group is counted by kind
)

// row is some objects, and what is said of them all.
type row struct {
	names           []string // a line each
	remark, command string
}

// table has a block for each outcome: grouped, or with -v every object under its owner.
func (s Summary) table(objects []uninstall.Object, namespace string) string {
	name, limit := namer(namespace), namesWidth
	if s.Width > 0 {
		limit = min(limit, max((s.Width-outcomeWidth)/2, narrowest))
	}
	blocks, width := map[uninstall.Outcome][]row{}, 0
	for _, outcome := range outcomes {
		block := slices.DeleteFunc(slices.Clone(objects), func(o uninstall.Object) bool { return o.Outcome != outcome })
		if s.Verbose {
			blocks[outcome] = tree(block, name)
		} else {
			blocks[outcome] = grouped(block, name, limit)
		}
		for _, r := range blocks[outcome] {
			for _, line := range r.names {
				width = max(width, min(len(line), limit))
			}
		}
	}
	var lines []string
	for _, outcome := range outcomes {
		label := s.Palette.Paint(outcomeColors[outcome], string(outcome)) + strings.Repeat(" ", outcomeWidth-len(outcome))
		for _, r := range blocks[outcome] {
			for _, line := range s.layOut(r, width) {
				lines, label = append(lines, s.beside(label, line)...), strings.Repeat(" ", outcomeWidth)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// beside puts a line after the label. If the terminal would then break a name, the line gives up as much of its indent as it must.
func (s Summary) beside(label, line string) []string {
	line = strings.TrimRight(line, " ")
	room := s.Width - visibleLength(line)
	if s.Width == 0 || room >= outcomeWidth || strings.HasPrefix(line, " ") {
		return []string{strings.TrimRight(label+line, " ")}
	}
	moved := strings.Repeat(" ", max(room, 0)) + line
	if label = strings.TrimRight(label, " "); label != "" {
		return []string{label, moved}
	}
	return []string{moved}
}

// layOut puts the remark beside the names. On a terminal, it goes below them if a name is wider than the column.
func (s Summary) layOut(r row, width int) []string {
	names, remark := r.names, []string{escape.Line(r.remark)}
	if s.Width > 0 {
		remark = breakLines(remark[0], max(s.Width-outcomeWidth-width-2, narrowest))
		if slices.ContainsFunc(names, func(line string) bool { return len(line) > width }) {
			names = nil
			for _, line := range r.names {
				names = append(names, breakLines(line, s.Width-outcomeWidth)...)
			}
			remark = append(make([]string, len(names)), remark...)
		}
	}
	lines := make([]string, max(len(names), len(remark)))
	copy(lines, names)
	for i, text := range remark {
		lines[i] = fmt.Sprintf("%-*s  %s", width, lines[i], text)
	}
	if r.command != "" {
		return slices.Concat(lines, []string{"  " + s.Palette.Paint(Bold, r.command)})
	}
	return lines
}

// namer escapes names, and adds the namespace to the objects that are not in the usual one.
func namer(usual string) func(uninstall.Object) string {
	return func(o uninstall.Object) string {
		if o.Namespace == "" || o.Namespace == usual {
			return escape.Line(o.Kind + "/" + o.Name)
		}
		return escape.Line(o.Kind + "/" + o.Name + " in " + o.Namespace)
	}
}

func remark(o uninstall.Object) string {
	switch {
	case o.By == uninstall.ByTidy:
		return "by tidy: " + cmp.Or(o.Detail, o.Reason.InShort())
	case o.By == uninstall.ByCollector:
		return "by the collector"
	case o.By != "":
		return "by " + string(o.By)
	}
	return cmp.Or(o.Detail, o.Reason.InShort())
}

func grouped(objects []uninstall.Object, name func(uninstall.Object) string, width int) []row {
	var remarks []string
	groups := map[string][]uninstall.Object{}
	for _, o := range slices.SortedStableFunc(slices.Values(objects), func(a, b uninstall.Object) int { return rank(a) - rank(b) }) {
		text := remark(o)
		if groups[text] == nil {
			remarks = append(remarks, text)
		}
		groups[text] = append(groups[text], o)
	}
	var rows []row
	for _, text := range remarks {
		rows = append(rows, row{names: wrap(describeWithClaims(groups[text], name), width), remark: text})
	}
	return rows
}

// rank puts causes before their effects.
func rank(o uninstall.Object) int {
	switch {
	case o.By == uninstall.ByHelm, o.By == "" && o.Reason == reason.Manifest:
		return 0
	case o.By == uninstall.ByTidy, o.Reason == reason.Waiting, o.Reason == reason.Descendant:
		return 2
	}
	return 1
}

// describeWithClaims names every claim that goes, however many they are, because their data goes with them.
func describeWithClaims(group []uninstall.Object, name func(uninstall.Object) string) []string {
	var claims []string
	others := slices.DeleteFunc(slices.Clone(group), func(o uninstall.Object) bool {
		lost := o.Kind == kube.Claim.Kind && (o.Outcome == uninstall.Removed || o.Outcome == uninstall.Planned)
		if lost {
			claims = append(claims, name(o))
		}
		return lost
	})
	if len(others) == 0 {
		return claims
	}
	return append(describe(others, name), claims...)
}

// describe folds pods into their owner, and counts by kind if that still leaves too many to read.
func describe(group []uninstall.Object, name func(uninstall.Object) string) []string {
	pods, present := map[types.UID]int{}, map[types.UID]bool{}
	for _, o := range group {
		present[o.UID] = o.Kind != kube.Pod.Kind && o.UID != ""
	}
	tops := slices.DeleteFunc(slices.Clone(group), func(o uninstall.Object) bool {
		folded := o.Kind == kube.Pod.Kind && present[o.Owner]
		if folded {
			pods[o.Owner]++
		}
		return folded
	})
	var items []string
	// What is kept or remains needs a decision, so it is named for longer.
	if outcome := group[0].Outcome; len(tops) <= groupShown || outcome == uninstall.Kept || outcome == uninstall.Remaining {
		for _, o := range tops[:min(len(tops), 2*namesShown)] {
			item := name(o)
			if n := pods[o.UID]; n > 0 {
				item += " and its " + strings.TrimPrefix(hint.Count(n, "pod"), "1 ")
			}
			items = append(items, item)
		}
		if more := len(tops) - len(items); more > 0 {
			items = append(items, fmt.Sprintf("and %d more (-v lists them)", more))
		}
		return items
	}
	counts := map[string]int{}
	for _, o := range group {
		counts[o.Kind]++
	}
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		items = append(items, hint.Count(counts[kind], escape.Line(kind)))
	}
	return items
}

func wrap(items []string, width int) []string {
	lines := []string{items[0]}
	for _, item := range items[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(item)+3 <= width {
			*last += ", " + item
		} else {
			*last += ","
			lines = append(lines, item)
		}
	}
	return lines
}

func tree(objects []uninstall.Object, name func(uninstall.Object) string) []row {
	present, dependents := map[types.UID]bool{}, map[types.UID][]int{}
	for i, o := range objects {
		present[o.UID] = o.UID != ""
		dependents[o.Owner] = append(dependents[o.Owner], i)
	}
	var rows []row
	shown := make([]bool, len(objects))
	var show func(i, depth int)
	show = func(i, depth int) {
		if shown[i] {
			return
		}
		shown[i] = true
		o := objects[i]
		r := row{names: []string{strings.Repeat("  ", depth) + name(o)}, remark: "[" + string(o.Reason) + "] " + remark(o)}
		if o.Outcome == uninstall.Kept {
			r.command = o.Hint
		}
		rows = append(rows, r)
		if o.UID != "" {
			for _, dependent := range dependents[o.UID] {
				show(dependent, depth+1)
			}
		}
	}
	for i, o := range objects {
		if !present[o.Owner] {
			show(i, 0)
		}
	}
	for i := range objects { // those that own each other have no top
		show(i, 0)
	}
	return rows
}
