package plan

import (
	"cmp"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
)

// This file has what the tests of Specs build their objects from.

type specEdit func(*Spec)

func newSpec(edits ...specEdit) *Spec {
	s := &Spec{}
	for _, apply := range edits {
		apply(s)
	}
	return s
}

// having gives a live object its Spec.
func having(edits ...specEdit) edit { return func(o *Object) { o.Spec = newSpec(edits...) } }

func runsAs(account string) specEdit { return func(s *Spec) { s.Account = account } }

func naming(texts ...string) specEdit {
	return func(s *Spec) {
		for _, text := range texts {
			s.Pointers = append(s.Pointers, Pointer{Ref: Ref{Kind: ref(text).Kind, Name: ref(text).Name}})
		}
	}
}

func saying(words ...string) specEdit {
	return func(s *Spec) {
		for _, word := range words {
			if namespace, name, qualified := strings.Cut(word, "/"); qualified {
				s.Words = append(s.Words, NewWord(namespace, name))
			} else {
				s.Words = append(s.Words, NewWord("", word))
			}
		}
	}
}

func granting(verb string, kind Kind, names ...string) specEdit {
	plural, group, _ := strings.Cut(resourceOf(kind), ".")
	return func(s *Spec) {
		s.Rules = append(s.Rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{plural}, Verbs: []string{verb}, ResourceNames: names})
	}
}

func binding(role, account string) specEdit {
	return func(s *Spec) {
		s.Binding = &Binding{
			Role:     Ref{Kind: ref(role).Kind, Name: ref(role).Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "demo", Name: account}},
		}
	}
}

func mounting(claim string) edit { return having(naming("PersistentVolumeClaim/" + claim)) }

// bound makes a claim hold data.
func bound(o *Object) {
	o.Spec = cmp.Or(o.Spec, &Spec{})
	o.Spec.Storage = &Storage{Bound: true, Size: "8Gi"}
}

func running(image string) specEdit { return func(s *Spec) { s.Programs = Fold(image) } }

func heldBy(holder string) edit {
	return func(o *Object) { o.Spec = &Spec{Lock: &Lock{Holder: holder}} }
}

// stores adds an object to the release's latest manifest, with a Spec.
func (r *Inventory) stores(text string, edits ...specEdit) *Inventory {
	r.Manifest[ref(text)], r.Specs[ref(text)] = Listing{Latest: true}, []*Spec{newSpec(edits...)}
	return r
}

// installed is a release from two days ago, so that the tests' day-old objects are no older.
func installed(listed ...string) *Inventory {
	shop := release("shop", listed...)
	shop.Installed = now.AddDate(0, 0, -2)
	shop.Stamped = []time.Time{shop.Installed}
	return shop
}

// withBot gives the release an operator, whose ServiceAccount bot has these rights in every namespace.
func (r *Inventory) withBot(rights ...specEdit) *Inventory {
	return r.stores("Deployment/operator", runsAs("bot"), running("example/shop-operator:1")).stores("ServiceAccount/bot").stores("ClusterRole/bot", rights...).stores("ClusterRoleBinding/bot", binding("ClusterRole/bot", "bot"))
}
