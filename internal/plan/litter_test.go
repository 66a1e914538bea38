package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func madeBySet(o *kube.Object) {
	o.CreatedBy, o.Managers = "kube-controller-manager", []string{"kube-controller-manager"}
}

func TestTheHooksAndClaimsOfAReleaseThatWentWithoutTidyGoByName(t *testing.T) {
	byHelm, instance := writtenBy("helm"), label(track.Instance, "shop")
	liveSet := func(o *kube.Object) { o.Spec, o.Set = &kube.Spec{}, &kube.ClaimSet{Templates: []string{"data"}} }
	objects := func(hook, data, claim string) []expect {
		return []expect{
			{object("ConfigMap/hook", isHook, byHelm, instance), hook},
			{object("Secret/hook", isHook, byHelm, instance), data},
			{object("PersistentVolumeClaim/data-db-0", madeBySet, instance, bound), claim},

			{object("ConfigMap/by-hand", isHook, writtenBy("kubectl-create"), instance), "kept: unproven"},
			{object("ConfigMap/no-hook", byHelm, instance), "kept: unproven"},
			{object("ConfigMap/blogs", isHook, byHelm, label(track.Instance, "blog")), ""},
			{object("ConfigMap/hook@other", isHook, byHelm, instance), ""},
			{object("PersistentVolumeClaim/restored-db-0", writtenBy("velero"), instance, bound), "kept: unproven"},
			{object("PersistentVolumeClaim/data-live-3", madeBySet, instance, bound), "kept: in-use"}, {object("StatefulSet/live", liveSet), ""},
		}
	}
	truth{}.check(t, byName(shopInDemo, facts.Options{}), objects("goes: hook", "kept: data", "kept: data")...)

	task := byName(shopInDemo, facts.Options{DeleteData: true})
	truth{}.check(t, task, objects("goes: hook", "goes: hook", "goes: claim")...)

	blog := release("blog")
	blog.Instances = sets.New("shop")
	for name, c := range map[string]truth{
		"it is installed":                   {others: []*inventory.Inventory{release("shop")}},
		"another release gives that label":  {others: []*inventory.Inventory{blog}},
		"not every record was read":         {recordsRead: []string{"demo"}},
		"Flux's requests could not be read": {hidden: sets.New(kube.FluxHelmRelease)},
		"a HelmRelease asks for it":         {objects: []*kube.Object{object("HelmRelease/app@flux", having(asksFor(shopInDemo)))}},
	} {
		for _, e := range objects("", "", "") {
			c.objects = append(c.objects, e.Object)
		}
		assert.Empty(t, withFate(c.plan(task), Goes), name)
	}
}

func asksFor(release kube.ReleaseID) specEdit {
	return func(s *kube.Spec) { s.AsksFor = []kube.ReleaseID{release} }
}

func TestAScanListsLitterByReleaseAndTakesNone(t *testing.T) {
	byHelm := writtenBy("helm")
	wiki := &inventory.Inventory{ReleaseID: kube.ReleaseID{Name: "wiki", Namespace: "demo"}, StorageNamespace: "flux"}
	released := func(o *kube.Object) {
		o.Spec = &kube.Spec{Volume: &kube.VolumeUse{Claim: kube.OwnerKey{Ref: ref("PersistentVolumeClaim/gone")}, Released: true}}
	}
	objects := []expect{
		{object("ConfigMap/shops", ours, byHelm), "kept: abandoned"},
		{object("PersistentVolumeClaim/uploads", ours, byHelm, leftBy(shopInDemo, reason.Manifest, optin.Data), bound), "kept: data"},
		{object("ConfigMap/hook", isHook, byHelm, label(track.Instance, "shop")), "kept: hook"},
		{object("PersistentVolumeClaim/data-db-0", madeBySet, label(track.Instance, "shop"), bound), "kept: data"},
		{object("PersistentVolume/released", released), "kept: released"},
		{object("ConfigMap/blogs", of("blog", "demo"), byHelm), ""},
		{object("ConfigMap/wikis", of("wiki", "demo"), byHelm), ""},
		{object("ConfigMap/blogs-hook", isHook, byHelm, label(track.Instance, "blog")), ""},
	}
	c := truth{others: []*inventory.Inventory{release("blog"), wiki}}
	p := c.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{ListLitter: true}}, objects...)
	for _, e := range objects[:4] {
		assert.Equal(t, shopInDemo, p.Verdict(e.UID).LeftBy, e.UID)
	}

	for i := range objects {
		objects[i].fate = ""
	}
	c.check(t, Task{Mode: rule.SweepAll}, objects...)
}

func TestWhatTheReleaseMayHaveMadeIsListedThoughNothingProvesIt(t *testing.T) {
	shop := with(installed("Widget/db"), bot(granting("create", kube.Secret)), stored("Deployment/web", naming("Secret/by-script", "ConfigMap/no-right")))
	status := func(o *kube.Object) { o.Spec = &kube.Spec{StatusNames: []string{"db-balancer", "older"}} }
	byScript := writtenBy("kubectl-create")
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true, DeleteData: true}},
		expect{object("Widget/db", ours, status), "goes: manifest"},
		expect{object("Service/db-balancer", byScript), "kept: unproven"}, expect{object("Secret/by-script", byScript), "kept: unproven"},
		expect{object("Service/db-balancer@other", byScript), ""}, expect{object("ConfigMap/no-right", byScript), ""},
		expect{object("Service/older", byScript, createdAt(shop.Installed.AddDate(0, 0, -1))), ""})
}

func TestWhatIsNamedLikeAGeneratedObjectElsewhereIsListedWithNoCommand(t *testing.T) {
	shop := with(installed(), bot(granting("create", kube.Secret)), stored("Deployment/web", naming("Secret/tls")))
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}},
		expect{object("Secret/tls", byOperator), "goes: generated"}, expect{object("Secret/tls@other", byOperator), "kept: unproven"})
	assert.False(t, p.Verdict("Secret/tls@other").MayHaveHint())
}

func TestTheEndpointsOfAServiceThatAnotherReleaseHasTakenOverAreNotListed(t *testing.T) {
	truth{}.check(t, byName(shopInDemo, facts.Options{}),
		expect{object("Service/shop-web", of("store", "demo")), ""}, expect{object("Endpoints/shop-web"), ""},
		expect{object("Endpoints/shop-gone"), "kept: unproven"})
}

func TestATrustedNamespaceMayBeAPattern(t *testing.T) {
	trust := Trust{"flux-system", "pr-*", "*-staging"}
	assert.NoError(t, trust.Validate())
	for namespace, confinedTo := range map[string]string{
		"flux-system": "", "pr-17": "", "shop-staging": "", "flux-system2": "flux-system2", "prod": "prod", "my-pr-17": "my-pr-17",
	} {
		assert.Equal(t, confinedTo, trust.Confinement(namespace))
	}
	for _, bad := range []string{"", "PR-*", "pr-[0-9]", "a b", "pr-?", "-*"} {
		assert.ErrorContains(t, Trust{bad}.Validate(), "--trusted-namespaces", bad)
	}
}
