package cluster

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// fewOwners is the number of owners of one kind up to which single reads are cheaper than a listing.
const fewOwners = 8

// Answer fetches what a plan asked about the cluster, and reports whether it tried anything new.
func (v *View) Answer(ctx context.Context, questions plan.Questions) bool {
	scopes := sets.New[plan.Scope]()
	for scope := range questions.Scopes {
		if !v.Complete(scope) && v.Failures[scope] == nil {
			scopes.Insert(scope)
		}
	}
	v.Look(ctx, scopes)

	var pods []plan.Scope
	for namespace := range questions.Mounts {
		if scope := (plan.Scope{Kind: plan.Pod, Namespace: namespace}); v.Failures[scope] == nil {
			pods = append(pods, scope)
		}
	}
	v.list(ctx, pods, func(plan.Kind) Depth { return Whole })
	for _, scope := range pods {
		if v.Failures[scope] == nil && ctx.Err() == nil {
			v.Mounts.Insert(scope.Namespace)
		}
	}

	owners := maps.Clone(questions.Owners)
	maps.DeleteFunc(owners, func(uid types.UID, _ plan.Ref) bool { return v.unanswered.Has(uid) })
	v.findOwners(ctx, owners)
	return scopes.Len()+len(pods)+len(owners) > 0
}

// findOwners settles whether each owner is gone. A listing that starts after the dependent was
// seen is as good as a read by name, and keeps the requests from growing with the litter.
func (v *View) findOwners(ctx context.Context, owners map[types.UID]plan.Ref) {
	groups := map[plan.Scope][]types.UID{}
	for uid, ref := range owners {
		scope := ref.Scope()
		if everywhere := (plan.Scope{Kind: ref.Kind}); v.Read.Has(everywhere) {
			scope = everywhere
		}
		groups[scope] = append(groups[scope], uid)
	}
	var single []types.UID
	var crowded []plan.Scope
	for scope, uids := range groups {
		if len(uids) > fewOwners {
			crowded = append(crowded, scope)
		} else {
			single = append(single, uids...)
		}
	}

	listings := Each(v.client, crowded, func(scope plan.Scope) listing {
		objects, err := v.client.List(ctx, scope, "", Metadata)
		return listing{objects, err}
	})
	for i, scope := range crowded {
		alive := sets.New[types.UID]()
		for _, o := range listings[i].objects {
			alive.Insert(o.UID)
		}
		for _, uid := range groups[scope] {
			v.found(uid, scope, alive.Has(uid), listings[i].err)
		}
	}

	refs := make([]plan.Ref, len(single))
	for i, uid := range single {
		refs[i] = owners[uid]
	}
	for i, found := range v.getEach(ctx, refs, func(plan.Kind) Depth { return Metadata }) {
		v.found(single[i], refs[i].Scope(), found.object != nil && found.object.UID == single[i], found.err)
	}
}

func (v *View) found(owner types.UID, scope plan.Scope, alive bool, err error) {
	switch {
	case err != nil:
		v.unanswered.Insert(owner)
		v.Lookups[scope] = err
	case alive:
		v.Alive.Insert(owner)
	default:
		v.Gone.Insert(owner)
	}
}
