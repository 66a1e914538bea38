package ui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

const (
	outcomeWidth = len(uninstall.Remaining) + 2
	namesWidth   = 58
	namesShown   = 6 // in a list
	groupShown   = 8 // past that, a group is counted by kind
)

type row struct{ names, remark string }

// table has a block for each outcome: grouped, or with -v every object under its owner.
func (s Summary) table(objects []uninstall.Object, namespace string) string {
	name := namer(namespace)
	blocks, width := map[uninstall.Outcome][]row{}, 0
	for _, outcome := range outcomes {
		block := slices.DeleteFunc(slices.Clone(objects), func(o uninstall.Object) bool { return o.Outcome != outcome })
		if s.Verbose {
			blocks[outcome] = tree(block, name)
		} else {
			blocks[outcome] = grouped(block, name)
		}
		for _, r := range blocks[outcome] {
			width = max(width, min(len(r.names), namesWidth))
		}
	}
	var lines []string
	for _, outcome := range outcomes {
		for i, r := range blocks[outcome] {
			label := strings.Repeat(" ", outcomeWidth)
			if i == 0 {
				label = s.Palette.Paint(outcomeColors[outcome], string(outcome)) + label[len(outcome):]
			}
			line := fmt.Sprintf("%s%-*s  %s", label, width, r.names, s.Palette.Paint(Dim, r.remark))
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	return strings.Join(lines, "\n")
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
		return "by tidy: " + cmp.Or(o.Detail, proofs[plan.Reason(o.Reason)])
	case o.By == uninstall.ByCollector:
		return "by the collector"
	case o.By != "":
		return "by " + string(o.By)
	}
	return cmp.Or(o.Detail, proofs[plan.Reason(o.Reason)], string(o.Reason))
}

var proofs = map[plan.Reason]string{
	plan.ReasonManifest:   "in the manifest",
	plan.ReasonHook:       "a hook",
	plan.ReasonDescendant: "goes with its owner",
	plan.ReasonDangling:   "its owner is gone",
	plan.ReasonTracked:    "has the release's tracking label, and no owner",
	plan.ReasonClaim:      "a StatefulSet's claim",
	plan.ReasonRequested:  "asked for",
	plan.ReasonLease:      "held by one of the release's pods",
	plan.ReasonGenerated:  "made by the release while it ran",
	plan.ReasonAbandoned:  "left by a release that has no record",
	plan.ReasonFinished:   "a Job that has succeeded",
	plan.ReasonForeground: "stuck in foreground deletion",
}

func grouped(objects []uninstall.Object, name func(uninstall.Object) string) []row {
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
		for i, line := range wrap(describeWithClaims(groups[text], name)) {
			if rows = append(rows, row{names: line}); i == 0 {
				rows[len(rows)-1].remark = text
			}
		}
	}
	return rows
}

// rank puts causes before their effects.
func rank(o uninstall.Object) int {
	switch {
	case o.By == uninstall.ByHelm, o.By == "" && plan.Reason(o.Reason) == plan.ReasonManifest:
		return 0
	case o.By == uninstall.ByTidy, plan.Reason(o.Reason) == plan.ReasonWaiting, plan.Reason(o.Reason) == plan.ReasonDescendant:
		return 2
	}
	return 1
}

// describeWithClaims names every claim that goes, however many they are, because their data goes with them.
func describeWithClaims(group []uninstall.Object, name func(uninstall.Object) string) []string {
	var claims []string
	others := slices.DeleteFunc(slices.Clone(group), func(o uninstall.Object) bool {
		lost := o.Kind == plan.Claim.Kind && (o.Outcome == uninstall.Removed || o.Outcome == uninstall.Planned)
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
		present[o.UID] = o.Kind != plan.Pod.Kind && o.UID != ""
	}
	tops := slices.DeleteFunc(slices.Clone(group), func(o uninstall.Object) bool {
		folded := o.Kind == plan.Pod.Kind && present[o.Owner]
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
				item += " and its " + strings.TrimPrefix(plan.Count(n, "pod"), "1 ")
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
		items = append(items, plan.Count(counts[kind], escape.Line(kind)))
	}
	return items
}

func wrap(items []string) []string {
	lines := []string{items[0]}
	for _, item := range items[1:] {
		if last := &lines[len(lines)-1]; len(*last)+len(item)+3 <= namesWidth {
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
		rows = append(rows, row{strings.Repeat("  ", depth) + name(o), "[" + string(o.Reason) + "] " + remark(o)})
		if o.Outcome == uninstall.Kept && o.Hint != "" {
			rows = append(rows, row{remark: o.Hint})
		}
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
