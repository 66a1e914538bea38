package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// View keeps a plan.World up to date with a cluster.
type View struct {
	*plan.World
	Failures map[plan.Scope]error // listings that failed at the last try
	Lookups  map[plan.Scope]error // owners that could not be looked up at the last try
	ByName   sets.Set[plan.Scope] // failed listings whose named objects were all read one by one

	client     *Client
	whole      sets.Set[plan.Kind]
	named      sets.Set[plan.Ref]
	unanswered sets.Set[plan.Sought]
}

// NewView returns an empty view that reads the whole kinds beyond their metadata, and that falls
// back on the named objects where it may not list.
func NewView(client *Client, named sets.Set[plan.Ref], whole ...plan.Kind) *View {
	v := &View{
		World: plan.NewWorld(), Failures: map[plan.Scope]error{}, Lookups: map[plan.Scope]error{}, ByName: sets.New[plan.Scope](),
		client: client, whole: sets.New(whole...), named: named, unanswered: sets.New[plan.Sought](),
	}
	v.Types, v.Undiscovered = client.Types(), client.UndiscoveredGroups()
	v.Began, v.Now = client.Now(), client.Now()
	return v
}

// Refresh discovers again what is served, and forgets what lookups found.
func (v *View) Refresh(ctx context.Context) error {
	if err := v.client.Discover(ctx); err != nil {
		return fmt.Errorf("asking which types are served: %w", err)
	}
	v.Types, v.Undiscovered = v.client.Types(), v.client.UndiscoveredGroups()
	v.Alive, v.unanswered, v.Lookups = sets.New[types.UID](), sets.New[plan.Sought](), map[plan.Scope]error{}
	return nil
}

// Everything returns the listings of every kind in these namespaces ("" is all), and at cluster scope if asked.
func (v *View) Everything(namespaces sets.Set[string], clusterScope bool) sets.Set[plan.Scope] {
	scopes := sets.New[plan.Scope]()
	for kind, served := range v.Types {
		if served.Namespaced {
			for namespace := range namespaces {
				scopes.Insert(plan.Scope{Kind: kind, Namespace: namespace})
			}
		} else if clusterScope {
			scopes.Insert(plan.Scope{Kind: kind})
		}
	}
	return scopes
}

// Look lists the scopes again. A kind that is asked for in all namespaces is listed in single ones
// only if that fails. Whatever fails is noted in Failures and keeps what was last seen of it.
func (v *View) Look(ctx context.Context, scopes sets.Set[plan.Scope]) {
	var first, fallback []plan.Scope
	for scope := range scopes {
		if scope.Namespace != "" && scopes.Has(plan.Scope{Kind: scope.Kind}) {
			fallback = append(fallback, scope)
		} else {
			first = append(first, scope)
		}
	}
	v.list(ctx, first, v.depth)
	v.list(ctx, slices.DeleteFunc(fallback, func(scope plan.Scope) bool {
		if v.Read.Has(plan.Scope{Kind: scope.Kind}) {
			delete(v.Failures, scope)
			return true
		}
		return false
	}), v.depth)
	v.getNamed(ctx, scopes)
	v.Now = v.client.Now()
}

func (v *View) depth(kind plan.Kind) Depth { return Depth(v.whole.Has(kind)) }

type listing struct {
	objects []*plan.Object
	err     error
}

func (v *View) list(ctx context.Context, scopes []plan.Scope, depth func(plan.Kind) Depth) {
	if len(scopes) == 0 {
		return
	}
	listings := Each(v.client, scopes, func(scope plan.Scope) listing {
		objects, err := v.client.List(ctx, scope, "", depth(scope.Kind))
		return listing{objects, err}
	})
	if ctx.Err() != nil {
		return
	}
	read, seen := sets.New[plan.Scope](), sets.New[types.UID]()
	for i, scope := range scopes {
		if err := listings[i].err; err != nil && !v.withdrawn(ctx, scope, err) {
			v.Failures[scope] = err
			v.Read.Delete(scope, plan.Scope{Kind: scope.Kind})
			continue
		}
		read.Insert(scope)
		v.Read.Insert(scope)
		delete(v.Failures, scope)
		for _, o := range listings[i].objects {
			seen.Insert(o.UID)
			v.put(o, depth(o.Kind))
		}
	}
	for uid, o := range v.Objects {
		if !seen.Has(uid) && (read.Has(o.Scope()) || read.Has(plan.Scope{Kind: o.Kind})) {
			v.Remove(uid)
		}
	}
}

// withdrawn reports whether the kind has no objects because it is not served, or no longer: it
// answered before and now is not found, or its CRD has gone since discovery.
func (v *View) withdrawn(ctx context.Context, scope plan.Scope, err error) bool {
	if v.Undiscovered.Has(scope.Kind.Group) {
		return false
	}
	return errors.Is(err, ErrNotServed) ||
		(apierrors.IsNotFound(err) && plan.Custom(scope.Kind) && (v.Complete(scope) || v.client.undefined(ctx, scope.Kind)))
}

// Put records an object that was read by name, at the depth that Get reads it at.
func (v *View) Put(o *plan.Object) { v.put(o, v.depth(o.Kind)) }

// Get reads one object as a listing would. It changes nothing, so it may be called concurrently.
func (v *View) Get(ctx context.Context, ref plan.Ref) (*plan.Object, error) {
	return v.client.Get(ctx, ref, v.depth(ref.Kind))
}

func (v *View) put(o *plan.Object, depth Depth) {
	known := v.Objects[o.UID]
	switch {
	case o.UID == "":
		return // an aggregated API's stand-in, which no precondition could pin down
	case known != nil && known.Kind != o.Kind && v.prefers(known, o):
		return
	case o.Kind == plan.Pod && depth == Metadata && known != nil:
		o.Mounts = known.Mounts // a pod's volumes never change
	case o.Kind == plan.Pod && depth == Metadata:
		v.Mounts.Delete(o.Namespace)
	}
	v.Objects[o.UID] = o
	v.Gone.Delete(o.UID)
}

// prefers chooses between two kinds that serve one object, as OpenShift's Project and Namespace do.
func (v *View) prefers(known, other *plan.Object) bool {
	if v.named.Has(known.Ref) != v.named.Has(other.Ref) {
		return v.named.Has(known.Ref)
	}
	return !plan.Custom(known.Kind) || plan.Custom(other.Kind)
}

// getNamed serves a user whose role grants objects by name, which never allows a list.
func (v *View) getNamed(ctx context.Context, scopes sets.Set[plan.Scope]) {
	var refs []plan.Ref
	for ref := range v.named {
		if scopes.Has(ref.Scope()) && Forbidden(v.Failures[ref.Scope()]) {
			refs = append(refs, ref)
			v.ByName.Insert(ref.Scope())
		}
	}
	for i, found := range v.getEach(ctx, refs, v.depth) {
		if found.err != nil {
			v.ByName.Delete(refs[i].Scope())
			continue
		}
		for uid, o := range v.Objects {
			if o.Ref == refs[i] && (found.object == nil || found.object.UID != uid) {
				v.Remove(uid)
			}
		}
		if found.object != nil {
			v.Put(found.object)
		}
	}
}

type lookup struct {
	object *plan.Object
	err    error
}

func (v *View) getEach(ctx context.Context, refs []plan.Ref, depth func(plan.Kind) Depth) []lookup {
	return Each(v.client, refs, func(ref plan.Ref) lookup {
		object, err := v.client.Get(ctx, ref, depth(ref.Kind))
		return lookup{object, err}
	})
}
