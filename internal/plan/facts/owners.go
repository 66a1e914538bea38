package facts

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Dependents returns the objects that have this owner.
func (c *Cluster) Dependents(uid types.UID) []*kube.Object { return c.world.dependents[uid] }

// OwnerExists reports whether the owner has been listed, or looked up and found.
func (c *Cluster) OwnerExists(owner kube.Owner) bool {
	return c.ByUID(owner.UID) != nil || c.world.Alive.Has(owner.UID)
}

// ImpliedOwner returns the live object that a controller deletes this one with, though no owner
// reference says so: the Service of an Endpoints, or the ServiceAccount of a token.
func (c *Cluster) ImpliedOwner(o *kube.Object) *kube.Object {
	switch {
	case len(o.Owners) > 0:
		return nil
	case o.Kind == kube.Endpoints:
		return c.ByName(kube.ServiceOf(o))
	case o.Kind == kube.Secret:
		return c.ByUID(types.UID(o.Annotations[kube.ServiceAccountUID]))
	}
	return nil
}

// LiveOwners returns the owners that have been seen, or the implied one.
func (c *Cluster) LiveOwners(o *kube.Object) []*kube.Object {
	if implied := c.ImpliedOwner(o); implied != nil {
		return []*kube.Object{implied}
	}
	var live []*kube.Object
	for _, owner := range o.Owners {
		if found := c.ByUID(owner.UID); found != nil {
			live = append(live, found)
		}
	}
	return live
}

// Ancestors returns the object, its live owners, and so on up.
func (c *Cluster) Ancestors(o *kube.Object) sets.Set[types.UID] {
	found := sets.New(o.UID)
	for queue := c.LiveOwners(o); len(queue) > 0; queue = queue[1:] {
		if owner := queue[0]; !found.Has(owner.UID) {
			found.Insert(owner.UID)
			queue = append(queue, c.LiveOwners(owner)...)
		}
	}
	return found
}

// Walk visits what the roots own, and so on down, for as long as visit agrees. It visits an object once.
func (c *Cluster) Walk(roots []*kube.Object, visit func(dependent *kube.Object) bool) {
	seen := sets.New[types.UID]()
	for queue := roots; len(queue) > 0; queue = queue[1:] {
		for _, dependent := range c.Dependents(queue[0].UID) {
			if !seen.Has(dependent.UID) {
				seen.Insert(dependent.UID)
				if visit(dependent) {
					queue = append(queue, dependent)
				}
			}
		}
	}
}

// Owns reports whether a chain of owner references leads from the object with that UID up to owner.
func (c *Cluster) Owns(owner *kube.Object, uid types.UID) bool {
	found := false
	c.Walk([]*kube.Object{owner}, func(dependent *kube.Object) bool {
		found = found || dependent.UID == uid
		return !found
	})
	return found
}

// Locate returns where the collector would look for an owner. It has no answer for a kind that is
// not served, or for a namespaced owner of a cluster-scoped object.
func (c *Cluster) Locate(dependent *kube.Object, owner kube.Owner) (kube.Ref, bool) {
	ownerType, served := c.world.Types[owner.Kind]
	ref := kube.Ref{Kind: owner.Kind, Name: owner.Name}
	if ownerType.Namespaced {
		ref.Namespace = dependent.Namespace
	}
	return ref, served && (!ownerType.Namespaced || dependent.Namespace != "")
}

// ClaimsWithinReachOf returns the claims with an owner that are where the object could own them, and whether those are all.
// A cluster-scoped object can own one in any namespace.
func (c *Cluster) ClaimsWithinReachOf(o *kube.Object) (owned []*kube.Object, listed bool) {
	scope := kube.Scope{Kind: kube.Claim, Namespace: o.Namespace}
	c.Ask(scope)
	owned, found := c.ownedClaims[scope]
	if !found {
		owned = slices.DeleteFunc(slices.Clone(c.In(scope)), func(claim *kube.Object) bool { return len(claim.Owners) == 0 })
		c.ownedClaims[scope] = owned
	}
	return owned, c.Listed(scope)
}

// UnreadOwnerKinds returns the kinds that could not be listed at which the object's chains of owners break off. Such a
// chain may lead up to any object.
func (c *Cluster) UnreadOwnerKinds(o *kube.Object) (kinds []kube.Kind) {
	for uid := range c.Ancestors(o) {
		below := c.ByUID(uid)
		for _, owner := range below.Owners {
			if ref, served := c.Locate(below, owner); served && c.ByUID(owner.UID) == nil && !c.world.Gone.Has(owner.UID) {
				if c.Ask(ref.Scope()); !c.Listed(ref.Scope()) {
					kinds = append(kinds, owner.Kind)
				}
			}
		}
	}
	return kinds
}

// OwnerGone reports whether the owner is confirmed gone. Absence from a listing is not enough,
// because the owner may be younger than the listing.
func (f *Facts) OwnerGone(o *kube.Object, owner kube.Owner) bool {
	if f.Cluster.OwnerExists(owner) {
		return false
	}
	if f.Cluster.SeenToGo(owner.UID) {
		return true
	}
	if ref, found := f.Cluster.Locate(o, owner); found {
		key := kube.OwnerKey{Ref: ref, UID: owner.UID}
		if !f.Cluster.world.Missing.Has(key) {
			f.Cluster.questions.Owners.Insert(key)
		}
		return f.Cluster.world.Missing.Has(key)
	}
	// Nobody can look this owner up, because its CRD has gone or its dependent is cluster-scoped. If it
	// is traced, it was the release's, so it would be in the listing of the release's namespace.
	return f.Run.Traced(owner.UID) && f.Cluster.Complete(f.Release.Namespace, owner.Kind)
}

// OwnerIgnored reports whether a live owner no longer keeps its dependents. With no record to go by, that is one which
// has been in foreground deletion for --min-age. The owner may be nil.
func (f *Facts) OwnerIgnored(owner *kube.Object) bool {
	return owner != nil && f.Release.Evidence != Record && owner.Foreground() && f.OldEnough(owner)
}

// OldEnough reports whether the object was created, completed and deleted at least --min-age ago.
func (f *Facts) OldEnough(o *kube.Object) bool { return f.Run.MinAge == 0 || f.UntilOldEnough(o) <= 0 }

// UntilOldEnough returns how long after the start of the run that will be so.
func (f *Facts) UntilOldEnough(o *kube.Object) time.Duration {
	return slices.MaxFunc([]time.Time{o.Created, o.Succeeded, o.DeletionBegan()}, time.Time.Compare).Add(f.Run.MinAge).Sub(f.Run.Began)
}

// TakenWith returns what the collector would delete after the object, at any depth, if nothing else owned it.
func (f *Facts) TakenWith(o *kube.Object) []*kube.Object {
	if len(f.Cluster.Dependents(o.UID)) == 0 || f.Shields(o) {
		return nil
	}
	var dependents []*kube.Object
	f.Cluster.Walk([]*kube.Object{o}, func(dependent *kube.Object) bool {
		dependents = append(dependents, dependent)
		return !f.Shields(dependent)
	})
	kube.SortByRef(dependents)
	return dependents
}

// Shields is false if the collector will delete the object in the foreground, because that replaces the orphan
// finalizer. It does so when one of the object's owners is deleted in the foreground, at any depth.
func (f *Facts) Shields(o *kube.Object) bool {
	if !o.OrphansDependents() || o.Deleting() {
		return o.OrphansDependents()
	}
	seen := sets.New(o.UID)
	for owners := f.Cluster.LiveOwners(o); len(owners) > 0; owners = owners[1:] {
		if owner := owners[0]; !seen.Has(owner.UID) {
			_, isHook := f.Release.HookOf(owner)
			byFlag := f.Run.Cascade == metav1.DeletePropagationForeground && !owner.Deleting() && (isHook || f.Release.Lists(owner.Ref) || f.Release.AnnotatedOn(owner))
			byFinalizer := len(owner.Owners) > 0 && slices.Contains(owner.Finalizers, metav1.FinalizerDeleteDependents)
			if byFlag || byFinalizer || owner.Foreground() {
				return false
			}
			seen.Insert(owner.UID)
			owners = append(owners, f.Cluster.LiveOwners(owner)...)
		}
	}
	return true
}

// CascadeOrphans reports whether --cascade orphan covers the object. As under Helm, it does not cover
// the dependents of a hook that is replaced, or that its delete policy removes.
func (f *Facts) CascadeOrphans(o *kube.Object) bool {
	return f.Run.Cascade == metav1.DeletePropagationOrphan &&
		(len(o.Owners) == 0 || slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return !f.Run.ProofOf(owner.UID).Is(ByDeletePolicy | MakesWay) }))
}

// GoesFirst reports whether the object has a finalizer that a controller must lift. One that has been
// created during the run does not count, or an operator that keeps making it would never be removed.
func (f *Facts) GoesFirst(o *kube.Object) bool {
	return o.AwaitsController() && !o.Created.After(f.Run.Began)
}
