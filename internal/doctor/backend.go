package doctor

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// backendFault says why nothing answers at a Service. It is empty if something may, as at a URL:
// the API server's network is not ours, so dialling would prove nothing.
func (e *examination) backendFault(ctx context.Context, service kube.Ref) string {
	if _, known := e.backends[service]; !known && service != (kube.Ref{}) {
		e.backends[service] = e.readBackend(ctx, service)
	}
	return e.backends[service]
}

func (e *examination) readBackend(ctx context.Context, ref kube.Ref) string {
	service, err := cluster.GetAs[corev1.Service](ctx, e.client, ref)
	switch {
	case apierrors.IsNotFound(err):
		return ref.Qualified() + " does not exist"
	case err != nil:
		e.notChecked("services", ref.Namespace, err)
		return ""
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return ""
	}
	ready, err := e.hasReadyEndpoint(ctx, ref)
	if err != nil {
		e.notChecked("endpoints", ref.Namespace, err)
	}
	if ready || err != nil {
		return ""
	}
	return ref.Qualified() + " has no ready endpoint"
}

// hasReadyEndpoint asks both APIs: old clusters lack slices, and a slice made by hand has no Endpoints.
func (e *examination) hasReadyEndpoint(ctx context.Context, service kube.Ref) (bool, error) {
	if _, served := e.view.Types[kube.EndpointSlice]; served {
		all, err := cluster.ListAs[discoveryv1.EndpointSlice](ctx, e.client, kube.Scope{Kind: kube.EndpointSlice, Namespace: service.Namespace})
		if err != nil {
			return false, err
		}
		ready := func(endpoint discoveryv1.Endpoint) bool {
			return endpoint.Conditions.Ready == nil || *endpoint.Conditions.Ready
		}
		for _, slice := range all {
			if slice.Labels[discoveryv1.LabelServiceName] == service.Name && slices.ContainsFunc(slice.Endpoints, ready) {
				return true, nil
			}
		}
	}
	service.Kind = kube.Endpoints
	endpoints, err := cluster.GetAs[endpointsOfService](ctx, e.client, service)
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, subset := range endpoints.Subsets {
		if len(subset.Addresses) > 0 {
			return true, nil
		}
	}
	return false, nil
}

// endpointsOfService is the part of an Endpoints that shows what is ready.
type endpointsOfService struct {
	Subsets []struct {
		Addresses []corev1.EndpointAddress `json:"addresses"`
	} `json:"subsets"`
}
