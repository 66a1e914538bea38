package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

func TestAHookStaysForEachSortOfUser(t *testing.T) {
	for hook, user := range map[string]*kube.Object{
		"ConfigMap/a":      object("CronJob/theirs", having(naming("ConfigMap/a"))),
		"ConfigMap/b":      object("Widget/theirs", having(naming("ConfigMap/b"))),
		"ConfigMap/c":      object("ReplicaSet/old", having(naming("ConfigMap/c"))),
		"ServiceAccount/a": object("Pod/theirs", having(runsAs("a"))),
		"PriorityClass/a":  object("Deployment/theirs@other", having(naming("PriorityClass/a"))),
		"Job/migrate":      object("Deployment/theirs", having(saying("migrate"))),
		"Role/a":           object("RoleBinding/theirs", having(binding("Role/a", "x"))),
		"ClusterRole/a":    object("RoleBinding/theirs@other", having(binding("ClusterRole/a", "x"))),
	} {
		task := Task{Mode: rule.Uninstall, Release: withHooks(installed(), hook)}
		p := truth{}.check(t, task, expect{object(hook, isHook), "kept: in-use"}, expect{user, ""})
		assert.Contains(t, p.Verdict(types.UID(hook)).Detail, user.String())
		truth{}.check(t, task, expect{object(hook, isHook), "goes: hook"})

		if !kube.Custom(user.Kind) {
			truth{hidden: sets.New(user.Kind)}.check(t, task, expect{object(hook, isHook), "kept: in-use"})
		}
	}
}

func TestANamesakeInAnotherNamespaceIsNoUser(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: withHooks(installed(), "ConfigMap/a", "Role/a", "Job/a")},
		expect{object("ConfigMap/a", isHook), "goes: hook"}, expect{object("Role/a", isHook), "goes: hook"}, expect{object("Job/a", isHook), "goes: hook"},
		expect{object("Pod/elsewhere@other", having(naming("ConfigMap/a"), saying("a"))), ""}, expect{object("Pod/other-kind", having(naming("Secret/a"))), ""},
		expect{object("RoleBinding/theirs@other", having(binding("Role/a", "x"))), ""})
}

func TestAnAccountInUseKeepsItsBindingsAndTheirRoles(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: withHooks(installed(), "ServiceAccount/a", "RoleBinding/a", "Role/a", "Job/a")}
	hooks := func(fate string) []expect {
		return []expect{
			{object("ServiceAccount/a", isHook), fate}, {object("RoleBinding/a", isHook, having(binding("Role/a", "a"))), fate},
			{object("Role/a", isHook, having(granting("get", kube.ServiceAccount, "a"))), fate},
			{object("Job/a", isHook, having(runsAs("a"))), "goes: hook"}, {object("Pod/a", ownedBy("Job/a"), having(runsAs("a"), saying("a"))), "goes: descendant"},
		}
	}
	truth{}.check(t, task, hooks("goes: hook")...)
	truth{}.check(t, task, append(hooks("kept: in-use"), expect{object("Pod/theirs", having(runsAs("a"))), ""})...)
}

func TestManifestsAndKeptObjectsAreUsersToo(t *testing.T) {
	shop := withHooks(installed("Deployment/pinned"), "ConfigMap/for-blog", "ConfigMap/for-pinned", "ConfigMap/owner")
	truth{others: []*inventory.Inventory{with(release("blog"), stored("Deployment/blog", naming("ConfigMap/for-blog")))}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("ConfigMap/for-blog", isHook), "kept: in-use"}, expect{object("ConfigMap/for-pinned", isHook), "kept: in-use"},
		expect{object("Deployment/pinned", ours, pinned, having(naming("ConfigMap/for-pinned", "ConfigMap/owned"))), "kept: keep-policy"},
		expect{object("ConfigMap/owner", isHook), "kept: in-use"}, expect{object("ConfigMap/owned", ownedBy("ConfigMap/owner")), "kept: live-owner"})
}

func TestKeptHistoryKeepsWhatARollbackNeedsUnlessAFlagNamesIt(t *testing.T) {
	shop := withHooks(with(installed(), stored("Deployment/web", runsAs("bot"), naming("ConfigMap/env", "Secret/key"), saying("migrate"))),
		"ServiceAccount/bot", "RoleBinding/bot", "ConfigMap/env", "Secret/key", "Job/migrate", "Job/seed")
	for history, fate := range map[bool]string{true: "kept: in-use", false: "goes: hook"} {
		truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{KeepHistory: history, DeleteData: true}},
			expect{object("ServiceAccount/bot", isHook), fate}, expect{object("RoleBinding/bot", isHook, having(binding("Role/a", "bot"))), fate},
			expect{object("ConfigMap/env", isHook), fate}, expect{object("Job/migrate", isHook), fate},
			expect{object("Secret/key", isHook), "goes: hook"}, expect{object("Job/seed", isHook), "goes: hook"})
	}
}

func TestTheManifestGoesThoughOthersUseItAndTheyAreNamed(t *testing.T) {
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: installed("ConfigMap/settings", "Deployment/web")},
		expect{object("ConfigMap/settings", ours), "goes: manifest"}, expect{object("Deployment/web", ours, having(naming("ConfigMap/settings"))), "goes: manifest"},
		expect{object("Deployment/theirs", having(naming("ConfigMap/settings"))), ""})
	uses := p.UsedByOthers()
	require.Len(t, uses, 1)
	assert.Equal(t, ref("Deployment/theirs"), uses[0].User.Ref)
}

func TestAWordThatNamesAnOwnObjectOutlivesItsDigest(t *testing.T) {
	shop := withHooks(with(installed(), stored("Deployment/web", saying("migrate", "hunter2"))), "Job/migrate")
	assert.Equal(t, []*kube.Spec{{Pointers: []kube.Pointer{{Ref: ref("Job/migrate"), UseOnly: true}}}}, shop.ResolveWords()[ref("Deployment/web")])
}

func TestADeleteIsOfferedOnlyIfItPassesTheGuards(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	shop := withHooks(installed(), "Secret/free", "Secret/used", "Secret/owner")
	shop.CRDFolder.Insert(ref(definition))
	p := truth{forReport: true, objects: []*kube.Object{
		object("Secret/free", isHook), object("Secret/used", isHook), object("Pod/theirs", having(naming("Secret/used", "ConfigMap/shop-used"))),
		object("Secret/owner", isHook), object("ConfigMap/pinned", ownedBy("Secret/owner"), pinned),
		object(definition), object("Widget/theirs@other"),
		object("ConfigMap/shop-free"), object("ConfigMap/shop-used"), object("PersistentVolumeClaim/shop-data", bound),
	}}.plan(Task{Mode: rule.Uninstall, Release: shop})
	safe := map[types.UID]bool{}
	for uid, hint := range p.Hints() {
		safe[uid] = hint.Safe
	}
	assert.Equal(t, map[types.UID]bool{
		"Secret/free": true, "ConfigMap/shop-free": true,
		"Secret/used": false, "Secret/owner": false, definition: false, "ConfigMap/shop-used": false, "PersistentVolumeClaim/shop-data": false,
	}, safe)
}
