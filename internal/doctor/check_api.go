package doctor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// checkAPIServices finds aggregated APIs that do not answer. Discovery shows them even to a user who may not list APIServices.
func (e *examination) checkAPIServices(ctx context.Context) {
	causes := map[string]string{}
	for groupVersion, err := range e.client.Undiscovered() {
		api := schema.FromAPIVersionAndKind(groupVersion, "")
		if kube.Custom(api.GroupKind()) && !cluster.Forbidden(err) {
			causes[api.Version+"."+api.Group] = "discovery of " + groupVersion + " failed: " + err.Error()
		}
	}
	for _, api := range listAll[cluster.APIService](ctx, e, kube.APIService) {
		available := meta.FindStatusCondition(api.Status.Conditions, "Available")
		switch {
		case api.Spec.Service == nil:
			delete(causes, api.Name) // the API server's own, which it would only make again
		case available != nil && available.Status != metav1.ConditionTrue:
			causes[api.Name] = cmp.Or(e.backendFault(ctx, cluster.Backend(api.Spec.Service)), available.Message, available.Reason)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(causes)) {
		ref := kube.Ref{Kind: kube.APIService, Name: name}
		e.find(Finding{
			Problem: UnavailableAPI, Objects: []Object{identify(ref, "")},
			Summary: ref.String() + " is unavailable, so no namespace can finish deleting", Cause: causes[name],
			Cure: "Bring its server back or, if that is gone for good, run:", Commands: e.kubectl(action{verb: "delete", ref: ref}),
		})
	}
}
