package uninstall

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

const (
	namesInEvent = 8
	longestEvent = 1024 // what the events API takes
)

// recordEvents leaves one Event in each namespace that lost something, where its owners will look.
// The objects are gone whether or not that works, so a failure is a warning.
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
	for _, namespace := range slices.Sorted(maps.Keys(removed)) {
		now := metav1.NewTime(s.client.Now())
		_, err := s.client.Core.Events(namespace).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: "helm-tidy-sweep."},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: plan.Namespace.Kind, Name: namespace, Namespace: namespace},
			Type:           corev1.EventTypeNormal, Reason: "Swept", Message: eventMessage(removed[namespace]),
			Source: corev1.EventSource{Component: "helm-tidy"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
		}, metav1.CreateOptions{})
		if err != nil {
			report.warn(fmt.Sprintf("No Event was recorded in %s: %v", namespace, err))
		}
	}
}

func eventMessage(refs []plan.Ref) string {
	message := "Removed " + engine.CountKinds(refs, func(ref plan.Ref) plan.Ref { return ref })
	if len(refs) > 1 {
		names := make([]string, len(refs))
		for i, ref := range refs {
			names[i] = ref.String()
		}
		message += ": " + plan.Enumerate(names, namesInEvent)
	}
	return message[:min(len(message), longestEvent)]
}
