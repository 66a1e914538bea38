package uninstall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/event"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// recordEvents leaves one Event in each namespace that lost something, where its owners will look, and a
// Warning in the sweep's own if it refused. The objects are gone whether or not that works, so a failure is a warning.
func (s *sweeper) recordEvents(ctx context.Context, draft *report.Draft) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 6*lastLook)
	defer cancel()
	removed := map[string][]kube.Ref{}
	for _, e := range s.engine.Outcomes() {
		if e.Gone && e.Going() {
			namespace := cmp.Or(e.Namespace, metav1.NamespaceDefault)
			removed[namespace] = append(removed[namespace], e.Ref)
		}
	}
	var events []event.Event
	for _, namespace := range slices.Sorted(maps.Keys(removed)) {
		events = append(events, event.Event{Namespace: namespace, Reason: "Swept", Message: "Removed " + engine.CountAndName(removed[namespace])})
	}
	if s.refused != nil && !s.DryRun {
		events = append(events, event.Event{Namespace: s.Namespace, Warning: true, Reason: "SweepRefused", Message: s.refused.Error()})
	}
	for _, each := range events {
		if err := each.Record(ctx, s.client, "sweep"); err != nil {
			draft.Warn(fmt.Sprintf("No Event was recorded in %s: %v", each.Namespace, err))
		}
	}
}
