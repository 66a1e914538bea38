package plan

import (
	"cmp"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

type specEdit func(*kube.Spec)

func newSpec(edits ...specEdit) *kube.Spec {
	s := &kube.Spec{}
	for _, apply := range edits {
		apply(s)
	}
	return s
}

// having gives a live object its Spec.
func having(edits ...specEdit) edit { return func(o *kube.Object) { o.Spec = newSpec(edits...) } }

func runsAs(account string) specEdit { return func(s *kube.Spec) { s.Account = account } }

func naming(texts ...string) specEdit {
	return func(s *kube.Spec) {
		for _, text := range texts {
			s.Pointers = append(s.Pointers, kube.Pointer{Ref: kube.Ref{Kind: ref(text).Kind, Name: ref(text).Name}})
		}
	}
}

func saying(words ...string) specEdit {
	return func(s *kube.Spec) {
		for _, word := range words {
			if namespace, name, qualified := strings.Cut(word, "/"); qualified {
				s.Words = append(s.Words, kube.NewWord(namespace, name))
			} else {
				s.Words = append(s.Words, kube.NewWord("", word))
			}
		}
	}
}

func granting(verb string, kind kube.Kind, names ...string) specEdit {
	plural, group, _ := strings.Cut(resourceOf(kind), ".")
	return func(s *kube.Spec) {
		s.Rules = append(s.Rules, rbacv1.PolicyRule{APIGroups: []string{group}, Resources: []string{plural}, Verbs: []string{verb}, ResourceNames: names})
	}
}

func binding(role, account string) specEdit {
	return func(s *kube.Spec) {
		s.Binding = &kube.Binding{
			Role:     kube.Ref{Kind: ref(role).Kind, Name: ref(role).Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "demo", Name: account}},
		}
	}
}

func mounting(claim string) edit { return having(naming("PersistentVolumeClaim/" + claim)) }

// bound makes a claim hold data.
func bound(o *kube.Object) {
	o.Spec = cmp.Or(o.Spec, &kube.Spec{})
	o.Spec.Storage = &kube.Storage{Bound: true, Size: "8Gi"}
}

func running(image string) specEdit { return func(s *kube.Spec) { s.Programs = kube.Fold(image) } }

func heldBy(holder string) edit {
	return func(o *kube.Object) { o.Spec = &kube.Spec{Lock: &kube.Lock{Holder: holder}} }
}

type releaseEdit func(*inventory.Inventory)

func with(r *inventory.Inventory, edits ...releaseEdit) *inventory.Inventory {
	for _, apply := range edits {
		apply(r)
	}
	return r
}

// stored adds an object to the release's latest manifest, with a Spec.
func stored(text string, edits ...specEdit) releaseEdit {
	return func(r *inventory.Inventory) {
		r.Manifest[ref(text)], r.Specs[ref(text)] = inventory.Listing{Latest: true}, []*kube.Spec{newSpec(edits...)}
	}
}

// installed is a release from two days ago, so that the tests' day-old objects are no older.
func installed(listed ...string) *inventory.Inventory {
	shop := release("shop", listed...)
	shop.Installed = now.AddDate(0, 0, -2)
	shop.Stamped = []time.Time{shop.Installed}
	return shop
}

// bot gives the release an operator, whose ServiceAccount bot has these rights in every namespace.
func bot(rights ...specEdit) releaseEdit {
	return func(r *inventory.Inventory) {
		with(r, stored("Deployment/operator", runsAs("bot"), running("example/shop-operator:1")), stored("ServiceAccount/bot"),
			stored("ClusterRole/bot", rights...), stored("ClusterRoleBinding/bot", binding("ClusterRole/bot", "bot")))
	}
}
