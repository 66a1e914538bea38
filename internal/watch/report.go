package watch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/track"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// report logs how an attempt has ended, counts it and records its Event. It returns whether the release is finished.
func (w *watcher) report(ctx context.Context, f *followed, run *engine.Engine, err error) (finished bool) {
	report := w.newReport(ctx, f, run, err)
	removed, remaining := w.refsIn(f, report, uninstall.Removed), w.refsIn(f, report, uninstall.Remaining)
	finished = err == nil && (w.DryRun || !has(report, uninstall.Remaining))
	if finished && f.foundAsHistory && !has(report, uninstall.Removed) && !has(report, uninstall.Planned) {
		return true // every start finds kept history again
	}
	if news := f.isNews(fmt.Sprint(finished, err, remaining)); !news && !has(report, uninstall.Removed) {
		return finished
	}
	w.Report(report)
	if w.DryRun {
		return finished
	}
	w.metrics.countObjects(report, finished)
	event := cluster.Event{Warning: true, Reason: "TidyIncomplete", Message: "Some of its objects could not be removed or read; the watcher's log has the report."}
	result := resultIncomplete
	switch {
	case errors.Is(err, errOverCap):
		result, event.Reason, event.Message = resultRefused, "TidyRefused", "The watcher is "+err.Error()+"."
	case finished:
		result, event = resultTidied, cluster.Event{Reason: "Tidied", Message: strings.Join(append([]string{
			describeRefs("Removed", removed, "Nothing was removed.") + describeRefs(" Kept", w.refsIn(f, report, uninstall.Kept), ""),
		}, report.Warnings...), " ")}
	case len(remaining) > 0:
		event.Message = describeRefs("Could not remove", remaining, "") + " The watcher's log has the causes, and it will try again."
	}
	w.metrics.count(result)
	w.recordEvent(ctx, f, event)
	return finished
}

// reportStopped logs what an attempt had removed before it was stopped, if anything.
func (w *watcher) reportStopped(ctx context.Context, f *followed, run *engine.Engine, cause error) {
	if !run.Phase().DeletesBegun() {
		return
	}
	report := w.newReport(ctx, f, run, fmt.Errorf("stopped, because %w", cause))
	if report.Objects = slices.DeleteFunc(report.Objects, func(o uninstall.Object) bool { return o.Outcome != uninstall.Removed }); len(report.Objects) > 0 {
		w.Report(report)
		w.metrics.countObjects(report, false)
	}
}

func (w *watcher) newReport(ctx context.Context, f *followed, run *engine.Engine, err error) *uninstall.Report {
	report := &uninstall.Report{APIVersion: "helm-tidy/v1", Kind: "Report", DryRun: w.DryRun, Objects: []uninstall.Object{}, NotChecked: []uninstall.NotChecked{}}
	outcomes := run.Outcomes()
	run.Explain(ctx, outcomes)
	for _, outcome := range outcomes {
		report.Objects = append(report.Objects, describeOutcome(f, run, outcome))
	}
	gaps, _ := run.Gaps()
	for _, gap := range gaps {
		report.NotChecked = append(report.NotChecked, uninstall.NotChecked{Resource: gap.Resource, Namespace: gap.Namespace, Error: gap.Err.Error(), Needed: gap.Needed})
	}
	slices.SortFunc(report.NotChecked, func(a, b uninstall.NotChecked) int {
		return strings.Compare(a.Resource+a.Namespace, b.Resource+b.Namespace)
	})
	if f.Namespace != f.StorageNamespace && w.confinement(f.StorageNamespace) != "" {
		report.Warnings = append(report.Warnings, fmt.Sprintf(
			"What the release has left in %s stays, because its record was in %s. For later uninstalls, add %[2]s to --trusted-namespaces.", f.Namespace, f.StorageNamespace))
	}
	if err != nil {
		report.Error = err.Error()
	}
	report.Clean = err == nil && !has(report, uninstall.Remaining) && !has(report, uninstall.Planned) &&
		!slices.ContainsFunc(gaps, func(gap engine.Gap) bool { return gap.Needed })
	report.Releases = []uninstall.Release{{Name: f.Name, Namespace: f.Namespace, Clean: report.Clean, Error: report.Error}}
	return report
}

// describeOutcome gives kubectl commands as hints, because no command of tidy's has the proofs once the inventory has gone.
func describeOutcome(f *followed, run *engine.Engine, outcome engine.Outcome) uninstall.Object {
	o := uninstall.Object{
		APIVersion: outcome.APIVersion, Kind: outcome.Kind.Kind, Namespace: outcome.Namespace, Name: outcome.Name, UID: outcome.UID,
		Owner: outcome.Owner, Release: f.Name, ReleaseNamespace: f.Namespace, Reason: uninstall.Reason(outcome.Reason), Detail: outcome.Detail,
	}
	kubectl := func(verb string) string {
		return hint.Cluster{}.Kubectl(verb+" "+run.View().Types[outcome.Kind].Resource+"/"+plan.Quote(outcome.Name), outcome.Namespace).String()
	}
	switch {
	case outcome.Gone:
		o.Outcome, o.By, o.Detail = uninstall.Removed, uninstall.Actor(outcome.By), outcome.Why
	case outcome.Remains != nil:
		o.Outcome, o.Reason, o.Detail, o.Hint = uninstall.Remaining, uninstall.Reason(outcome.Remains.Reason), outcome.Remains.Detail, kubectl("describe")
		if outcome.Remains.NeedsOtherUser || outcome.Fate == plan.Blocked {
			o.Hint = kubectl("delete")
		}
	case outcome.Going():
		o.Outcome = uninstall.Planned
	default:
		o.Outcome = uninstall.Kept
		if outcome.Reason == plan.ReasonData && outcome.Flag != "" && outcome.Namespace != "" {
			o.Detail += ", and its Namespace lacks the label " + track.DeleteData + "=true"
		}
		if (outcome.Flag != "" && !plan.IsContainer(outcome.Kind)) || outcome.Reason == plan.ReasonUnproven {
			o.Hint = kubectl("delete")
		}
	}
	return o
}

func has(report *uninstall.Report, outcome uninstall.Outcome) bool {
	return slices.ContainsFunc(report.Objects, func(o uninstall.Object) bool { return o.Outcome == outcome })
}

// refsIn returns the objects with that outcome that an Event may name. A forged record must not let its writer see into other namespaces.
func (w *watcher) refsIn(f *followed, report *uninstall.Report, outcome uninstall.Outcome) (refs []plan.Ref) {
	for _, o := range report.Objects {
		if home := w.confinement(f.StorageNamespace); o.Outcome == outcome && (home == "" || o.Namespace == home) {
			refs = append(refs, plan.Ref{Kind: plan.Kind{Kind: o.Kind}, Name: o.Name})
		}
	}
	return refs
}

func describeRefs(verb string, refs []plan.Ref, ifNone string) string {
	if len(refs) == 0 {
		return ifNone
	}
	return verb + " " + engine.CountAndName(refs) + "."
}

// warn logs a warning about a release, and records it as an Event.
func (w *watcher) warn(ctx context.Context, f *followed, reason, message string) {
	w.logFor(f).Warn(message, slog.String("reason", reason))
	w.recordEvent(ctx, f, cluster.Event{Warning: true, Reason: reason, Message: message})
}

// recordEvent records it where the release's objects were or, if its record is not believed about that, where the record was.
func (w *watcher) recordEvent(ctx context.Context, f *followed, event cluster.Event) {
	if event.Namespace = w.confinement(f.StorageNamespace); event.Namespace == "" {
		event.Namespace = f.Namespace
	}
	event.Message = fmt.Sprintf("Release %q: %s", f.Name, event.Message)
	w.record(ctx, event)
}

func (w *watcher) record(ctx context.Context, event cluster.Event) {
	if w.DryRun {
		return
	}
	if err := w.client.RecordEvent(ctx, "watch", event); err != nil && !cluster.NamespaceGone(err) {
		w.Log.Warn("No Event was recorded", slog.String("namespace", event.Namespace), slog.String("error", err.Error()))
	}
}

func (w *watcher) reportUnusable(ctx context.Context, name string, err error) {
	message := fmt.Sprintf("The inventory in ConfigMap/%s is not used, because %v. If its release is still installed, it will be written again.", name, err)
	w.Log.Error(message, slog.String("namespace", w.StateNamespace))
	w.metrics.unusable.Inc()
	w.record(ctx, cluster.Event{Namespace: w.StateNamespace, Warning: true, Reason: "InventoryUnusable", Message: message})
}
