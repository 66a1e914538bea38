package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

func volumeOf(claim string) edit {
	return func(o *kube.Object) {
		o.Spec = &kube.Spec{Volume: &kube.VolumeUse{Claim: kube.OwnerKey{Ref: ref(claim), UID: types.UID(claim)}}}
		bound(o)
	}
}

func pullingWith(secret string) specEdit {
	return func(s *kube.Spec) {
		s.Pointers = append(s.Pointers, kube.Pointer{Ref: kube.Ref{Kind: kube.Secret, Name: secret}, UseOnly: true})
	}
}

func TestABoundClaimOfTheManifestStaysWithItsVolumeAndItsPasswords(t *testing.T) {
	shop := with(installed("PersistentVolumeClaim/uploads", "PersistentVolumeClaim/empty", "PersistentVolume/uploads", "PersistentVolume/spare",
		"Secret/password", "Secret/registry", "Secret/token", "Secret/of-empty"),
		stored("Deployment/web", naming("PersistentVolumeClaim/uploads", "Secret/password"), pullingWith("registry")),
		stored("Deployment/cache", naming("PersistentVolumeClaim/empty", "Secret/of-empty")))
	objects := func(data string) []expect {
		return []expect{
			{object("PersistentVolumeClaim/uploads", ours, bound), data}, {object("Secret/password", ours), data},
			{object("PersistentVolume/uploads", ours, volumeOf("PersistentVolumeClaim/uploads")), data},
			{object("PersistentVolumeClaim/empty", ours), "goes: manifest"}, {object("PersistentVolume/spare", ours), "goes: manifest"},
			{object("Secret/registry", ours), "goes: manifest"}, {object("Secret/token", ours), "goes: manifest"}, {object("Secret/of-empty", ours), "goes: manifest"},
		}
	}
	task := Task{Mode: rule.Uninstall, Release: shop}
	truth{}.check(t, task, objects("kept: data")...)
	truth{unreadable: sets.New[types.UID]("PersistentVolumeClaim/empty")}.check(t, task, expect{object("PersistentVolumeClaim/empty", ours), "kept: data"})
	truth{hidden: sets.New(kube.Claim)}.check(t, task, expect{object("Secret/password", ours), "kept: data"}, expect{object("Secret/token", ours), "goes: manifest"})

	task.DeleteData = true
	truth{}.check(t, task, objects("goes: manifest")...)
}

func TestTheDataThatWasKeptGoesLaterWithTheFlag(t *testing.T) {
	shop := installed("PersistentVolumeClaim/uploads", "Secret/password", "ConfigMap/settings")
	shop.UninstallBegan = now
	for flag, fate := range map[bool]string{false: "kept: data", true: "goes: manifest"} {
		truth{}.check(t, Task{Mode: rule.KeptHistory, Release: shop, Options: facts.Options{DeleteData: flag}},
			expect{object("PersistentVolumeClaim/uploads", ours, bound), fate}, expect{object("Secret/password", ours), fate},
			expect{object("ConfigMap/settings", ours), "kept: abandoned"})
	}
}

func TestAPasswordThatGoesWhileItsDataStaysIsNamed(t *testing.T) {
	shop := with(installed("Secret/password"), stored("Deployment/web", naming("PersistentVolumeClaim/theirs", "Secret/password")))
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteData: true}},
		expect{object("Secret/password", ours), "goes: manifest"}, expect{object("PersistentVolumeClaim/theirs", bound), ""})
	secrets, claims := p.LostKeys()
	require.Len(t, secrets, 1)
	assert.Equal(t, []types.UID{"Secret/password", "PersistentVolumeClaim/theirs"}, []types.UID{secrets[0].UID, claims[0].UID})
}

func TestAnOwnerOfABoundClaimIsBlocked(t *testing.T) {
	shop := installed("Widget/db", "Widget/empty", "Widget/shared", "StatefulSet/scratch", "Pod/job")
	scratch := func(o *kube.Object) { o.Set = &kube.ClaimSet{Templates: []string{"data"}, Disposable: true} }
	task := Task{Mode: rule.Uninstall, Release: shop}
	p := truth{}.check(t, task,
		expect{object("Widget/db", ours), "blocked: data"}, expect{object("ConfigMap/between", ownedBy("Widget/db")), "kept: live-owner"},
		expect{object("PersistentVolumeClaim/db", ownedBy("ConfigMap/between"), bound), "kept: live-owner"},

		expect{object("Widget/empty", ours), "goes: manifest"}, expect{object("PersistentVolumeClaim/empty", ownedBy("Widget/empty")), "goes: descendant"},
		expect{object("Widget/shared", ours), "goes: manifest"}, expect{object("ConfigMap/theirs"), ""},
		expect{object("PersistentVolumeClaim/shared", ownedBy("Widget/shared", "ConfigMap/theirs"), bound), "kept: live-owner"},
		expect{object("StatefulSet/scratch", ours, scratch), "goes: manifest"},
		expect{object("PersistentVolumeClaim/data-scratch-0", ownedBy("StatefulSet/scratch"), bound), "goes: claim"},
		expect{object("Pod/job", ours), "goes: manifest"}, expect{object("PersistentVolumeClaim/job-tmp", ownedBy("Pod/job"), bound), "goes: descendant"})
	require.Len(t, p.DataAtRisk, 1)
	assert.Equal(t, "would take PersistentVolumeClaim/db in demo (8Gi) with it", p.DataAtRisk[0].String())

	task.Cascade = metav1.DeletePropagationOrphan
	truth{}.check(t, task, expect{object("Widget/db", ours), "goes: manifest"}, expect{object("PersistentVolumeClaim/db", ownedBy("Widget/db"), bound), "kept: live-owner"})
}

func TestAllowCollateralDoesNotCoverData(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: installed("Namespace/other"), Options: facts.Options{AllowCollateral: true}}
	namespace, claim := object("Namespace/other", ours), object("PersistentVolumeClaim/theirs@other", bound)
	assert.Len(t, truth{}.check(t, task, expect{namespace, "blocked: data"}, expect{claim, "kept: collateral"}).DataAtRisk, 1)
	truth{hidden: sets.New(kube.Claim)}.check(t, task, expect{namespace, "blocked: data"})
	task.DeleteData = true
	truth{}.check(t, task, expect{namespace, "goes: manifest"}, expect{claim, "taken: collateral"})
}

func TestWhatMayOwnAnUnreadClaim(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: withHooks(installed("Widget/db", "ConfigMap/settings"), "ConfigMap/hook")}
	settings, hook := object("ConfigMap/settings", ours), object("ConfigMap/hook", isHook)
	forbidden := truth{hidden: sets.New(kube.Claim)}
	p := forbidden.check(t, task, expect{settings, "goes: manifest"}, expect{hook, "kept: data"}, expect{object("Widget/db", ours), "blocked: data"})
	assert.False(t, awaitsListing(p))

	assert.True(t, awaitsListing(truth{hidden: sets.New(kube.Claim), failing: true}.check(t, task, expect{settings, "goes: manifest"})))
	truth{hidden: sets.New(kube.Lease), failing: true}.check(t, task, expect{hook, "kept: data"})
	truth{hidden: sets.New(kube.Lease)}.check(t, task, expect{hook, "goes: hook"})
	truth{hidden: sets.New(kube.Lease)}.check(t, task, expect{hook, "kept: data"}, expect{object("PersistentVolumeClaim/a", ownedBy("Lease/between")), ""})
	truth{hidden: sets.New(widget), failing: true}.check(t, task, expect{hook, "goes: hook"})
	truth{hidden: sets.New(widget)}.check(t, task, expect{hook, "kept: data"}, expect{object("PersistentVolumeClaim/a", ownedBy("Widget/between")), ""})
}

func TestAnUnreadObjectOfTheManifestMayOwnABoundClaim(t *testing.T) {
	task, blind := Task{Mode: rule.Uninstall, Release: installed("Widget/db", "ConfigMap/settings")}, truth{hidden: sets.New(widget)}
	settings := expect{object("ConfigMap/settings", ours), "goes: manifest"}
	owned := expect{object("PersistentVolumeClaim/db", ownedBy("Widget/db"), bound), "kept: live-owner"}
	assert.Len(t, blind.check(t, task, settings, owned).DataAtRisk, 1)
	assert.Empty(t, blind.check(t, task, settings, expect{object("PersistentVolumeClaim/theirs", bound), ""}).DataAtRisk)
	task.DeleteData = true
	assert.Empty(t, blind.check(t, task, settings, owned).DataAtRisk)
}

func TestThePasswordOfAWorkloadThatOnlyDanglesStaysWithItsClaim(t *testing.T) {
	uses := having(naming("PersistentVolumeClaim/db", "Secret/password"))
	task, claim := Task{Mode: rule.Uninstall, Release: installed("Secret/password")}, expect{object("PersistentVolumeClaim/db", bound), ""}
	truth{}.check(t, task, claim, expect{object("Secret/password", ours), "kept: data"},
		expect{object("ReplicaSet/old", ownedBy("Deployment/shop-old"), uses), "goes: dangling"})
	truth{}.check(t, task, claim, expect{object("Secret/password", ours), "goes: manifest"},
		expect{object("ReplicaSet/old", ownedBy("Deployment/blog"), uses), ""})
}

func awaitsListing(p *Plan) bool {
	_, awaited := p.AwaitedListing()
	return awaited
}

func TestAClaimWithAnUnreadOwnerKeepsWhatDanglesButNotPods(t *testing.T) {
	secret, pod := object("Secret/shop-key", ownedBy("Deployment/shop-web")), object("Pod/shop-web-1", ownedBy("Deployment/shop-web"))
	task, blind := Task{Mode: rule.Uninstall, Release: installed("Deployment/shop-web")}, truth{hidden: sets.New(widget)}
	blind.check(t, task, expect{secret, "goes: dangling"}, expect{pod, "goes: dangling"})
	blind.check(t, task, expect{secret, "kept: data"}, expect{pod, "goes: dangling"}, expect{object("PersistentVolumeClaim/a", ownedBy("Widget/between")), ""})
}

func TestAnEphemeralVolumeDoesNotKeepItsDanglingPod(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: installed("Deployment/web")},
		expect{object("Pod/a", ownedBy("Deployment/web")), "goes: dangling"},
		expect{object("PersistentVolumeClaim/a-scratch", ownedBy("Pod/a"), bound), "goes: descendant"},
		expect{object("Pod/b", ownedBy("Deployment/web")), "kept: data"},
		expect{object("PersistentVolumeClaim/database", ownedBy("Pod/b"), bound), "kept: live-owner"})
}

func TestTheUnreadNameOfADueHookIsNotFree(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: withHooks(installed(), "Job/backup"), Options: facts.Options{DueHooks: map[kube.Ref]inventory.DeletePolicy{ref("Job/backup"): {}}}}
	assert.Empty(t, truth{hidden: sets.New(kube.Lease)}.plan(task).HookConflicts)
	forbidden := truth{hidden: sets.New(kube.Job)}.plan(task)
	assert.Len(t, forbidden.HookConflicts, 1)
	assert.False(t, awaitsListing(forbidden))
	assert.True(t, awaitsListing(truth{hidden: sets.New(kube.Job), failing: true}.plan(task)))
}

func TestAHookOfACustomKindStaysUnlessItsPolicyReplacesIt(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: withHooks(installed(), "Widget/orders", "Widget/snapshot")}
	task.DueHooks = map[kube.Ref]inventory.DeletePolicy{ref("Widget/snapshot"): {BeforeCreation: true}}
	truth{}.check(t, task, expect{object("Widget/orders", isHook), "kept: data"}, expect{object("Widget/snapshot", isHook), "goes: hook"})
	task.DeleteData = true
	truth{}.check(t, task, expect{object("Widget/orders", isHook), "goes: hook"})
}

func TestDataAndItsProvisionerWaitForThePostDeleteHooks(t *testing.T) {
	shop := with(installed("PersistentVolumeClaim/uploads", "Secret/password", "Secret/token", "StorageClass/local"), bot(granting("delete", kube.Volume)),
		stored("Deployment/web", naming("PersistentVolumeClaim/uploads", "Secret/password")))
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteData: true, PostDeleteHooksDue: true}},
		expect{object("PersistentVolumeClaim/uploads", ours, having(naming("StorageClass/local")), bound), "goes: manifest"},
		expect{object("Secret/password", ours), "goes: manifest"}, expect{object("Secret/token", ours), "goes: manifest"},
		expect{object("Deployment/web", ours, having(runsAs("default"))), "goes: manifest"},
		expect{object("Deployment/operator", ours, having(runsAs("bot"))), "goes: manifest"})
	var first []types.UID
	for _, step := range p.Steps(Rest) {
		first = append(first, step.Object().UID)
	}
	assert.ElementsMatch(t, []types.UID{"Deployment/web", "Secret/token"}, first)
}

func TestWithNoRecordASecretStaysBesideAClaimWhosePodsHaveGone(t *testing.T) {
	task := Task{Mode: rule.SweepRelease, Release: &inventory.Inventory{ReleaseID: kube.ReleaseID{Name: "shop", Namespace: "demo"}}, Options: facts.Options{DeleteAbandoned: true}}
	secret := object("Secret/password", ours, writtenBy("helm"))
	truth{}.check(t, task, expect{secret, "kept: data"}, expect{object("PersistentVolumeClaim/data-db-0", bound), ""})
	truth{}.check(t, task, expect{secret, "goes: abandoned"})
}
