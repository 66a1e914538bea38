package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// ErrNotServedYet means that a CRD exists, but discovery does not have its kind. That is so for a
// moment after the CRD is created, and after the API server starts.
var ErrNotServedYet = errors.New("is not served yet")

// definition is the part of a CRD that says whether it should be served.
type definition struct {
	Spec struct {
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Versions []definedVersion `json:"versions"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type definedVersion struct {
	Served bool `json:"served"`
}

func (d *definition) willBeServed() bool {
	return !meta.IsStatusConditionFalse(d.Status.Conditions, "NamesAccepted") &&
		slices.ContainsFunc(d.Spec.Versions, func(version definedVersion) bool { return version.Served })
}

// CheckServed returns ErrNotServedYet if one of the objects is such a CRD, or is of its kind. Without
// this, the objects of that kind would be taken for gone. It sends no request if all is served.
func (c *Client) CheckServed(ctx context.Context, refs sets.Set[plan.Ref]) error {
	types, undiscovered := c.Types(), c.UndiscoveredGroups()
	resources := sets.New[string]()
	for _, served := range types {
		resources.Insert(served.Resource)
	}
	groups, kinds := sets.New[string](), sets.New[plan.Kind]()
	for ref := range refs {
		if _, served := types[ref.Kind]; !served && plan.Custom(ref.Kind) {
			groups.Insert(ref.Kind.Group)
			kinds.Insert(ref.Kind)
		} else if ref.Kind == plan.CRD && !resources.Has(ref.Name) {
			groups.Insert(groupOf(ref.Name))
		}
	}
	if groups = groups.Difference(undiscovered); groups.Len() == 0 {
		return nil
	}
	all, err := c.List(ctx, plan.Scope{Kind: plan.CRD}, "", Metadata)
	if err != nil {
		return onlyOutage(err)
	}
	for _, crd := range all {
		group := groupOf(crd.Name)
		if !groups.Has(group) || resources.Has(crd.Name) || crd.Deleting() {
			continue
		}
		spec, err := c.definition(ctx, crd.Name)
		if err != nil {
			return onlyOutage(err)
		}
		if spec.willBeServed() && (refs.Has(crd.Ref) || kinds.Has(plan.Kind{Group: group, Kind: spec.Spec.Names.Kind})) {
			return fmt.Errorf("%s exists, but %w", crd.Ref, ErrNotServedYet)
		}
	}
	return nil
}

// onlyOutage lets a user who may not read CRDs go by discovery alone.
func onlyOutage(err error) error {
	if Unreachable(err) {
		return err
	}
	return nil
}

func groupOf(crdName string) string {
	_, group, _ := strings.Cut(crdName, ".")
	return group
}

func (c *Client) definition(ctx context.Context, name string) (*definition, error) {
	u, err := c.getWhole(ctx, plan.Ref{Kind: plan.CRD, Name: name})
	if err != nil {
		return nil, err
	}
	return decode[definition](u)
}

// defined reports whether a CRD or an aggregated API is behind the kind. Discovery lags behind both.
func (c *Client) defined(ctx context.Context, kind plan.Kind) (bool, error) {
	r, err := c.resource(kind)
	if err != nil {
		return false, err
	}
	version := r.version()
	crd, err := c.Get(ctx, plan.Ref{Kind: plan.CRD, Name: version.GroupResource().String()}, Metadata)
	if err != nil || crd != nil {
		return crd != nil && !crd.Deleting(), err
	}
	api, err := c.Get(ctx, plan.Ref{Kind: plan.APIService, Name: version.Version + "." + version.Group}, Whole)
	return api != nil && len(api.Backends) > 0, err
}
