package differential

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// settle returns the first snapshot in which the cluster's controllers owe none of those kinds of work.
func (w *twin) settle(ctx context.Context, owed ...func(snapshot) string) (settled snapshot, err error) {
	err = until(ctx, func() (string, error) {
		if settled, err = w.snapshot(ctx); err != nil {
			return "", err
		}
		if err := w.finishCutPodDeletes(ctx, settled); err != nil {
			return "", err
		}
		for _, work := range owed {
			if awaited := work(settled); awaited != "" {
				return awaited, nil
			}
		}
		return "", nil
	})
	return settled, err
}

// finishCutPodDeletes stands in for the pod garbage collector, which the lab leaves off. The API server marks a pod and then
// removes it, and stops in between if the client goes away, as tidy does at its timeout.
func (w *twin) finishCutPodDeletes(ctx context.Context, s snapshot) error {
	for _, o := range s.filter(func(o *object) bool { return o.kind == pod && o.terminating && len(o.finalizers) == 0 }) {
		err := w.clientFor(o.ref).Delete(ctx, o.name, *metav1.NewPreconditionDeleteOptions(string(o.uid)))
		if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

var createdByControllers = map[kind][]kind{
	deployment:  {replicaSet},
	replicaSet:  {pod},
	statefulSet: {controllerRevision, pod}, // its claim comes before its pod
	job:         {pod},
	service:     {endpointSlice},
}

// creationsOwed names an object that a controller has yet to create.
func creationsOwed(s snapshot) string {
	for _, o := range s {
		if o.terminating || s.hasDependentOfNamesake(o) {
			continue
		}
		owed, has := createdByControllers[o.kind], variant(o.labels[variantLabel])
		if o.kind == replicaSet && has == noReplicas {
			owed = nil
		}
		if (o.kind == pod && has == ephemeralVolume) || (o.kind == statefulSet && has == disposableClaims) {
			owed = append(slices.Clone(owed), claim)
		}
		for _, k := range owed {
			if !slices.ContainsFunc(s.dependentsOf(o), func(dependent *object) bool { return dependent.kind == k }) {
				return "the " + string(k) + " of " + o.String()
			}
		}
		if o.kind == service && s.find(ref{endpoints, o.namespace, o.name}) == nil {
			return "the Endpoints of " + o.String()
		}
		if o.kind == statefulSet && s.find(claimOf(o.ref)) == nil {
			return "the claim of " + o.String()
		}
	}
	return ""
}

// hasDependentOfNamesake reports whether an earlier object of that name has left one. It may hold a name that the controller needs.
func (s snapshot) hasDependentOfNamesake(o *object) bool {
	return (o.kind == statefulSet || o.kind == service) && len(s.filter(func(left *object) bool {
		return left.namespace == o.namespace && slices.ContainsFunc(left.owners, func(owner metav1.OwnerReference) bool {
			return owner.Kind == string(o.kind) && owner.Name == o.name && owner.UID != o.uid
		})
	})) > 0
}

func claimOf(set ref) ref { return ref{claim, set.namespace, "data-" + set.name + "-0"} }

// deletionsOwed returns a check that names an object which is bound to go with no more help.
func deletionsOwed(collector bool) func(snapshot) string {
	held := func(o *object) bool {
		needsCollector := o.hasFinalizer(metav1.FinalizerOrphanDependents) || o.hasFinalizer(metav1.FinalizerDeleteDependents)
		return o.terminating && (o.hasFinalizer(stuckFinalizer) || (needsCollector && !collector))
	}
	return func(s snapshot) string {
		somethingIsHeld := len(s.filter(held)) > 0
		emptying := s.filter(func(o *object) bool { return o.kind.container() && o.terminating })
		for _, o := range s {
			var owed bool
			if o.terminating {
				waitsForOthers := o.kind.container() || o.hasFinalizer(metav1.FinalizerDeleteDependents)
				owed = !held(o) && (!waitsForOthers || !somethingIsHeld)
				owed = owed || (collector && o.hasFinalizer(metav1.FinalizerOrphanDependents))
			} else {
				solid := func(owner *object) bool {
					return !owner.terminating || !owner.hasFinalizer(metav1.FinalizerDeleteDependents)
				}
				owed = (collector && len(o.owners) > 0 && !slices.ContainsFunc(s.ownersOf(o), solid)) ||
					(o.kind == endpoints && s.find(ref{service, o.namespace, o.name}) == nil) ||
					slices.ContainsFunc(emptying, func(container *object) bool { return container.contains(o) })
			}
			if owed {
				return fmt.Sprintf("%s to go (deleted: %t, finalizers: %v)", o, o.terminating, o.finalizers)
			}
		}
		return ""
	}
}
