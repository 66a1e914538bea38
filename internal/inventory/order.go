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

// Party is a release among several that are uninstalled in one call. What their order depends on is worked out once,
// because every pair is compared.
type Party struct {
	*Inventory
	refs      []kube.Ref // what it lists
	finalized sets.Set[kube.Ref]

	// What it offers others.
	accounts []kube.Ref
	rights   kube.Rights
	classes  []string // its StorageClasses that its own driver provisions
	ships    bool     // a CRD, a Namespace, an APIService or a CSI driver

	// What it takes from them.
	drivers, usedClasses []string
	used, mounted        sets.Set[kube.Ref]

	listed sets.Set[kube.Ref]
	// words are the same objects as a container's argument names them, and as used has them: by a digest, with no kind.
	words sets.Set[kube.Ref]
}

// NewParty takes the release's live objects that have a controller's finalizer.
func NewParty(r *Inventory, finalized []kube.Ref) *Party {
	stored := r.Described()
	p := &Party{
		Inventory: r, refs: r.Refs().UnsortedList(), finalized: sets.New(finalized...), rights: kube.RightsOf(stored),
		listed: r.Refs().Union(sets.KeySet(r.GeneratedHooks)), used: sets.New[kube.Ref](), mounted: sets.New[kube.Ref](), words: sets.New[kube.Ref](),
	}
	for _, ref := range p.refs {
		p.words.Insert(kube.Ref{Namespace: ref.Namespace, Name: kube.Digest(ref.Name)})
		p.ships = p.ships || kube.IsContainer(ref.Kind) || ref.Kind == kube.APIService || ref.Kind == kube.CSIDriver
	}
	for _, d := range stored {
		if _, lasts := r.Manifest[d.Ref]; lasts && d.Account != "" {
			p.accounts = append(p.accounts, d.RunsAs())
		}
		if d.Kind == kube.StorageClass && slices.ContainsFunc(d.Drivers, r.ShipsDriver) {
			p.classes = append(p.classes, d.Name)
		}
		p.drivers = append(p.drivers, d.Drivers...)
		p.noteUses(d)
	}
	return p
}

func (p *Party) noteUses(d kube.Described) {
	for _, pointer := range d.Pointers {
		placed := pointer.Ref
		placed.Namespace = cmp.Or(placed.Namespace, d.Home)
		switch p.used.Insert(pointer.Ref, placed); placed.Kind {
		case kube.Secret, kube.ConfigMap, kube.Claim:
			p.mounted.Insert(placed)
		case kube.StorageClass:
			p.usedClasses = append(p.usedClasses, placed.Name)
		}
	}
	for _, word := range d.Words {
		p.used.Insert(kube.Ref{Namespace: cmp.Or(word.Namespace, d.Home), Name: word.Digest})
	}
	if d.Account != "" {
		p.used.Insert(d.RunsAs())
	}
	if d.Binding != nil {
		p.used.Insert(d.Role()).Insert(d.BoundAccounts()...)
	}
}

// NeedFor says whether the other release must outlive this one.
func (p *Party) NeedFor(other *Party, types map[kube.Kind]kube.Type) Need {
	if other.ships && (slices.ContainsFunc(p.drivers, other.ShipsDriver) ||
		slices.ContainsFunc(p.usedClasses, func(class string) bool { return slices.Contains(other.classes, class) })) {
		return Needs
	}
	need := NoNeed
	for _, ref := range p.refs {
		// A custom resource's dependents may have finalizers though it has none itself.
		mayBeFinalized := kube.Custom(ref.Kind) || p.finalized.Has(ref)
		if !other.ships && !mayBeFinalized {
			continue
		}
		resource := kube.LikelyResource(ref.Kind, types[ref.Kind])
		if other.Lists(kube.Ref{Kind: kube.CRD, Name: resource}) || other.Manifest[kube.Ref{Kind: kube.Namespace, Name: ref.Namespace}].Latest ||
			(kube.Custom(ref.Kind) && other.ServesGroup(ref.Kind.Group)) {
			return Needs
		}
		if mayBeFinalized && other.rights.Allow(kube.Request{Verbs: kube.UpdateVerbs, Resource: resource, Namespace: ref.Namespace}, other.accounts...) != kube.No {
			need = MayNeed
		}
	}
	return need
}

// Shares reports whether one of the two releases lists or uses an object that the other lists. Uninstalled at the same
// time, each would keep it for the other's sake. With generated, so they would what both mount.
func (p *Party) Shares(other *Party, generated bool) bool {
	return meet(p.listed, other.listed) || meet(p.used, other.listed) || meet(p.listed, other.used) ||
		meet(p.used, other.words) || meet(p.words, other.used) || (generated && meet(p.mounted, other.mounted))
}

func meet(a, b sets.Set[kube.Ref]) bool {
	for ref := range a {
		if b.Has(ref) {
			return true
		}
	}
	return false
}

// ShipsDriver reports whether the release lists that CSIDriver.
func (r *Inventory) ShipsDriver(name string) bool {
	return r.Lists(kube.Ref{Kind: kube.CSIDriver, Name: name})
}

// MayOperate reports whether the release gives its workloads any rights, without which it can lift no finalizer.
func (r *Inventory) MayOperate() bool { return kube.RightsOf(r.Described()).BindsAny() }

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
