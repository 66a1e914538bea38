package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// fewOwners is the number of owners of one kind up to which single reads are cheaper than a listing.
const fewOwners = 8

// Answer fetches what a plan asked about the cluster, and reports whether it tried anything new.
// Like Look, it returns an error only if the API server could not be reached.
func (v *View) Answer(ctx context.Context, questions facts.Questions) (bool, error) {
	scopes := sets.New[kube.Scope]()
	for scope := range questions.Scopes {
		if !v.Complete(scope) && v.Failures[scope] == nil {
			scopes.Insert(scope)
		}
	}
	if err := v.Look(ctx, scopes); err != nil {
		return false, err
	}

	var pods []kube.Scope
	for namespace := range questions.Mounts {
		if scope := (kube.Scope{Kind: kube.Pod, Namespace: namespace}); v.Failures[scope] == nil {
			pods = append(pods, scope)
		}
	}
	v.list(ctx, pods, func(kube.Kind) Depth { return Whole })
	for _, scope := range pods {
		if v.Failures[scope] == nil && ctx.Err() == nil && v.outage == nil {
			v.Mounts.Insert(scope.Namespace)
		}
	}

	owners := questions.Owners.Difference(v.unanswered)
	v.findOwners(ctx, owners)
	readSpecs := v.readSpecs(ctx, questions.Specs)
	names := questions.Names.Difference(v.sought)
	v.findNamesakes(ctx, names)
	return scopes.Len()+len(pods)+len(owners)+len(names) > 0 || readSpecs, v.takeOutage()
}

// findOwners settles whether each owner is gone. A listing that starts after the dependent was
// seen is as good as a read by name, and keeps the requests from growing with the litter.
func (v *View) findOwners(ctx context.Context, owners sets.Set[kube.OwnerKey]) {
	groups := map[kube.Scope][]kube.OwnerKey{}
	for owner := range owners {
		scope := owner.Scope()
		if everywhere := (kube.Scope{Kind: owner.Kind}); v.Read.Has(everywhere) {
			scope = everywhere
		}
		groups[scope] = append(groups[scope], owner)
	}
	var single []kube.OwnerKey
	var crowded []kube.Scope
	for scope, group := range groups {
		if len(group) > fewOwners {
			crowded = append(crowded, scope)
		} else {
			single = append(single, group...)
		}
	}

	listings := v.client.ListEach(ctx, listingsOf(crowded, func(kube.Kind) Depth { return Metadata }))
	for i, scope := range crowded {
		alive := sets.New[types.UID]()
		for _, o := range listings[i].Objects {
			alive.Insert(o.UID)
		}
		for _, owner := range groups[scope] {
			v.found(owner, scope, alive.Has(owner.UID), listings[i].Err)
		}
	}

	refs := make([]kube.Ref, len(single))
	for i, owner := range single {
		refs[i] = owner.Ref
	}
	for i, found := range v.getEach(ctx, refs, func(kube.Kind) Depth { return Metadata }) {
		v.found(single[i], refs[i].Scope(), found.object != nil && found.object.UID == single[i].UID, found.err)
	}
}

func (v *View) found(owner kube.OwnerKey, scope kube.Scope, alive bool, err error) {
	switch {
	case v.noteOutage(scope.Kind, err):
	case err != nil:
		v.unanswered.Insert(owner)
		v.Lookups[scope] = err
	case alive:
		v.Alive.Insert(owner.UID)
	default:
		v.Missing.Insert(owner)
	}
}

// findNamesakes adds what has these names in any namespace. They are only for the report, so a failure is no gap.
func (v *View) findNamesakes(ctx context.Context, names sets.Set[kube.Ref]) {
	var listings []Listing
	for ref := range names {
		v.sought.Insert(ref)
		listings = append(listings, Listing{Scope: kube.Scope{Kind: ref.Kind}, Name: ref.Name, Depth: v.depth(ref.Kind)})
	}
	for _, found := range v.client.ListEach(ctx, listings) {
		for _, o := range found.Objects {
			v.Put(o)
		}
	}
}
