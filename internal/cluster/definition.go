package cluster

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// definition is the part of a CRD that says what it defines, and whether that should be served.
type definition struct {
	Spec struct {
		Group string `json:"group"`
		Scope string `json:"scope"`
		Names struct {
			Kind   string `json:"kind"`
			Plural string `json:"plural"`
		} `json:"names"`
		Versions []definedVersion `json:"versions"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type definedVersion struct {
	Name    string `json:"name"`
	Served  bool   `json:"served"`
	Storage bool   `json:"storage"`
}

func (d *definition) kind() kube.Kind { return kube.Kind{Group: d.Spec.Group, Kind: d.Spec.Names.Kind} }

// accepted is false of a CRD whose names another has taken. It has never stored an object.
func (d *definition) accepted() bool {
	return !meta.IsStatusConditionFalse(d.Status.Conditions, "NamesAccepted") || meta.IsStatusConditionTrue(d.Status.Conditions, "Established")
}

func (d *definition) servesAVersion() bool {
	return slices.ContainsFunc(d.Spec.Versions, func(version definedVersion) bool { return version.Served })
}

// storageVersion returns the position of the version that is stored. Every CRD has exactly one.
func (d *definition) storageVersion() int {
	return max(slices.IndexFunc(d.Spec.Versions, func(version definedVersion) bool { return version.Storage }), 0)
}

func (d *definition) resource() *resource {
	version := schema.GroupVersionResource{Group: d.Spec.Group, Resource: d.Spec.Names.Plural}
	if len(d.Spec.Versions) > 0 {
		version.Version = d.Spec.Versions[d.storageVersion()].Name
	}
	return &resource{namespaced: d.Spec.Scope != "Cluster", versions: []schema.GroupVersionResource{version}}
}

// groupOf takes the name of a CRD or an APIService.
func groupOf(name string) string {
	_, group, _ := strings.Cut(name, ".")
	return group
}

// definition returns nil if there is no such CRD.
func (c *Client) definition(ctx context.Context, name string) (*definition, error) {
	u, err := c.getWhole(ctx, kube.Ref{Kind: kube.CRD, Name: name})
	if Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decode[definition](u)
}

// defined reports whether a CRD or an aggregated API is behind a kind that has been served. Discovery lags behind both.
func (c *Client) defined(ctx context.Context, kind kube.Kind) (bool, error) {
	c.mu.RLock()
	r := c.known[kind]
	c.mu.RUnlock()
	if r == nil {
		return false, nil
	}
	version := r.version()
	crd, err := c.Get(ctx, kube.Ref{Kind: kube.CRD, Name: version.GroupResource().String()}, Metadata)
	if err != nil || crd != nil {
		return crd != nil, err
	}
	api, err := c.Get(ctx, kube.Ref{Kind: kube.APIService, Name: version.Version + "." + version.Group}, Whole)
	return api != nil && len(api.Backends) > 0, err
}
