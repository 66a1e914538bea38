package cluster

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ErrNotServedYet means that a CRD exists, but discovery does not have its kind. That is so for a
// moment after the CRD is created, and after the API server starts.
var ErrNotServedYet = errors.New("is not served yet")

// NoVersionServedError means that a CRD has all of its versions turned off. Its objects are still stored.
type NoVersionServedError struct {
	CRD kube.Ref
	// StorageVersion is the position of the stored version in spec.versions.
	StorageVersion int
}

func (e *NoVersionServedError) Error() string { return e.CRD.String() + " serves no version" }

// errUndiscovered is for a kind whose group has a gap of its own, which says why.
var errUndiscovered = errors.New("its API does not answer")

// unservedKinds are the kinds that discovery does not list although objects of them may exist, each with the cause.
type unservedKinds map[kube.Kind]error

// LearnKinds reads the CRDs of those objects whose kinds are not served, so that KnownTypes has them.
// It returns an error only if the API server could not be reached.
func (c *Client) LearnKinds(ctx context.Context, refs sets.Set[kube.Ref]) error {
	if _, err := c.findUnserved(ctx, c.Types(), refs); !errors.Is(err, ErrNotServedYet) {
		return err
	}
	return nil
}

// findUnserved looks for the CRD or APIService behind each of the objects whose kind is not among the types. Only a
// kind that is known to have neither is left out of the result. It sends no request if all is served.
//
// It returns ErrNotServedYet if one of the objects is of a kind that is about to be served, or is that kind's CRD.
func (c *Client) findUnserved(ctx context.Context, types map[kube.Kind]kube.Type, refs sets.Set[kube.Ref]) (unservedKinds, error) {
	s := unservedSearch{
		client: c, refs: refs, found: unservedKinds{},
		sought: sets.New[kube.Kind](), groups: sets.New[string](), servedResources: sets.New[string](), servedGroups: sets.New[string](),
	}
	for kind, served := range types {
		s.servedResources.Insert(served.Resource)
		s.servedGroups.Insert(kind.Group)
	}
	undiscovered := c.UndiscoveredGroups()
	for ref := range refs {
		switch _, served := types[ref.Kind]; {
		case !served && undiscovered.Has(ref.Kind.Group):
			s.found[ref.Kind] = errUndiscovered
		case !served && kube.Custom(ref.Kind):
			s.sought.Insert(ref.Kind)
			s.groups.Insert(ref.Kind.Group)
		case ref.Kind == kube.CRD && !s.servedResources.Has(ref.Name) && !undiscovered.Has(groupOf(ref.Name)):
			s.groups.Insert(groupOf(ref.Name))
		}
	}
	err := s.amongCRDs(ctx)
	if err == nil {
		err = s.amongAPIServices(ctx)
	}
	if err == nil || errors.Is(err, ErrNotServedYet) || Unreachable(err) || ctx.Err() != nil {
		return s.found, err
	}
	for kind := range s.sought {
		s.found[kind] = fmt.Errorf("it is not served, and its CRD or APIService could not be looked for: %w", err)
	}
	return s.found, nil
}

// unservedSearch moves kinds from sought to found.
type unservedSearch struct {
	client *Client
	refs   sets.Set[kube.Ref]
	sought sets.Set[kube.Kind]
	groups sets.Set[string] // those whose CRDs are worth reading
	found  unservedKinds

	servedResources, servedGroups sets.Set[string]
}

func (s *unservedSearch) note(kind kube.Kind, cause error) {
	if s.sought.Has(kind) {
		s.sought.Delete(kind)
		s.found[kind] = cause
	}
}

func (s *unservedSearch) amongCRDs(ctx context.Context) (notYet error) {
	if s.groups.Len() == 0 {
		return nil
	}
	crds, err := s.client.List(ctx, Listing{Scope: kube.Scope{Kind: kube.CRD}})
	if err != nil {
		return err
	}
	for _, crd := range crds {
		if !s.groups.Has(groupOf(crd.Name)) || s.servedResources.Has(crd.Name) {
			continue
		}
		defined, err := s.client.definition(ctx, crd.Name)
		if err != nil {
			return err
		}
		if defined == nil || !defined.accepted() {
			continue
		}
		s.client.learn(defined.kind(), defined.resource())
		switch {
		case !defined.servesAVersion():
			s.note(defined.kind(), &NoVersionServedError{CRD: crd.Ref, StorageVersion: defined.storageVersion()})
		case crd.Deleting(): // it is served until its last object has gone
		case s.refs.Has(crd.Ref) || s.sought.Has(defined.kind()):
			notYet = fmt.Errorf("%s exists, but %w", crd.Ref, ErrNotServedYet)
			s.note(defined.kind(), notYet)
		}
	}
	return notYet
}

// amongAPIServices believes an aggregated API that is available and serves other kinds: it has dropped this one.
func (s *unservedSearch) amongAPIServices(ctx context.Context) error {
	if s.sought.Len() == 0 {
		return nil
	}
	apis, err := ListAs[APIService](ctx, s.client, kube.Scope{Kind: kube.APIService})
	for _, api := range apis {
		group := groupOf(api.Name)
		if api.Spec.Service == nil || (s.servedGroups.Has(group) && meta.IsStatusConditionTrue(api.Status.Conditions, "Available")) {
			continue
		}
		for kind := range s.sought {
			if kind.Group == group {
				s.note(kind, fmt.Errorf("APIService/%s exists, but does not serve it", api.Name))
			}
		}
	}
	return err
}

// checkServed brings Unserved up to date, for the kinds of the named objects and of those that have been seen.
// It takes the objects of a kind for gone only if nothing defines that kind any more.
func (v *View) checkServed(ctx context.Context) error {
	types, undiscovered := v.client.Types(), v.client.UndiscoveredGroups()
	refs := v.named.Clone()
	for o := range v.Objects() {
		if _, served := types[o.Kind]; !served {
			refs.Insert(o.Ref)
		}
	}
	unserved, err := v.client.findUnserved(ctx, types, refs)
	if err != nil && !errors.Is(err, ErrNotServedYet) {
		return err
	}
	v.Types, v.Undiscovered, v.unserved, v.checked = types, undiscovered, unserved, err == nil
	known := v.client.KnownTypes()
	clear(v.Unserved)
	for kind := range unserved {
		v.Unserved[kind] = known[kind]
	}
	for _, scopes := range []sets.Set[kube.Scope]{v.Read, v.ByName} {
		for scope := range scopes {
			if _, served := types[scope.Kind]; !served {
				scopes.Delete(scope)
			}
		}
	}
	for o := range v.Objects() {
		if _, served := types[o.Kind]; !served && unserved[o.Kind] == nil {
			v.Remove(o.UID)
		}
	}
	return err
}

// WhyUnread returns why a listing is not Complete, or nil if it has not been tried.
func (v *View) WhyUnread(scope kube.Scope) error {
	if cause := v.unserved[scope.Kind]; cause != nil {
		return cause
	}
	if cause := v.Failures[scope]; cause != nil {
		return cause
	}
	return v.Failures[kube.Scope{Kind: scope.Kind}]
}
