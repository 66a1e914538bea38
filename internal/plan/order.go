package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Need is how surely one release needs another in order to be uninstalled.
type Need int

const (
	// NoNeed means that the two can go in any order.
	NoNeed Need = iota
	// MayNeed means that the other release has the right to lift the finalizers on this one's objects.
	MayNeed
	// Needs means that the other release ships a CRD, an APIService, a Namespace or a CSI driver that this one uses.
	Needs
)

// NeedFor says whether the other release must outlive this one. finalized are this release's live
// objects that have a controller's finalizer.
func (r *Inventory) NeedFor(other *Inventory, types map[Kind]Type, finalized []Ref) Need {
	theirs := other.described()
	var accounts []Ref
	var classes []string // the other's StorageClasses that its own driver provisions
	for _, d := range theirs {
		if _, lasts := other.Manifest[d.Ref]; lasts && d.Account != "" {
			accounts = append(accounts, d.account())
		}
		if d.Kind == StorageClass && slices.ContainsFunc(d.Drivers, other.shipsDriver) {
			classes = append(classes, d.Name)
		}
	}
	for _, d := range r.described() {
		if slices.ContainsFunc(d.Drivers, other.shipsDriver) || slices.ContainsFunc(d.Pointers, func(pointer Pointer) bool {
			return pointer.Kind == StorageClass && slices.Contains(classes, pointer.Name)
		}) {
			return Needs
		}
	}
	need, rights := NoNeed, rightsOf(theirs)
	for ref := range r.Refs().Insert(finalized...) {
		resource := likelyResource(ref.Kind, types[ref.Kind])
		if other.Lists(Ref{Kind: CRD, Name: resource}) || other.Manifest[Ref{Kind: Namespace, Name: ref.Namespace}].Latest ||
			(Custom(ref.Kind) && other.servesGroup(ref.Kind.Group)) {
			return Needs
		}
		// A custom resource's dependents may have finalizers though it has none itself.
		if Custom(ref.Kind) || slices.Contains(finalized, ref) {
			if rights.allow(request{verbs: updateVerbs, resource: resource, namespace: ref.Namespace}, accounts...) != No {
				need = MayNeed
			}
		}
	}
	return need
}

func (r *Inventory) shipsDriver(name string) bool { return r.Lists(Ref{Kind: CSIDriver, Name: name}) }

// MayOperate reports whether the release gives its workloads any rights, without which it can lift no finalizer.
func (r *Inventory) MayOperate() bool { return len(rightsOf(r.described()).bindings) > 0 }

// MayBeNeeded is false of a release for which NeedFor can only say NoNeed. Most are such, and it is far cheaper.
func (r *Inventory) MayBeNeeded() bool {
	for ref := range r.Refs() {
		if IsContainer(ref.Kind) || ref.Kind == APIService || ref.Kind == CSIDriver || isBinding(ref.Kind) {
			return true
		}
	}
	return false
}

// Shareable returns the names that two releases may both have a claim to: what the release lists and what it points at.
// Uninstalled at the same time, each would keep such an object for the other's sake.
func (r *Inventory) Shareable() (listed, pointedAt sets.Set[Ref]) {
	pointedAt = sets.New[Ref]()
	for _, d := range r.described() {
		for _, pointer := range d.Pointers {
			if target := pointer.Ref; target.Kind == Secret || target.Kind == ConfigMap || target.Kind == Claim {
				target.Namespace = cmp.Or(target.Namespace, d.home)
				pointedAt.Insert(target)
			}
		}
	}
	return r.Refs().Union(sets.KeySet(r.GeneratedHooks)), pointedAt
}

// Order sorts releases so that each goes before those that it needs, and otherwise keeps their order.
// Where releases need each other, the surer need wins.
func Order[R comparable](releases []R, need func(release, other R) Need) []R {
	var ordered []R
	for left := slices.Clone(releases); len(left) > 0; {
		next, least := 0, Needs+1
		for i, candidate := range left {
			strongest := NoNeed
			for _, other := range left {
				if other != candidate {
					strongest = max(strongest, need(other, candidate))
				}
			}
			if strongest < least {
				next, least = i, strongest
			}
			if least == NoNeed {
				break
			}
		}
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered
}
