package uninstall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// recordEvents leaves one Event in each namespace that lost something, where its owners will look, and a
// Warning in the sweep's own if it refused. The objects are gone whether or not that works, so a failure is a warning.
func (s *sweeper) recordEvents(ctx context.Context, report *Report) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 6*lastLook)
	defer cancel()
	removed := map[string][]plan.Ref{}
	for _, e := range s.engine.Outcomes() {
		if e.Gone && e.Going() {
			namespace := cmp.Or(e.Namespace, metav1.NamespaceDefault)
			removed[namespace] = append(removed[namespace], e.Ref)
		}
	}
	var events []cluster.Event
	for _, namespace := range slices.Sorted(maps.Keys(removed)) {
		events = append(events, cluster.Event{Namespace: namespace, Reason: "Swept", Message: "Removed " + engine.CountAndName(removed[namespace])})
	}
	if s.refused != nil && !s.DryRun {
		events = append(events, cluster.Event{Namespace: s.Namespace, Warning: true, Reason: "SweepRefused", Message: s.refused.Error()})
	}
	for _, event := range events {
		if err := s.client.RecordEvent(ctx, "sweep", event); err != nil {
			report.warn(fmt.Sprintf("No Event was recorded in %s: %v", event.Namespace, err))
		}
	}
}
