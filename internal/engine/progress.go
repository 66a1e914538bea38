package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Level says what a notification is.
type Level int

const (
	// Doing is something that the run does.
	Doing Level = iota
	// Waiting is a state, which the next notification replaces.
	Waiting
	// Warning is something that the user should know, and that belongs in the report.
	Warning
)

func (e *Engine) notify(level Level, message string) {
	if e.Notify != nil {
		e.Notify(level, message)
	}
}

// describeWait names what the run is waiting for, the root cause first.
func (e *Engine) describeWait(stage plan.Stage, collector bool) string {
	pending := e.plan.Pending(stage)
	count := func(verdicts []*plan.Verdict) string {
		return CountKinds(verdicts, func(v *plan.Verdict) kube.Ref { return v.Ref })
	}
	only := func(match func(*plan.Verdict) bool) []*plan.Verdict {
		return slices.DeleteFunc(slices.Clone(pending), func(v *plan.Verdict) bool { return !match(v) })
	}
	if collector {
		return "waiting for the garbage collector: " + count(pending)
	}
	if e.failingCustomKinds().Len() > 0 {
		return "waiting for the release's custom resources to be readable"
	}
	if refused := only(func(v *plan.Verdict) bool { return e.ledger.entries[v.UID].refusal != nil }); len(refused) > 0 {
		return fmt.Sprintf("waiting for %s, which tidy may not delete: %v", count(refused), e.ledger.entries[refused[0].UID].refusal)
	}
	if pods := only(func(v *plan.Verdict) bool { return v.Kind == kube.Pod && v.GracePeriod > 0 }); len(pods) > 0 {
		return "waiting for " + count(pods) + " to terminate"
	}
	if held := only(func(v *plan.Verdict) bool { return v.Deleting() && len(v.ForeignFinalizers()) > 0 }); len(held) > 0 {
		return fmt.Sprintf("waiting for finalizer %s on %s", held[0].ForeignFinalizers()[0], held[0].Ref)
	}
	return "waiting for " + count(pending) + " to go"
}

// CountKinds gives "Pod/web-0" for one object, and "3 Pods, 1 ReplicaSet" for more.
func CountKinds[T any](items []T, ref func(T) kube.Ref) string {
	if len(items) == 1 {
		return ref(items[0]).String()
	}
	counts := map[string]int{}
	for _, item := range items {
		counts[ref(item).Kind.Kind]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, hint.Count(counts[kind], kind))
	}
	return strings.Join(parts, ", ")
}

const namesInEvent = 8

// CountAndName is CountKinds followed by the first few names, for an Event.
func CountAndName(refs []kube.Ref) string {
	message := CountKinds(refs, func(ref kube.Ref) kube.Ref { return ref })
	if len(refs) == 1 {
		return message
	}
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.String()
	}
	return message + ": " + hint.Enumerate(names, namesInEvent)
}
