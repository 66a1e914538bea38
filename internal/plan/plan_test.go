package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// expect is an object, and its fate. An empty fate means that the plan does not mention it.
type expect struct {
	*kube.Object
	fate string
}

func (c truth) check(t *testing.T, task Task, expected ...expect) *Plan {
	t.Helper()
	want := map[string]string{}
	for _, e := range expected {
		if c.objects = append(c.objects, e.Object); e.fate != "" {
			want[string(e.UID)] = e.fate
		}
	}
	p := c.plan(task)
	assert.Equal(t, want, fates(p))
	return p
}

func TestAnOlderRevisionProvesOnlyWhatStillNamesTheRelease(t *testing.T) {
	shop := release("shop", "ConfigMap/latest", "ConfigMap/adopted", "ConfigMap/namesake")
	shop.Manifest[ref("ConfigMap/old")], shop.Manifest[ref("ConfigMap/reused")] = inventory.Listing{}, inventory.Listing{}
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("ConfigMap/latest", ours), "goes: manifest"},
		expect{object("ConfigMap/old", ours), "goes: manifest"},
		expect{object("ConfigMap/reused"), "kept: unproven"},
		expect{object("ConfigMap/adopted", of("heir", "demo")), "kept: other-release"},
		expect{object("ConfigMap/namesake", of("shop", "other")), "kept: other-release"})
}

func TestLiveAnnotationsSettleATie(t *testing.T) {
	both := []string{"ConfigMap/marked", "ConfigMap/unmarked"}
	truth{others: []*inventory.Inventory{release("heir", both...)}}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", both...)},
		expect{object("ConfigMap/marked", ours), "goes: manifest"},
		expect{object("ConfigMap/unmarked"), "kept: other-release"})
}

func TestAHookMustHaveRunAndStillBeOne(t *testing.T) {
	shop := release("shop")
	for _, name := range []string{"Job/ran", "Job/replaced", "Job/shared", "Secret/password", "Namespace/extra"} {
		shop.Hooks[ref(name)] = inventory.Hook{Ran: true}
	}
	shop.Hooks[ref("Pod/test")] = inventory.Hook{}
	twin := release("twin")
	twin.Hooks[ref("Job/shared")] = inventory.Hook{}
	truth{others: []*inventory.Inventory{twin}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Job/ran", isHook), "goes: hook"},
		expect{object("Job/replaced"), "kept: unproven"},
		expect{object("Pod/test", isHook), "kept: unproven"},
		expect{object("Job/shared", isHook), "kept: other-release"},
		expect{object("Secret/password", isHook), "kept: data"},
		expect{object("Namespace/extra", isHook), "kept: shared"})
}

func TestACorruptNeighbourMayListAnyHook(t *testing.T) {
	shop, neighbour := release("shop", "ConfigMap/settings"), release("broken")
	shop.Hooks[ref("Job/migrate")], neighbour.Corrupt = inventory.Hook{Ran: true}, true
	truth{others: []*inventory.Inventory{neighbour}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("ConfigMap/settings", ours), "goes: manifest"},
		expect{object("Job/migrate", isHook), "kept: other-release"})
}

func TestOneOwnerThatStaysKeepsADependent(t *testing.T) {
	truth{hidden: sets.New(widget)}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "Deployment/web", "Deployment/pinned")},
		expect{object("Deployment/web", ours), "goes: manifest"},
		expect{object("ReplicaSet/web-1", ownedBy("Deployment/web"), of("before", "demo")), "goes: descendant"},
		expect{object("Pod/web-1-a", ownedBy("ReplicaSet/web-1")), "goes: descendant"},
		expect{object("ConfigMap/theirs"), ""},
		expect{object("Pod/shared", ownedBy("ReplicaSet/web-1", "ConfigMap/theirs")), "kept: live-owner"},
		expect{object("Pod/unknown", ownedBy("ReplicaSet/web-1", "Widget/unreadable")), "kept: live-owner"},
		expect{object("Pod/relic", ownedBy("ReplicaSet/web-1", "Relic/unserved")), "kept: live-owner"},
		expect{object("Deployment/pinned", ours, pinned), "kept: keep-policy"},
		expect{object("ReplicaSet/pinned-1", ownedBy("Deployment/pinned")), "kept: keep-policy"})
}

func TestGuardsCannotBindWhatGoesWithItsOwner(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "StatefulSet/db")},
		expect{object("StatefulSet/db", ours), "goes: manifest"},
		expect{object("PersistentVolumeClaim/scratch", ownedBy("StatefulSet/db")), "goes: descendant"},
		expect{object("ConfigMap/pinned", ownedBy("StatefulSet/db"), pinned), "taken: descendant"},
		// The collector never resolves a namespaced owner of a cluster-scoped object.
		expect{object("ClusterRole/pinned", ownedBy("StatefulSet/db"), pinned), "kept: keep-policy"})
}

func TestAKeptObjectIsNotOutvotedByWhatItOwns(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "ConfigMap/a", "ConfigMap/b")},
		expect{object("ConfigMap/a", ours, pinned, ownedBy("ConfigMap/b")), "kept: keep-policy"},
		expect{object("ConfigMap/b", ours, ownedBy("ConfigMap/a")), "kept: keep-policy"})
}

func TestADanglingObjectNeedsALead(t *testing.T) {
	shop := release("shop", "Service/front")
	shop.Manifest[ref("Deployment/web")] = inventory.Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "web"})}
	truth{others: []*inventory.Inventory{release("shop-2")}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("EndpointSlice/by-owner", ownedBy("Service/front")), "goes: dangling"},
		expect{object("Pod/by-owners-parent", ownedBy("ReplicaSet/web-6d4b")), "goes: dangling"},
		expect{object("Pod/by-selector", ownedBy("ReplicaSet/x"), label("app", "web")), "goes: dangling"},
		expect{object("Pod/by-label", ownedBy("ReplicaSet/x"), label(track.Instance, "shop")), "goes: dangling"},
		expect{object("Pod/by-prefix", ownedBy("Job/shop-seed")), "goes: dangling"},
		expect{object("Pod/longer-name", ownedBy("Job/shop-2-seed")), ""},
		expect{object("Pod/other-word", ownedBy("Job/shopping")), ""},
		expect{object("Pod/other-instance", ownedBy("ReplicaSet/x"), label("app", "web"), label(track.Instance, "shop-old")), ""},
		expect{object("EndpointSlice/name-without-record", ownedBy("Service/shop-old-web")), ""},
		expect{object("Pod/namesake@other", ownedBy("Job/shop-seed@other"), label(track.Instance, "shop")), ""},
		expect{object("Pod/no-lead", ownedBy("ReplicaSet/x")), ""})
}

func TestTrackingLabelsProveOnlyPiecesOfWorkloads(t *testing.T) {
	shop, twin := release("shop"), release("twin")
	shop.Tracking.Insert(kube.Tracking{Workload: "deployment-web"}, kube.Tracking{Release: "shop", Namespace: "demo"})
	twin.Tracking.Insert(kube.Tracking{Workload: "deployment-web"})
	mine := label(track.Release, "shop")
	truth{others: []*inventory.Inventory{twin}}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Pod/orphan", mine), "goes: tracked"},
		expect{object("Pod/far@other", mine, label(track.ReleaseNamespace, "demo")), "goes: tracked"},
		expect{object("Pod/namesake@other", mine), ""},
		expect{object("Pod/visitor", mine, label(track.ReleaseNamespace, "other")), ""},
		expect{object("Pod/ambiguous", label(track.Workload, "deployment-web")), ""},
		expect{object("Job/hook", mine, isHook), "kept: unproven"},
		expect{object("ConfigMap/copied", mine), "kept: unproven"})
}

func TestAClaimNeedsTheExactNameAndTheLabels(t *testing.T) {
	set := func(o *kube.Object) {
		o.Set = &kube.ClaimSet{Templates: []string{"data"}, Labels: labels.Set{"app": "db"}}
	}
	rival := func(o *kube.Object) { o.Set = &kube.ClaimSet{Templates: []string{"data-a"}} }
	db := label("app", "db")
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "StatefulSet/db", "StatefulSet/a-b"), Options: facts.Options{DeleteData: true}},
		expect{object("StatefulSet/db", ours, set), "goes: manifest"},
		expect{object("PersistentVolumeClaim/data-db-0", db), "goes: claim"},
		expect{object("PersistentVolumeClaim/data-db-1"), ""},
		expect{object("PersistentVolumeClaim/data-db-01", db), ""},
		expect{object("PersistentVolumeClaim/data-db-2-0", db), ""},
		expect{object("PersistentVolumeClaim/data-db-3", db), "kept: in-use"},
		expect{object("Pod/backup", mounting("data-db-3")), ""},
		expect{object("StatefulSet/a-b", ours, set), "goes: manifest"},
		expect{object("StatefulSet/b", rival), ""},
		expect{object("PersistentVolumeClaim/data-a-b-0", db), "kept: data"})
}

func TestAnotherReleasesSetKeepsItsClaimsThoughItGoesWithItsOwner(t *testing.T) {
	set := func(o *kube.Object) { o.Set = &kube.ClaimSet{Templates: []string{"data"}} }
	truth{others: []*inventory.Inventory{release("next", "StatefulSet/db", "StatefulSet/won")}}.check(t,
		Task{Mode: rule.Uninstall, Release: release("shop", "Widget/db", "StatefulSet/won"), Options: facts.Options{DeleteData: true}},
		expect{object("Widget/db", ours), "goes: manifest"},
		expect{object("StatefulSet/db", ownedBy("Widget/db"), set), "taken: descendant"},
		expect{object("PersistentVolumeClaim/data-db-0"), "kept: other-release"},
		expect{object("StatefulSet/won", ours, set), "goes: manifest"},
		expect{object("PersistentVolumeClaim/data-won-0"), "goes: claim"})
}

func TestWhatBelongsToAKeptObjectIsListed(t *testing.T) {
	set := func(o *kube.Object) { o.Set = &kube.ClaimSet{Templates: []string{"data"}} }
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "StatefulSet/db", "Service/db"), Options: facts.Options{DeleteData: true}},
		expect{object("StatefulSet/db", ours, pinned, set), "kept: keep-policy"},
		expect{object("PersistentVolumeClaim/data-db-0"), "kept: data"},
		expect{object("Service/db", ours, pinned), "kept: keep-policy"},
		expect{object("Endpoints/db"), "kept: live-owner"})
}

func TestCascadeOrphanKeepsDependents(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "Deployment/web", "ConfigMap/owned", "Service/web"), Options: facts.Options{Cascade: metav1.DeletePropagationOrphan}},
		expect{object("Deployment/web", ours), "goes: manifest"},
		expect{object("ConfigMap/owned", ours, ownedBy("Deployment/web")), "goes: manifest"},
		expect{object("ReplicaSet/web-1", ownedBy("Deployment/web")), "kept: live-owner"},
		expect{object("Pod/orphan", label(track.Release, "shop")), "kept: orphaned"},
		expect{object("Service/web", ours), "goes: manifest"},
		expect{object("Endpoints/web"), "goes: descendant"})
}

func TestOldHistoryProvesOnlyWhatDangles(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.KeptHistory, Release: release("shop", "Deployment/web", "ConfigMap/settings")},
		expect{object("ConfigMap/settings", ours), "kept: abandoned"},
		expect{object("Pod/orphan", label(track.Release, "shop")), "kept: unproven"},
		expect{object("ReplicaSet/web-1", ownedBy("Deployment/web")), "goes: dangling"})
}

func TestAContainerIsBlockedByWhatItHolds(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	task := Task{Mode: rule.Uninstall, Release: release("shop", definition, "Widget/ours", "Namespace/extra")}
	objects := func(container, contents string) []expect {
		return []expect{
			{object(definition, ours), container}, {object("Widget/theirs@other"), contents},
			{object("Widget/ours", ours), "goes: manifest"},
			{object("Namespace/extra", ours), "goes: manifest"}, {object("ServiceAccount/default@extra"), ""},
		}
	}
	truth{}.check(t, task, objects("blocked: collateral", "kept: collateral")...)

	p := truth{hidden: sets.New(kube.Secret)}.check(t, task, expect{object("Namespace/extra", ours), "blocked: collateral"})
	assert.Contains(t, p.Verdicts[0].Detail, "could not be read")

	task.AllowCollateral = true
	truth{}.check(t, task, objects("goes: manifest", "taken: collateral")...)
}

func TestWhatARoleNamesIsListedButNeverProven(t *testing.T) {
	shop := release("shop")
	shop.Written = sets.New(ref("Secret/password"), ref("ConfigMap/lock"))
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteData: true}},
		expect{object("Secret/password"), "kept: unproven"},
		expect{object("ConfigMap/lock", ownedBy("Pod/gone")), "kept: unproven"})
}

func TestTheReleasesOwnDeadAPIDoesNotHoldItsNamespace(t *testing.T) {
	c := truth{undiscovered: sets.New("metrics.k8s.io")}
	c.check(t, Task{Mode: rule.Uninstall, Release: release("shop", "APIService/v1.metrics.k8s.io"), Options: facts.Options{DeleteNamespace: true}},
		expect{object("APIService/v1.metrics.k8s.io", ours), "goes: manifest"}, expect{object("Namespace/demo"), "goes: requested"})
	c.check(t, Task{Mode: rule.Uninstall, Release: release("shop"), Options: facts.Options{DeleteNamespace: true}},
		expect{object("APIService/v1.metrics.k8s.io"), ""}, expect{object("Namespace/demo"), "kept: shared"})
}

func TestAWebhookIsDeadOnlyIfAllItsServicesGo(t *testing.T) {
	calls := func(services ...kube.Ref) edit { return func(o *kube.Object) { o.Backends = services } }
	task := Task{Mode: rule.Uninstall, Release: release("shop", "Service/web", "Service/pinned")}
	objects := func(dead string) []expect {
		return []expect{
			{object("Service/pinned", ours, pinned), "kept: keep-policy"},
			{object("ValidatingWebhookConfiguration/dead", calls(ref("Service/web"))), dead},
			{object("ValidatingWebhookConfiguration/mixed", calls(ref("Service/web"), kube.Ref{})), "kept: shared"},
			{object("ValidatingWebhookConfiguration/served", calls(ref("Service/pinned"))), ""},
			{object("ValidatingWebhookConfiguration/namesake", calls(ref("Service/web@other"))), ""},
		}
	}
	truth{}.check(t, task, objects("blocked: dead-backend")...)
	task.DeleteWebhooks = true
	truth{}.check(t, task, objects("goes: requested")...)
}

func TestASweepTakesOnlyWhatTheCollectorHasLongOwed(t *testing.T) {
	young := func(o *kube.Object) { o.Created = now.Add(-time.Minute) }
	truth{}.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{MinAge: 10 * time.Minute}},
		expect{object("ReplicaSet/old", ownedBy("Deployment/gone")), "goes: dangling"},
		expect{object("Pod/old", ownedBy("ReplicaSet/old")), "goes: descendant"},
		expect{object("Pod/young", ownedBy("ReplicaSet/old"), young), "kept: too-young"},
		expect{object("Pod/ownerless", label(track.Release, "long-gone")), ""},
		expect{object("Pod/relic", ownedBy("Relic/unserved")), "kept: live-owner"},
		expect{object("Secret/token", ownedBy("Deployment/gone")), "kept: data"},
		expect{object("Namespace/tenant", ownedBy("ClusterRole/gone")), "kept: shared"},
		expect{object("Service/stuck", deleted(time.Hour, metav1.FinalizerDeleteDependents)), "goes: foreground"},
		expect{object("EndpointSlice/remade", ownedBy("Service/stuck"), young), "goes: dangling"},
		expect{object("Service/going", deleted(time.Second, metav1.FinalizerDeleteDependents)), "kept: too-young"})
}

func TestASweepFreesAnObjectThatLosesOneOfTwoOwnersOnTheWay(t *testing.T) {
	c := truth{traced: map[types.UID]facts.Trace{"ConfigMap/swept": {Proof: rule.Dangling.Gives}, "Service/stuck": {Proof: rule.Foreground.Gives}}}
	c.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{Closed: true}},
		expect{object("ConfigMap/stays"), ""},
		expect{object("Service/stuck", ownedBy("ConfigMap/swept", "ConfigMap/stays"), deleted(time.Hour, metav1.FinalizerDeleteDependents)), "goes: foreground"})
}

func TestASweepKeepsJobsThatWouldRunAgain(t *testing.T) {
	done := func(o *kube.Object) { o.Succeeded, o.Managers = o.Created, []string{"kubectl-create"} }
	truth{others: []*inventory.Inventory{release("shop", "Job/migrate")}}.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{Jobs: true}},
		expect{object("Job/ownerless", done), "goes: finished"},
		expect{object("Pod/ownerless-a", ownedBy("Job/ownerless")), "goes: descendant"},
		expect{object("Job/commit", done, ownedBy("GitRepo/fleet")), "goes: finished"},
		expect{object("Job/running"), ""},
		expect{object("Job/migrate", done, ours), "kept: would-rerun"},
		expect{object("Job/argo", done, annotation("argocd.argoproj.io/tracking-id", "app")), "kept: would-rerun"},
		expect{object("Job/flux", done, label("kustomize.toolkit.fluxcd.io/name", "app")), "kept: would-rerun"},
		expect{object("CronJob/nightly"), ""},
		expect{object("Job/nightly-1", done, ownedBy("CronJob/nightly")), "kept: would-rerun"},
		expect{object("Job/export", done), "kept: data"},
		expect{object("PersistentVolumeClaim/export", ownedBy("Job/export")), ""})
}

func steps(p *Plan, stage Stage) map[types.UID]Action {
	actions := map[types.UID]Action{}
	for _, step := range p.Steps(stage) {
		actions[step.Object().UID] = step.Action()
	}
	return actions
}

func TestATerminatingOwnerHoldsItsDependentsAndTheOperator(t *testing.T) {
	c := truth{objects: []*kube.Object{
		object("Widget/db", ours, deleted(time.Minute, "example.com/backup")), object("Pod/db-0", ownedBy("Widget/db")),
		object("Deployment/operator", ours, having(runsAs("bot"))),
	}}
	task := Task{Mode: rule.Uninstall, Release: with(release("shop", "Widget/db"), bot(granting("update", widget)))}
	assert.Empty(t, steps(c.plan(task), Rest))

	task.RemoveFinalizers = []string{"example.com/backup"}
	assert.Equal(t, map[types.UID]Action{"Widget/db": Unfinalize}, steps(c.plan(task), Rest))
}

func TestForegroundDeletionIgnoresDependentsMadeSinceItBegan(t *testing.T) {
	slice := object("EndpointSlice/web-a", ownedBy("Service/web"))
	c := truth{objects: []*kube.Object{object("Service/web", ours, deleted(time.Minute, metav1.FinalizerDeleteDependents)), slice}}
	task := Task{Mode: rule.Uninstall, Release: release("shop", "Service/web")}
	assert.Equal(t, map[types.UID]Action{slice.UID: Delete}, steps(c.plan(task), Rest))

	slice.Created = now
	assert.Equal(t, map[types.UID]Action{slice.UID: Delete, "Service/web": Free}, steps(c.plan(task), Rest))
}

func TestOnlyOverduePodsAreForced(t *testing.T) {
	grace := func(o *kube.Object) { o.GracePeriod = 30 * time.Second }
	c := truth{objects: []*kube.Object{object("Pod/overdue", deleted(time.Minute), grace), object("Pod/stopping", deleted(-time.Second), grace)}}
	task := Task{Mode: rule.Uninstall, Release: release("shop", "Pod/overdue", "Pod/stopping")}
	assert.Empty(t, steps(c.plan(task), Rest))

	task.ForcePods = true
	assert.Equal(t, map[types.UID]Action{"Pod/overdue": Force}, steps(c.plan(task), Rest))
}

func TestANameAloneDoesNotJustifyForce(t *testing.T) {
	stuck := func(o *kube.Object) { deleted(time.Hour, "example.com/hold")(o); o.GracePeriod = time.Second }
	task := Task{Mode: rule.Uninstall, Release: release("shop", "Job/seed"), Options: facts.Options{ForcePods: true, RemoveFinalizers: []string{"example.com/hold"}}}
	c := truth{traced: map[types.UID]facts.Trace{"Pod/just-deleted": {Proof: rule.Dangling.Gives, Sent: true}}}
	p := c.check(t, task,
		expect{object("Pod/ours", ownedBy("Job/seed"), stuck), "goes: dangling"},
		expect{object("Pod/stranger", ownedBy("Job/shop-2-seed"), stuck), "kept: unproven"},
		expect{object("Pod/just-deleted", ownedBy("Job/shop-2-seed"), stuck), "goes: dangling"})
	assert.Equal(t, map[types.UID]Action{"Pod/ours": Force}, steps(p, Rest))
}

func TestOwnersOfDependentsWithoutALeadAreJournaled(t *testing.T) {
	c := truth{objects: []*kube.Object{
		object("Widget/db", ours), object("ConfigMap/x", ownedBy("Widget/db")), object("Secret/y", ownedBy("ConfigMap/x")),
	}}
	task := Task{Mode: rule.Uninstall, Release: release("shop", "Widget/db")}
	assert.Equal(t, sets.New(facts.Note{UID: "ConfigMap/x"}), c.plan(task).Untraceable())

	truth{}.check(t, task, expect{c.objects[2], ""})
	truth{traced: map[types.UID]facts.Trace{"ConfigMap/x": {Journaled: true}}}.check(t, task, expect{c.objects[2], "goes: descendant"})
}

func TestCountSpellsPlurals(t *testing.T) {
	for noun, want := range map[string]string{
		"Pod": "2 Pods", "Ingress": "2 Ingresses", "NetworkPolicy": "2 NetworkPolicies", "Gateway": "2 Gateways", "Endpoints": "2 Endpoints",
	} {
		assert.Equal(t, want, hint.Count(2, noun))
	}
	assert.Equal(t, "1 Pod", hint.Count(1, "Pod"))
}
