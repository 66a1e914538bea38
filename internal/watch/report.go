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
	"github.com/helm-tidy/helm-tidy/internal/event"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/report"
	"github.com/helm-tidy/helm-tidy/internal/track"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// report logs how an attempt has ended, counts it and records its Event. It returns whether the release is finished.
func (w *watcher) report(ctx context.Context, f *followed, run *attempt, err error) (finished bool) {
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
	w.marked.outdate()
	e := event.Event{Warning: true, Reason: "TidyIncomplete", Message: "Some of its objects could not be removed or read; the watcher's log has the report."}
	result := resultIncomplete
	switch {
	case errors.Is(err, errOverCap):
		result, e.Reason, e.Message = resultRefused, "TidyRefused", "The watcher is "+err.Error()+"."
	case report.Clean:
		message := describeRefs("Removed", removed, "Nothing was removed.") + describeKept(report, w.refsIn(f, report, uninstall.Kept))
		// The attempt's own warnings may name objects anywhere, which the readers of an Event need not have the right to see.
		result, e = resultTidied, event.Event{Reason: "Tidied", Message: strings.Join(append([]string{message}, w.caveats(f, run)...), " ")}
	case len(remaining) > 0:
		e.Message = describeRefs("Could not remove", remaining, "") + " The watcher's log has the causes, and it will try again."
	}
	w.metrics.count(result)
	w.recordEvent(ctx, f, e)
	return finished
}

// reportStopped logs what an attempt had removed before it was stopped, if anything.
func (w *watcher) reportStopped(ctx context.Context, f *followed, run *attempt, cause error) {
	if !run.Phase().DeletesBegun() {
		return
	}
	report := w.newReport(ctx, f, run, fmt.Errorf("stopped, because %w", cause))
	if report.Objects = slices.DeleteFunc(report.Objects, func(o uninstall.Object) bool { return o.Outcome != uninstall.Removed }); len(report.Objects) > 0 {
		w.Report(report)
		w.metrics.countObjects(report, false)
	}
}

// reportOn has no command to offer, because none of tidy's has the proofs once the inventory has gone.
func reportOn(f *followed, run *engine.Engine) report.Builder {
	return report.Builder{Engine: run, Release: kube.ReleaseID{Name: f.Name, Namespace: f.Namespace}, Namespace: f.Namespace}
}

func (w *watcher) newReport(ctx context.Context, f *followed, run *attempt, err error) *uninstall.Report {
	draft := report.New()
	draft.DryRun, draft.Warnings = w.DryRun, slices.Clone(run.warnings)
	reportOn(f, run.Engine).Describe(ctx, draft, true)
	draft.Warnings = append(draft.Warnings, w.caveats(f, run)...)
	draft.Of(f.id, err)
	draft.Error = draft.Releases[0].Error // the log has the release's name beside it
	return &draft.Report
}

// caveats say why the watcher has kept what its user may have expected to go.
func (w *watcher) caveats(f *followed, run *attempt) (caveats []string) {
	if why := f.whyDataStays(); why != "" && run.Plan().LabelAsksForData() {
		caveats = append(caveats, "Its data stays although the Namespace has the label "+track.DeleteData+", because "+why+".")
	}
	if f.Namespace != f.StorageNamespace && w.confinement(f.StorageNamespace) != "" {
		caveats = append(caveats, fmt.Sprintf(
			"What the release has left in %s stays, because its record was in %s. For later uninstalls, add %[2]s to --trusted-namespaces.", f.Namespace, f.StorageNamespace))
	}
	return caveats
}

func has(report *uninstall.Report, outcome uninstall.Outcome) bool {
	return slices.ContainsFunc(report.Objects, func(o uninstall.Object) bool { return o.Outcome == outcome })
}

// refsIn returns the objects with that outcome that an Event may name. A forged record must not let its writer see into other namespaces.
func (w *watcher) refsIn(f *followed, report *uninstall.Report, outcome uninstall.Outcome) (refs []kube.Ref) {
	for _, o := range report.Objects {
		if home := w.confinement(f.StorageNamespace); o.Outcome == outcome && (home == "" || o.Namespace == home) {
			refs = append(refs, kube.Ref{Kind: kube.Kind{Kind: o.Kind}, Name: o.Name})
		}
	}
	return refs
}

// describeKept counts the objects that the Event may not name.
func describeKept(report *uninstall.Report, named []kube.Ref) string {
	text, outside := describeRefs(" Kept", named, ""), -len(named)
	for _, o := range report.Objects {
		if o.Outcome == uninstall.Kept {
			outside++
		}
	}
	if outside > 0 {
		text += " Kept " + hint.Count(outside, "object") + " outside this namespace, which the watcher's log names."
	}
	return text
}

func describeRefs(verb string, refs []kube.Ref, ifNone string) string {
	if len(refs) == 0 {
		return ifNone
	}
	return verb + " " + engine.CountAndName(refs) + "."
}

// warn logs a warning about a release, and records it as an Event.
func (w *watcher) warn(ctx context.Context, f *followed, reason, message string) {
	w.logFor(f).Warn(message, slog.String("reason", reason))
	w.recordEvent(ctx, f, event.Event{Warning: true, Reason: reason, Message: message})
}

// recordEvent records it where the release's objects were or, if its record is not believed about that, where the record was.
func (w *watcher) recordEvent(ctx context.Context, f *followed, e event.Event) {
	if e.Namespace = w.confinement(f.StorageNamespace); e.Namespace == "" {
		e.Namespace = f.Namespace
	}
	e.Message = fmt.Sprintf("Release %q: %s", f.Name, e.Message)
	w.record(ctx, e)
}

func (w *watcher) record(ctx context.Context, e event.Event) {
	if w.DryRun {
		return
	}
	if err := e.Record(ctx, w.client, "watch"); err != nil && !cluster.NamespaceGone(err) {
		w.Log.Warn("No Event was recorded", slog.String("namespace", e.Namespace), slog.String("error", err.Error()))
	}
}

func (w *watcher) reportUnusable(ctx context.Context, name string, err error) {
	message := fmt.Sprintf("The inventory in ConfigMap/%s is not used, because %v. If its release is still installed, it will be written again.", name, err)
	w.Log.Error(message, slog.String("namespace", w.StateNamespace))
	w.metrics.unusable.Inc()
	w.record(ctx, event.Event{Namespace: w.StateNamespace, Warning: true, Reason: "InventoryUnusable", Message: message})
}
