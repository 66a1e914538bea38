package inventory

import (
	"cmp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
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
func (r *Inventory) NeedFor(other *Inventory, types map[kube.Kind]kube.Type, finalized []kube.Ref) Need {
	theirs := other.Described()
	var accounts []kube.Ref
	var classes []string // the other's StorageClasses that its own driver provisions
	for _, d := range theirs {
		if _, lasts := other.Manifest[d.Ref]; lasts && d.Account != "" {
			accounts = append(accounts, d.RunsAs())
		}
		if d.Kind == kube.StorageClass && slices.ContainsFunc(d.Drivers, other.ShipsDriver) {
			classes = append(classes, d.Name)
		}
	}
	for _, d := range r.Described() {
		if slices.ContainsFunc(d.Drivers, other.ShipsDriver) || slices.ContainsFunc(d.Pointers, func(pointer kube.Pointer) bool {
			return pointer.Kind == kube.StorageClass && slices.Contains(classes, pointer.Name)
		}) {
			return Needs
		}
	}
	need, rights := NoNeed, kube.RightsOf(theirs)
	for ref := range r.Refs().Insert(finalized...) {
		resource := kube.LikelyResource(ref.Kind, types[ref.Kind])
		if other.Lists(kube.Ref{Kind: kube.CRD, Name: resource}) || other.Manifest[kube.Ref{Kind: kube.Namespace, Name: ref.Namespace}].Latest ||
			(kube.Custom(ref.Kind) && other.ServesGroup(ref.Kind.Group)) {
			return Needs
		}
		// A custom resource's dependents may have finalizers though it has none itself.
		if kube.Custom(ref.Kind) || slices.Contains(finalized, ref) {
			if rights.Allow(kube.Request{Verbs: kube.UpdateVerbs, Resource: resource, Namespace: ref.Namespace}, accounts...) != kube.No {
				need = MayNeed
			}
		}
	}
	return need
}

func (r *Inventory) ShipsDriver(name string) bool {
	return r.Lists(kube.Ref{Kind: kube.CSIDriver, Name: name})
}

// MayOperate reports whether the release gives its workloads any rights, without which it can lift no finalizer.
func (r *Inventory) MayOperate() bool { return kube.RightsOf(r.Described()).BindsAny() }

// MayBeNeeded is false of a release for which NeedFor can only say NoNeed. Most are such, and it is far cheaper.
func (r *Inventory) MayBeNeeded() bool {
	for ref := range r.Refs() {
		if kube.IsContainer(ref.Kind) || ref.Kind == kube.APIService || ref.Kind == kube.CSIDriver || kube.IsBinding(ref.Kind) {
			return true
		}
	}
	return false
}

// Shareable returns the names that two releases may both have a claim to: what the release lists and what it points at.
// Uninstalled at the same time, each would keep such an object for the other's sake.
func (r *Inventory) Shareable() (listed, pointedAt sets.Set[kube.Ref]) {
	pointedAt = sets.New[kube.Ref]()
	for _, d := range r.Described() {
		for _, pointer := range d.Pointers {
			if target := pointer.Ref; target.Kind == kube.Secret || target.Kind == kube.ConfigMap || target.Kind == kube.Claim {
				target.Namespace = cmp.Or(target.Namespace, d.Home)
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

func (r *Inventory) ShipsStorage() bool {
	for ref := range r.Refs() {
		if ref.Kind == kube.StorageClass || ref.Kind == kube.CSIDriver {
			return true
		}
	}
	return false
}

func (r *Inventory) ServesGroup(group string) bool {
	for ref := range r.Manifest {
		if kube.ServesGroup(ref, group) {
			return true
		}
	}
	return false
}

// OperatedKinds returns the kinds on whose objects a release's operator may hold finalizers anywhere in the
// cluster: those whose CRD it ships, and the custom kinds and Ingresses that its ClusterRoles name and may update.
func (r *Inventory) OperatedKinds(types map[kube.Kind]kube.Type) sets.Set[kube.Kind] {
	kinds, stored := sets.New[kube.Kind](), r.Described()
	if !slices.ContainsFunc(stored, func(d kube.Described) bool { return d.Account != "" }) {
		return kinds
	}
	named := sets.New[string]()
	for _, d := range stored {
		for _, rule := range d.Rules {
			if d.Kind == kube.ClusterRole && slices.ContainsFunc(kube.UpdateVerbs, func(verb string) bool { return kube.HasOrAll(rule.Verbs, verb) }) {
				for _, group := range rule.APIGroups {
					for _, plural := range rule.Resources {
						named.Insert(plural + "." + group)
					}
				}
			}
		}
	}
	for kind, served := range types {
		_, group, _ := strings.Cut(served.Resource, ".")
		updates := (kube.Custom(kind) || kind == kube.Ingress) && named.HasAny(served.Resource, rbacv1.ResourceAll+"."+group)
		if !served.ByName && (updates || r.Lists(kube.Ref{Kind: kube.CRD, Name: served.Resource})) {
			kinds.Insert(kind)
		}
	}
	return kinds
}
