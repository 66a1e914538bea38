package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func createdAt(moment time.Time) edit { return func(o *kube.Object) { o.Created = moment } }

func withHooks(r *inventory.Inventory, texts ...string) *inventory.Inventory {
	for _, text := range texts {
		r.Hooks[ref(text)] = inventory.Hook{Ran: true}
	}
	return r
}

func TestANameIsNoProof(t *testing.T) {
	shop := withHooks(release("shop", "ConfigMap/helms", "ConfigMap/fluxs", "ConfigMap/old", "ConfigMap/by-hand", "Service/annotated", "Service/adopted"),
		"Job/by-sdk", "Job/by-hand")
	annotatedBy := func(manager string) edit { return func(o *kube.Object) { o.AnnotatedBy = manager } }
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("ConfigMap/helms", writtenBy("kubectl-edit", "Helm")), "goes: manifest"},
		expect{object("ConfigMap/fluxs", writtenBy("helm-controller")), "goes: manifest"},
		expect{object("ConfigMap/old"), "goes: manifest"},
		expect{object("ConfigMap/by-hand", writtenBy("kubectl-create")), "kept: unproven"})
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Service/annotated", ours, writtenBy("deploy-bot"), annotatedBy("deploy-bot")), "goes: manifest"},
		expect{object("Service/adopted", ours, writtenBy("kubectl-annotate"), annotatedBy("kubectl-annotate")), "goes: manifest"},
		expect{object("Job/by-sdk", isHook, writtenBy("deploy-bot")), "goes: hook"},
		expect{object("Job/by-hand", isHook, writtenBy("kubectl-annotate")), "kept: unproven"})
}

func TestOtherDeployersKeepWhatPlainHelmWouldLeave(t *testing.T) {
	fluxs := func(name string) edit {
		return func(o *kube.Object) {
			o.Labels[kube.FluxNameLabel], o.Labels["helm.toolkit.fluxcd.io/namespace"] = name, "flux"
		}
	}
	argoHook := annotation("argocd.argoproj.io/hook", "PreSync")
	shop := withHooks(release("shop", "Deployment/web"), "Job/argos", "Job/by-argo", "Job/marked", "Job/both", "Job/own-flux", "Job/other-flux", "Job/fleets")
	shop.Marks = sets.New(kube.MarksOf(nil, object("Job/both", argoHook).Annotations)...)
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Deployment/web", ours, argoKeeps, fluxs("shop")), "goes: manifest"},
		expect{object("ReplicaSet/web-1", ownedBy("Deployment/web"), argoKeeps), "goes: descendant"},
		expect{object("ConfigMap/marked", ownedBy("Deployment/web"), argoKeeps), "taken: descendant"},
		expect{object("Job/argos", isHook, argoTracks), "kept: other-deployer"},
		expect{object("Job/by-argo", isHook, writtenBy("helm", "argocd-controller")), "kept: other-deployer"},
		expect{object("Job/marked", isHook, annotation("kapp.k14s.io/delete-strategy", "orphan")), "kept: other-deployer"},
		expect{object("Job/both", isHook, argoHook, annotation("argocd.argoproj.io/sync-options", "Replace=true")), "goes: hook"},
		expect{object("Job/own-flux", isHook, fluxs("shop")), "goes: hook"},
		expect{object("Job/other-flux", isHook, fluxs("blog")), "kept: other-deployer"},
		expect{object("Job/fleets", isHook, label("objectset.rio.cattle.io/hash", "1a2b")), "kept: other-deployer"})

	tracked := label(track.Release, "shop")
	truth{}.check(t, Task{Mode: rule.SweepRelease, Release: &inventory.Inventory{ReleaseID: shop.ReleaseID}},
		expect{object("Job/argos", tracked, argoTracks), "kept: other-deployer"},
		expect{object("Job/own-flux", tracked, fluxs("shop")), "kept: abandoned"},
		expect{object("Job/other-flux", tracked, fluxs("blog")), "kept: other-deployer"})
}

func TestAnOwnerOfSomethingGuardedStaysUnlessPlainHelmDeletesIt(t *testing.T) {
	shop := withHooks(release("shop", "Widget/listed"), "Widget/db", "ConfigMap/cache", "Widget/mounted")
	task := Task{Mode: rule.Uninstall, Release: shop}
	objects := func(db, below string) []expect {
		return []expect{
			{object("Widget/listed", ours), "goes: manifest"},
			{object("PersistentVolumeClaim/listed", ownedBy("Widget/listed")), "goes: descendant"},
			{object("ConfigMap/cache", isHook), "goes: hook"},
			{object("Secret/cache", ownedBy("ConfigMap/cache")), "goes: descendant"},
			{object("Widget/db", isHook), db},
			{object("Pod/db", ownedBy("Widget/db"), mounting("db")), below},
			{object("PersistentVolumeClaim/db", ownedBy("Pod/db")), below},
		}
	}
	truth{}.check(t, task, objects("kept: data", "kept: live-owner")...)
	task.DeleteData = true
	truth{}.check(t, task, append(objects("goes: hook", "goes: descendant"),
		expect{object("Widget/mounted", isHook), "kept: in-use"},
		expect{object("PersistentVolumeClaim/mounted", ownedBy("Widget/mounted")), "kept: live-owner"},
		expect{object("Pod/strangers", mounting("mounted")), ""})...)
}

func TestAClaimThatOnlyAnEarlierRevisionListsIsData(t *testing.T) {
	shop := release("shop", "PersistentVolumeClaim/latest")
	shop.Manifest[ref("PersistentVolumeClaim/earlier")], shop.Manifest[ref("Namespace/earlier")] = inventory.Listing{}, inventory.Listing{}
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("PersistentVolumeClaim/latest", ours), "goes: manifest"},
		expect{object("PersistentVolumeClaim/earlier", ours), "kept: data"},
		expect{object("Namespace/earlier", ours), "kept: shared"},
		expect{object("Secret/theirs@earlier"), ""})
}

func TestWhatADueHookDoesWithTheObjectThatHasItsName(t *testing.T) {
	replaces, onlyOnFailure := inventory.DeletePolicy{BeforeCreation: true}, inventory.DeletePolicy{OnFailure: true}
	for name, c := range map[string]struct {
		live   *kube.Object
		policy inventory.DeletePolicy
		ran    bool
		want   HookStart
	}{
		"an account":                  {object("ServiceAccount/x", isHook), replaces, false, HookReplaces},
		"an account, by the policy":   {object("ServiceAccount/x", isHook), onlyOnFailure, true, HookUsesExisting},
		"an account to be kept":       {object("ServiceAccount/x", isHook, pinned), replaces, true, HookUsesExisting},
		"a claim":                     {object("PersistentVolumeClaim/x", isHook), replaces, true, HookUsesExisting},
		"a Secret":                    {object("Secret/x", isHook), replaces, true, HookUsesExisting},
		"a Namespace":                 {object("Namespace/x", isHook), replaces, true, HookUsesExisting},
		"a CRD":                       {object("CustomResourceDefinition/x", isHook), replaces, true, HookUsesExisting},
		"an owner of data":            {object("Widget/owner", isHook), replaces, true, HookUsesExisting},
		"a Job":                       {object("Job/x", isHook, pinned), replaces, false, HookReplaces},
		"a Job of an earlier try":     {object("Job/x", isHook), onlyOnFailure, true, HookReplaces},
		"a Job that never ran":        {object("Job/x", isHook), onlyOnFailure, false, HookRefused},
		"a Job that Helm would leave": {object("Job/x", isHook, pinned), onlyOnFailure, true, HookRefused},
		"a Job that owns data":        {object("Job/owner", isHook), replaces, true, HookRefused},
		"no hook":                     {object("ServiceAccount/x"), replaces, true, HookRefused},
		"another release's":           {object("Secret/x", isHook, of("blog", "demo")), replaces, true, HookRefused},
		"Argo CD's":                   {object("ServiceAccount/x", isHook, argoTracks), replaces, true, HookRefused},
	} {
		shop := release("shop")
		shop.Hooks[c.live.Ref] = inventory.Hook{Ran: c.ran}
		cluster := truth{objects: []*kube.Object{c.live, object("PersistentVolumeClaim/owned", ownedBy("Widget/owner", "Job/owner"))}}
		p := cluster.plan(Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DueHooks: map[kube.Ref]inventory.DeletePolicy{c.live.Ref: c.policy}}})
		start, steps := p.StartHook(c.live.Ref, nil)
		assert.Equal(t, c.want, start, name)
		assert.Equal(t, c.want == HookReplaces, len(steps) == 1 && steps[0].Action() == Delete, name)
		assert.Equal(t, c.want == HookRefused, len(p.HookConflicts) == 1, name)
	}
}

func TestADeletePolicyTakesWhatTheRunCreatedButNothingInside(t *testing.T) {
	c := truth{memory: new(facts.NewMemory())}
	for _, uid := range []types.UID{"Secret/expired", "Namespace/empty", "Namespace/used", "CustomResourceDefinition/widgets.example.com"} {
		c.memory.CreatedHooks[uid] = facts.CreatedHook{Expired: true}
	}
	c.memory.CreatedHooks["Secret/lasting"] = facts.CreatedHook{}
	c.check(t, Task{Mode: rule.Uninstall, Release: release("shop")},
		expect{object("Secret/expired", pinned), "goes: hook"},
		expect{object("Secret/lasting"), "kept: data"},
		expect{object("Namespace/empty"), "goes: hook"},
		expect{object("Namespace/used"), "kept: shared"},
		expect{object("Secret/theirs@used"), ""},
		expect{object("CustomResourceDefinition/widgets.example.com"), "kept: shared"})
}

func TestHooksWithoutANameOrAnAnnotation(t *testing.T) {
	generated := func(created time.Time) edit {
		return func(o *kube.Object) { o.GenerateName, o.Created = "migrate-", created }
	}
	shop := release("shop")
	shop.GeneratedHooks = map[kube.Ref]inventory.Hook{ref("Job/migrate-"): {Ran: true, Runs: []inventory.Period{{Start: now.Add(700 * time.Millisecond), End: now.Add(time.Minute)}}}}
	shop.Hooks[ref("ConfigMap/item")], shop.Hooks[ref("ConfigMap/taken")] = inventory.Hook{Ran: true, ListItem: true}, inventory.Hook{Ran: true, ListItem: true}
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Job/migrate-ours", isHook, generated(now)), "goes: hook"},
		expect{object("Job/migrate-before", isHook, generated(now.Add(-time.Second))), "kept: unproven"},
		expect{object("Job/migrate-after", isHook, generated(now.Add(time.Hour))), "kept: unproven"},
		expect{object("Job/migrate-no-hook", generated(now)), ""},
		expect{object("ConfigMap/item", writtenBy("helm")), "goes: hook"},
		expect{object("ConfigMap/taken", writtenBy("kubectl-create")), "kept: unproven"})

	twin := release("twin")
	twin.GeneratedHooks = shop.GeneratedHooks
	truth{others: []*inventory.Inventory{twin}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Job/migrate-either", isHook, generated(now)), "kept: other-release"})
}

func TestTheCRDFolderCountsWhateverTheKindIfHelmWroteIt(t *testing.T) {
	shop := release("shop")
	shop.CRDFolder.Insert(ref("ClusterRole/ours"), ref("ClusterRole/theirs"))
	task := Task{Mode: rule.Uninstall, Release: shop}
	theirs := expect{object("ClusterRole/theirs", writtenBy("kubectl-create")), "kept: unproven"}
	truth{}.check(t, task, theirs, expect{object("ClusterRole/ours", writtenBy("helm")), "kept: shared"})
	task.DeleteCRDs = true
	truth{}.check(t, task, theirs, expect{object("ClusterRole/ours", writtenBy("helm")), "goes: requested"})

	withoutRules := object("ClusterRole/ours", writtenBy())
	truth{}.check(t, task, expect{withoutRules, "kept: unproven"})
	shop.Stamped = []time.Time{withoutRules.Created.Add(time.Second)}
	truth{}.check(t, task, expect{withoutRules, "goes: requested"})
}

func TestTheRecordsOfOneNamespaceSayNothingOfAnother(t *testing.T) {
	done := func(o *kube.Object) { o.Succeeded, o.GenerateName = o.Created, "run-" }
	c := truth{recordsRead: []string{"demo"}}
	c.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{Jobs: true}},
		expect{object("Job/here", done, of("gone", "demo")), "goes: finished"},
		expect{object("Job/there@other", done, of("live", "other")), "kept: would-rerun"})
	c.check(t, Task{Mode: rule.Uninstall, Release: withHooks(release("shop", "ClusterRole/listed"), "Job/here", "Job/there@other", "ClusterRole/anywhere")},
		expect{object("ClusterRole/listed", ours), "goes: manifest"},
		expect{object("Job/here", isHook), "goes: hook"},
		expect{object("Job/there@other", isHook), "kept: other-release"},
		expect{object("ClusterRole/anywhere", isHook), "kept: other-release"})
}

func TestOtherRecordsAreAskedForOnlyIfSomethingLacksTheAnnotations(t *testing.T) {
	byController := writtenBy("kube-controller-manager")
	c := truth{recordsRead: []string{}, objects: []*kube.Object{
		object("StatefulSet/db", ours, func(o *kube.Object) { o.Set = &kube.ClaimSet{Templates: []string{"data"}} }),
		object("Pod/db-0", ownedBy("StatefulSet/db"), byController), object("PersistentVolumeClaim/data-db-0", byController),
		object("Service/db", ours), object("Endpoints/db", byController),
	}}
	task := Task{Mode: rule.Uninstall, Release: withHooks(release("shop", "StatefulSet/db", "Service/db"), "Job/migrate")}
	p := c.plan(task)
	p.Untraceable()
	assert.Empty(t, p.Questions.Records)

	c.objects = append(c.objects, object("Job/migrate", isHook))
	assert.Equal(t, sets.New("demo"), c.plan(task).Questions.Records)
}

func TestCollateralIncludesWhatItOwns(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	task := Task{Mode: rule.Uninstall, Release: release("shop", definition)}
	objects := func(container, inside, owned, marked string) []expect {
		return []expect{
			{object(definition, ours), container}, {object("Widget/certificate@other"), inside},
			{object("Secret/key@other", ownedBy("Widget/certificate@other")), owned},
			{object("ConfigMap/deeper@other", ownedBy("Secret/key@other"), pinned), marked},
			{object("ConfigMap/stays@other"), ""},
			{object("Secret/co-owned@other", ownedBy("Widget/certificate@other", "ConfigMap/stays@other")), ""},
		}
	}
	truth{}.check(t, task, objects("blocked: collateral", "kept: collateral", "kept: collateral", "kept: collateral")...)
	task.AllowCollateral = true
	truth{}.check(t, task, objects("goes: manifest", "taken: collateral", "goes: collateral", "taken: collateral")...)
}

func TestFlagsKeepTheirMeaningOnKeptHistory(t *testing.T) {
	shop := withHooks(release("shop"), "Secret/password")
	shop.Manifest[ref("StatefulSet/db")] = inventory.Listing{Latest: true, Set: &kube.ClaimSet{Templates: []string{"data"}}}
	shop.UninstallBegan = now.Add(-time.Hour)
	task := Task{Mode: rule.KeptHistory, Release: shop}
	newer := expect{object("PersistentVolumeClaim/data-db-1", createdAt(now)), "kept: data"}
	truth{}.check(t, task, newer, expect{object("PersistentVolumeClaim/data-db-0"), "kept: data"}, expect{object("Secret/password", isHook), "kept: data"})
	task.DeleteData = true
	truth{}.check(t, task, newer, expect{object("PersistentVolumeClaim/data-db-0"), "goes: claim"}, expect{object("Secret/password", isHook), "goes: hook"})
}

func TestPreconditionsDoNotStarve(t *testing.T) {
	preset := func(name string) edit { return func(o *kube.Object) { o.Finalizers = []string{name} } }
	c := truth{memory: new(facts.NewMemory()), objects: []*kube.Object{
		object("ConfigMap/busy", ours), object("ConfigMap/foreground", ours, preset(metav1.FinalizerDeleteDependents)),
		object("ConfigMap/childless", ours, orphanFinalizer), object("ConfigMap/parent", ours, orphanFinalizer),
		object("Pod/child", ownedBy("ConfigMap/parent"), label(track.Release, "shop")),
	}}
	task := Task{Mode: rule.Uninstall, Release: release("shop", "ConfigMap/busy", "ConfigMap/foreground", "ConfigMap/childless", "ConfigMap/parent")}
	type write struct {
		uidOnly     bool
		propagation metav1.DeletionPropagation
	}
	writes := func() map[types.UID]write {
		p, all := c.plan(task), map[types.UID]write{}
		p.Remember()
		for _, step := range p.Steps(Rest) {
			all[step.Object().UID] = write{step.Write().ResourceVersion == "", step.Write().Propagation}
		}
		return all
	}
	require.Equal(t, map[types.UID]write{
		"ConfigMap/busy": {false, "Background"}, "ConfigMap/foreground": {true, "Background"},
		"ConfigMap/childless": {true, "Background"}, "ConfigMap/parent": {true, "Orphan"},
	}, writes())
	c.memory.NoteConflict("ConfigMap/busy")
	assert.False(t, writes()["ConfigMap/busy"].uidOnly)
	c.memory.NoteConflict("ConfigMap/busy")
	assert.True(t, writes()["ConfigMap/busy"].uidOnly)

	// A change of verdict starts the count anew, and a pod that the finalizer has set free is no leftover.
	c.objects = []*kube.Object{object("ConfigMap/busy", ours, pinned), object("Pod/child", label(track.Release, "shop"))}
	assert.Empty(t, writes())
	c.objects = []*kube.Object{object("ConfigMap/busy", ours)}
	assert.False(t, writes()["ConfigMap/busy"].uidOnly)
}

func TestAnOrphanFinalizerShieldsNothingUnderAForegroundDelete(t *testing.T) {
	for cascade, fate := range map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationBackground: "kept: live-owner", metav1.DeletePropagationForeground: "goes: descendant",
	} {
		truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "Widget/root"), Options: facts.Options{Cascade: cascade}},
			expect{object("Widget/root", ours), "goes: manifest"},
			expect{object("Widget/child", ownedBy("Widget/root"), orphanFinalizer), "goes: descendant"},
			expect{object("PersistentVolumeClaim/data", ownedBy("Widget/child")), fate})
	}
}

func TestAForegroundOwnerDoesNotWaitForWhatOnlyTheCollectorMayDelete(t *testing.T) {
	p := truth{objects: []*kube.Object{
		object("Widget/root", ours, deleted(time.Minute, metav1.FinalizerDeleteDependents)), object("ConfigMap/child", ownedBy("Widget/root"), pinned),
	}}.plan(Task{Mode: rule.Uninstall, Release: release("shop", "Widget/root")})
	steps := p.Steps(Rest)
	require.Len(t, steps, 1)
	assert.Equal(t, Free, steps[0].Action())
}

func TestKeptHistoryRemovesWhatOnlyAnEarlierRevisionLists(t *testing.T) {
	r := release("shop")
	r.Manifest[ref("ConfigMap/dropped")], r.Manifest[ref("ConfigMap/newer")], r.UninstallBegan = inventory.Listing{}, inventory.Listing{}, now.Add(-time.Hour)
	truth{}.check(t, Task{Mode: rule.KeptHistory, Release: r},
		expect{object("ConfigMap/dropped", ours), "goes: manifest"}, expect{object("ConfigMap/newer", ours, createdAt(now)), "kept: unproven"})
}

func TestKeptHistoryListsAllThatAKeptObjectOwns(t *testing.T) {
	shop := release("shop", "ConfigMap/archive")
	truth{}.check(t, Task{Mode: rule.KeptHistory, Release: shop},
		expect{object("ConfigMap/archive", pinned), "kept: keep-policy"},
		expect{object("Secret/child", ownedBy("ConfigMap/archive")), "kept: live-owner"},
		expect{object("PersistentVolumeClaim/grandchild", ownedBy("Secret/child")), "kept: keep-policy"})
}
