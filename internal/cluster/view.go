package cluster

import (
	"cmp"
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

	client      *Client
	outage      error // why a read that is under way could not reach the API server
	unserved    unservedKinds
	checked     bool // unserved is up to date with Types
	whole       sets.Set[plan.Kind]
	named       sets.Set[plan.Ref]
	unanswered  sets.Set[plan.OwnerKey]
	unreadSpecs sets.Set[types.UID] // asked for, and not to be had
}

// NewView returns an empty view that reads the whole kinds beyond their metadata, and that falls
// back on the named objects where it may not list.
func NewView(client *Client, named sets.Set[plan.Ref], whole ...plan.Kind) *View {
	v := &View{
		World: plan.NewWorld(), Failures: map[plan.Scope]error{}, Lookups: map[plan.Scope]error{},
		client: client, whole: sets.New(whole...), named: named, unanswered: sets.New[plan.OwnerKey](), unreadSpecs: sets.New[types.UID](),
	}
	v.Types, v.Undiscovered = client.Types(), client.UndiscoveredGroups()
	v.Began, v.Now = client.Now(), client.Now()
	return v
}

// Refresh discovers again what is served, and forgets what lookups found. It returns ErrNotServedYet
// if a kind of the named objects is missing although its CRD exists.
func (v *View) Refresh(ctx context.Context) error {
	if err := v.client.Discover(ctx); err != nil {
		return fmt.Errorf("asking which types are served: %w", err)
	}
	v.Alive, v.unanswered, v.Lookups = sets.New[types.UID](), sets.New[plan.OwnerKey](), map[plan.Scope]error{}
	clear(v.unreadSpecs)
	return v.checkServed(ctx)
}

// CheckServed finds out, once, which kinds of the named objects are not served although they are defined. Until then
// they count as gone. It returns ErrNotServedYet as Refresh does.
func (v *View) CheckServed(ctx context.Context) error {
	if v.checked {
		return nil
	}
	return v.checkServed(ctx)
}

// Look lists the scopes again. A kind that is asked for in all namespaces is listed in single ones
// only if that fails. A listing that fails is noted in Failures, and keeps what was last seen of it.
// Look returns an error only if the API server could not be reached.
func (v *View) Look(ctx context.Context, scopes sets.Set[plan.Scope]) error {
	var first, fallback []plan.Scope
	for scope := range scopes {
		switch {
		case v.Types[scope.Kind].ByName:
		case scope.Namespace != "" && scopes.Has(plan.Scope{Kind: scope.Kind}):
			fallback = append(fallback, scope)
		default:
			first = append(first, scope)
		}
	}
	v.list(ctx, first, v.depth)
	v.list(ctx, slices.DeleteFunc(fallback, func(scope plan.Scope) bool {
		if v.Read.Has(plan.Scope{Kind: scope.Kind}) {
			delete(v.Failures, scope)
			v.Failed.Delete(scope)
			return true
		}
		return false
	}), v.depth)
	v.getNamed(ctx, scopes)
	v.Now = v.client.Now()
	return v.takeOutage()
}

// noteOutage reports whether the error is the whole API server's. That says nothing of any one listing.
func (v *View) noteOutage(kind plan.Kind, err error) bool {
	if Outage(kind, err) {
		v.outage = err
		return true
	}
	return false
}

func (v *View) takeOutage() (err error) {
	err, v.outage = v.outage, nil
	return err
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
		if v.noteOutage(scope.Kind, listings[i].err) {
			continue
		}
		if err := listings[i].err; err != nil && !v.withdrawn(ctx, scope, err) {
			v.Failures[scope] = err
			v.Read.Delete(scope, plan.Scope{Kind: scope.Kind})
			if v.Failed.Delete(scope); !Forbidden(err) {
				v.Failed.Insert(scope)
			}
			continue
		}
		v.Failed.Delete(scope)
		read.Insert(scope)
		v.Read.Insert(scope)
		delete(v.Failures, scope)
		for _, o := range listings[i].objects {
			v.Put(o)
			seen.Insert(o.UID)
		}
	}
	for uid, o := range v.Objects {
		if !seen.Has(uid) && (read.Has(o.Scope()) || read.Has(plan.Scope{Kind: o.Kind})) {
			v.Remove(uid)
		}
	}
}

// withdrawn reports whether the kind has no objects, because it is not served and nothing defines it. Other views
// share the client, so it may have discovered since this one did.
func (v *View) withdrawn(ctx context.Context, scope plan.Scope, err error) bool {
	kind := scope.Kind
	switch _, served := v.Types[kind]; {
	case v.unserved[kind] != nil, v.Undiscovered.Has(kind.Group), v.client.UndiscoveredGroups().Has(kind.Group):
		return false
	case errors.Is(err, ErrNotServed) && (!served || !plan.Custom(kind)):
		return true
	case !plan.Custom(kind), !apierrors.IsNotFound(err) && !errors.Is(err, ErrNotServed):
		return false
	}
	defined, err := v.client.defined(ctx, kind)
	return err == nil && !defined
}

// Get reads one object as a listing would. It changes nothing, so it may be called concurrently.
func (v *View) Get(ctx context.Context, ref plan.Ref) (*plan.Object, error) {
	return v.client.Get(ctx, ref, v.depth(ref.Kind))
}

// Put records an object that has been read.
func (v *View) Put(o *plan.Object) {
	if o.UID == "" && v.named.Has(o.Ref) {
		o.UID = plan.PlaceholderUID(o.Ref)
	}
	known := v.Objects[o.UID]
	switch {
	case o.UID == "":
		return // an aggregated API computes it, and no release names it
	case known != nil && known.Kind != o.Kind && v.prefers(known, o):
		return
	case o.Spec != nil: // read in full
	case o.Kind == plan.Pod && known != nil:
		o.Mounts = known.Mounts // a pod's volumes never change
	case o.Kind == plan.Pod:
		v.Mounts.Delete(o.Namespace)
	}
	keepSpec(o, known)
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

// Replace records what a read by name has found: this object, or with nil none.
func (v *View) Replace(ref plan.Ref, found *plan.Object) {
	if found != nil {
		v.Put(found)
	}
	for uid, o := range v.Objects {
		if o.Ref == ref && (found == nil || found.UID != uid) {
			v.Remove(uid)
		}
	}
}

// getNamed reads the named objects one by one where there is no listing: the kind has none, or the
// user's role grants objects by name, which never allows a list.
func (v *View) getNamed(ctx context.Context, scopes sets.Set[plan.Scope]) {
	var refs []plan.Ref
	for ref := range v.named {
		scope := ref.Scope()
		if byName := v.Types[ref.Kind].ByName; scopes.Has(scope) && (byName || Forbidden(v.Failures[scope])) {
			refs = append(refs, ref)
			if v.ByName.Insert(scope); byName {
				delete(v.Failures, scope)
			}
		}
	}
	for i, found := range v.getEach(ctx, refs, v.depth) {
		switch scope := refs[i].Scope(); {
		case found.err == nil:
			v.Replace(refs[i], found.object)
		case !v.noteOutage(scope.Kind, found.err):
			v.ByName.Delete(scope)
			v.Failures[scope] = cmp.Or(v.Failures[scope], found.err)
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
