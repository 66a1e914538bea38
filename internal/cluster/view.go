package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// View keeps a facts.World up to date with a cluster.
type View struct {
	*facts.World
	Failures map[kube.Scope]error // listings that failed at the last try
	Lookups  map[kube.Scope]error // owners that could not be looked up at the last try

	client   *Client
	outage   error // why a read that is under way could not reach the API server
	unserved unservedKinds
	checked  bool // unserved is up to date with Types
	whole    sets.Set[kube.Kind]
	named    sets.Set[kube.Ref]
	sought   sets.Set[kube.Ref] // the names that have been looked for in all namespaces
	// The search for marks is made once, so what it missed stays missed.
	marksUnread error
	marksFailed map[kube.Scope]error
	unanswered  sets.Set[kube.OwnerKey]
	unreadSpecs sets.Set[types.UID] // asked for, and not to be had
}

// NewView returns an empty view that reads the whole kinds beyond their metadata, and that falls
// back on the named objects where it may not list.
func NewView(client *Client, named sets.Set[kube.Ref], whole ...kube.Kind) *View {
	v := &View{
		World: facts.NewWorld(), Failures: map[kube.Scope]error{}, Lookups: map[kube.Scope]error{},
		client: client, whole: sets.New(whole...), named: named, unanswered: sets.New[kube.OwnerKey](), unreadSpecs: sets.New[types.UID](),
		sought: sets.New[kube.Ref](),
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
	v.Alive, v.unanswered, v.Lookups = sets.New[types.UID](), sets.New[kube.OwnerKey](), map[kube.Scope]error{}
	maps.Copy(v.Lookups, v.marksFailed)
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
func (v *View) Look(ctx context.Context, scopes sets.Set[kube.Scope]) error {
	var first, fallback []kube.Scope
	for scope := range scopes {
		switch {
		case v.Types[scope.Kind].ByName:
		case scope.Namespace != "" && scopes.Has(kube.Scope{Kind: scope.Kind}):
			fallback = append(fallback, scope)
		default:
			first = append(first, scope)
		}
	}
	v.list(ctx, first, v.depth)
	v.list(ctx, slices.DeleteFunc(fallback, func(scope kube.Scope) bool {
		if v.Read.Has(kube.Scope{Kind: scope.Kind}) {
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
func (v *View) noteOutage(kind kube.Kind, err error) bool {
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

func (v *View) depth(kind kube.Kind) Depth { return Depth(v.whole.Has(kind)) }

func listingsOf(scopes []kube.Scope, depth func(kube.Kind) Depth) []Listing {
	listings := make([]Listing, len(scopes))
	for i, scope := range scopes {
		listings[i] = Listing{Scope: scope, Depth: depth(scope.Kind)}
	}
	return listings
}

func (v *View) list(ctx context.Context, scopes []kube.Scope, depth func(kube.Kind) Depth) {
	if len(scopes) == 0 {
		return
	}
	listings := v.client.ListEach(ctx, listingsOf(scopes, depth))
	if ctx.Err() != nil {
		return
	}
	for i, scope := range scopes {
		if v.noteOutage(scope.Kind, listings[i].Err) {
			continue
		}
		if err := listings[i].Err; err != nil && !v.withdrawn(ctx, scope, err) {
			v.Failures[scope] = err
			v.Read.Delete(scope, kube.Scope{Kind: scope.Kind})
			if v.Failed.Delete(scope); !Forbidden(err) {
				v.Failed.Insert(scope)
			}
			continue
		}
		v.Failed.Delete(scope)
		v.Read.Insert(scope)
		delete(v.Failures, scope)
		v.putListing(scope, listings[i].Objects)
	}
}

// putListing records all that a scope holds.
func (v *View) putListing(scope kube.Scope, objects []*kube.Object) {
	seen := make(map[types.UID]bool, len(objects))
	for _, o := range objects {
		if kept := v.Put(o); kept != nil {
			seen[kept.UID] = true
		}
	}
	if v.Count(scope) == len(seen) {
		return
	}
	for _, o := range v.In(scope) {
		if !seen[o.UID] {
			v.Remove(o.UID)
		}
	}
}

// withdrawn reports whether the kind has no objects, because it is not served and nothing defines it. Other views
// share the client, so it may have discovered since this one did.
func (v *View) withdrawn(ctx context.Context, scope kube.Scope, err error) bool {
	kind := scope.Kind
	switch _, served := v.Types[kind]; {
	case v.unserved[kind] != nil, v.Undiscovered.Has(kind.Group), v.client.UndiscoveredGroups().Has(kind.Group):
		return false
	case errors.Is(err, ErrNotServed) && (!served || !kube.Custom(kind)):
		return true
	case !kube.Custom(kind), !apierrors.IsNotFound(err) && !errors.Is(err, ErrNotServed):
		return false
	}
	defined, err := v.client.defined(ctx, kind)
	return err == nil && !defined
}

// Get reads one object as a listing would. It changes nothing, so it may be called concurrently.
func (v *View) Get(ctx context.Context, ref kube.Ref) (*kube.Object, error) {
	return v.client.Get(ctx, ref, v.depth(ref.Kind))
}

// Put records an object that has been read, and returns it as the view now has it. It returns nil for one that it leaves out.
func (v *View) Put(o *kube.Object) *kube.Object {
	if o.UID == "" {
		if !v.named.Has(o.Ref) {
			return nil // an aggregated API computes it, and no release names it
		}
		o = new(*o)
		o.UID = kube.PlaceholderUID(o.Ref)
	}
	known := v.Object(o.UID)
	switch {
	case known != nil && known.Kind != o.Kind && v.prefers(known, o):
		return nil
	case known == nil && o.Kind == kube.Pod && o.Spec == nil:
		v.Mounts.Delete(o.Namespace)
	}
	o = withKnownSpec(o, known)
	v.World.Put(o)
	return o
}

// prefers chooses between two kinds that serve one object, as OpenShift's Project and Namespace do.
func (v *View) prefers(known, other *kube.Object) bool {
	if v.named.Has(known.Ref) != v.named.Has(other.Ref) {
		return v.named.Has(known.Ref)
	}
	return !kube.Custom(known.Kind) || kube.Custom(other.Kind)
}

// Replace records what a read by name has found: this object, or with nil none. It returns what Put does.
func (v *View) Replace(ref kube.Ref, found *kube.Object) *kube.Object {
	if found != nil {
		found = v.Put(found)
	}
	for _, o := range slices.Clone(v.Named(ref)) {
		if o != found {
			v.Remove(o.UID)
		}
	}
	return found
}

// getNamed reads the named objects one by one where there is no listing: the kind has none, or the
// user's role grants objects by name, which never allows a list.
func (v *View) getNamed(ctx context.Context, scopes sets.Set[kube.Scope]) {
	var refs []kube.Ref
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
	object *kube.Object
	err    error
}

func (v *View) getEach(ctx context.Context, refs []kube.Ref, depth func(kube.Kind) Depth) []lookup {
	return Each(v.client, refs, func(ref kube.Ref) lookup {
		object, err := v.client.Get(ctx, ref, depth(ref.Kind))
		return lookup{object, err}
	})
}
