package uninstall

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// hold is why an object remains.
type hold struct {
	plan.Objection
	flags []string // that would move it
	hint  string
}

func holding(reason plan.Reason, detail string, flags ...string) hold {
	return hold{Objection: plan.Objection{Reason: reason, Detail: detail}, flags: flags}
}

// holds explains each object that remains. They share one hint, the command that finishes the whole job.
func (r *run) holds(ctx context.Context, entries []*entry) map[*entry]hold {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.gone || e.Fate == plan.Kept || (e.Going() && !r.begun)
	})
	nodes, holds := r.deadNodes(ctx, entries), map[*entry]hold{}
	finishing := r.command
	for _, e := range entries {
		holds[e] = r.holdOf(ctx, e, nodes)
		finishing = finishing.With(holds[e].flags...)
	}
	for e, h := range holds {
		switch {
		case h.hint != "":
		case r.spent:
			h.hint = r.kubectl("describe", e.Ref).String()
		default:
			h.hint = finishing.String()
		}
		holds[e] = h
	}
	return holds
}

// These finalizers are Kubernetes' own, and go when the pod or claim that uses the object does.
var protections = map[string]string{"kubernetes.io/pvc-protection": "a pod", "kubernetes.io/pv-protection": "a claim"}

func (r *run) holdOf(ctx context.Context, e *entry, deadNodes map[types.UID]string) hold {
	switch {
	case e.Fate == plan.Blocked:
		return holding(e.Reason, e.Detail, e.Flag)
	case e.refusal != nil:
		h := holding(plan.ReasonDeleteRefused, e.refusal.Error())
		if cluster.Forbidden(e.refusal) {
			h.hint = r.kubectl("delete", e.Ref).String()
		}
		return h
	case e.Deleting():
		return r.holdOfDeleting(ctx, e, deadNodes[e.UID])
	}
	if owner, ok := r.plan.Awaited(&e.Verdict); ok {
		return holding(plan.ReasonWaiting, "goes after its owner, "+owner.String())
	}
	switch {
	case e.Fate == plan.Taken && e.Reason != plan.ReasonCollateral:
		h := holding(plan.ReasonNoCollector, e.Detail+"; only the collector may take it, and has not")
		h.hint = r.kubectl("delete", e.Ref).String()
		return h
	case r.ledger.recreated(&e.Verdict):
		return holding(plan.ReasonRecreated, "something creates it again each time that it is deleted")
	case e.Stage == plan.Rest && !r.gone(plan.Occupied):
		return holding(plan.ReasonWaiting, "stays while the custom resources do, as their operator may need it")
	}
	return holding(plan.ReasonWaiting, "its turn had not come")
}

func (r *run) holdOfDeleting(ctx context.Context, e *entry, deadNode string) hold {
	since := "for " + duration.HumanDuration(max(r.view.Now.Sub(e.DeletionBegan()), time.Second))
	foreign := slices.DeleteFunc(e.ForeignFinalizers(), func(name string) bool { return protections[name] != "" })
	var unfinalize []string
	for _, name := range foreign {
		unfinalize = append(unfinalize, "--remove-finalizer "+plan.Quote(name))
	}
	switch {
	case e.Kind == plan.Pod && e.Grace > 0 && deadNode != "":
		return holding(plan.ReasonNodeUnreachable, "terminating "+since+" on "+deadNode, append(unfinalize, "--force-pods")...)
	case e.Kind == plan.Pod && e.Grace > 0 && e.Deadline.Before(r.view.Now):
		return holding(plan.ReasonTerminating, "terminating "+since+", past its grace period", append(unfinalize, "--force-pods")...)
	case e.Kind == plan.Pod && e.Grace > 0:
		return holding(plan.ReasonTerminating, fmt.Sprintf("terminating %s of its grace period of %s", since, e.Grace))
	case e.Kind == plan.CRD:
		return holding(plan.ReasonWaiting, "waits for its objects to go, "+since)
	case len(foreign) > 0:
		return holding(plan.ReasonFinalizer, "finalizer "+strings.Join(foreign, ", ")+", "+since, unfinalize...)
	case e.Orphaning():
		h := holding(plan.ReasonNoCollector, "only the collector can orphan its dependents, and has not "+since)
		h.hint = r.doctorCommand().String()
		return h
	case e.Foreground():
		return holding(plan.ReasonWaiting, "waits for its dependents to go, "+since)
	case len(e.Finalizers) > 0:
		return holding(plan.ReasonWaiting, fmt.Sprintf("%s still uses it (%s), %s", protections[e.Finalizers[0]], e.Finalizers[0], since))
	case e.Kind == plan.Namespace:
		return holding(plan.ReasonTerminating, "terminating "+since+r.namespaceConditions(ctx, e.Name))
	}
	return holding(plan.ReasonTerminating, "terminating "+since)
}

func (r *run) namespaceConditions(ctx context.Context, name string) string {
	namespace, err := r.client.Core.Namespaces().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return ""
	}
	var text strings.Builder
	for _, condition := range namespace.Status.Conditions {
		if condition.Status == corev1.ConditionTrue {
			text.WriteString("; " + condition.Message)
		}
	}
	return text.String()
}

// deadNodes describes, for each terminating pod whose node cannot confirm its end, that node.
func (r *run) deadNodes(ctx context.Context, entries []*entry) map[types.UID]string {
	namespaces, wanted := sets.New[string](), sets.New[types.UID]()
	for _, e := range entries {
		if e.Kind == plan.Pod && e.Grace > 0 {
			namespaces.Insert(e.Namespace)
			wanted.Insert(e.UID)
		}
	}
	states, dead := map[string]string{}, map[types.UID]string{}
	for namespace := range namespaces {
		pods, _ := r.client.List(ctx, plan.Scope{Kind: plan.Pod, Namespace: namespace}, "", cluster.Whole) // it only sharpens a message
		for _, pod := range pods {
			if !wanted.Has(pod.UID) || pod.Node == "" {
				continue
			}
			if _, known := states[pod.Node]; !known {
				states[pod.Node] = r.client.NodeFault(ctx, pod.Node)
			}
			dead[pod.UID] = states[pod.Node]
		}
	}
	return dead
}
