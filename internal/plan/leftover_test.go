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

var byOperator = writtenBy("ShopOperator")

func annotationsName(names ...string) edit {
	return func(o *kube.Object) { o.NamesInAnnotations = names }
}

// resumed returns the cluster as a later run sees it, which knows only what the plan has journaled.
func resumed(p *Plan) truth {
	c := truth{memory: new(facts.NewMemory())}
	c.memory.Recall(facts.ParseNotes(facts.FormatNotes(p.Untraceable())))
	return c
}

func TestALeaseGoesOnlyIfItsHolderIsAPodThatGoesByItsWholeName(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: installed("ReplicaSet/web", "StatefulSet/db", "Pod/web")}
	truth{others: []*inventory.Inventory{{ReleaseID: kube.ReleaseID{Name: "shop", Namespace: "other"}}}}.check(t, task,
		expect{object("ReplicaSet/web", ours), "goes: manifest"}, expect{object("Pod/web-x2x9z", ownedBy("ReplicaSet/web")), "goes: descendant"},
		expect{object("StatefulSet/db", ours), "goes: manifest"}, expect{object("Pod/db-1", ownedBy("StatefulSet/db")), "goes: descendant"},
		expect{object("Pod/web", ours), "goes: manifest"}, expect{object("Pod/web-x2x9z-theirs"), ""},

		expect{object("Lease/bare", heldBy("web-x2x9z")), "goes: lease"},
		expect{object("Lease/uuid", heldBy("web-x2x9z_0b1c")), "goes: lease"},
		expect{object("Lease/suffixed@kube-system", heldBy("web-x2x9z-external-controller")), "goes: lease"},
		expect{object("Lease/ordinal", heldBy("db-1_0b1c")), "goes: lease"},
		expect{object("Lease/marked", heldBy("web-x2x9z"), pinned), "kept: keep-policy"},

		expect{object("Lease/longer-ordinal", heldBy("db-10_0b1c")), ""},
		expect{object("Lease/longer-name", heldBy("db-1-backup-7d9c5_0b1c")), ""},
		expect{object("Lease/other-workload", heldBy("web-extras-7d9c5-abcde_0b1c")), ""},
		expect{object("Lease/pod-that-stays", heldBy("web-x2x9z-theirs_0b1c")), ""},
		expect{object("Lease/namesakes@kube-system", heldBy("db-1_0b1c")), ""},
		expect{object("Lease/free", heldBy("")), ""})
}

func TestALeaseStaysProvenUntilSomebodyElseTakesIt(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: installed("Pod/web")}
	for holder, fate := range map[string]string{"web_0b1c": "goes: lease", "": "goes: lease", "standby_77aa": "kept: unproven"} {
		c := truth{memory: new(facts.NewMemory())}
		first := c.check(t, task, expect{object("Pod/web", ours), "goes: manifest"}, expect{object("Lease/lock", heldBy("web_0b1c")), "goes: lease"})
		first.Remember()
		assert.Equal(t, types.UID("Pod/web"), first.Verdict("Lease/lock").Wait.For.UID, "it waits for its holder to end")
		c.check(t, task, expect{object("Lease/lock", heldBy(holder)), fate})

		if fate != "goes: lease" {
			fate = ""
		}
		resumed(first).check(t, task, expect{object("Lease/lock", heldBy(holder)), fate})
	}
}

func TestAHookOfAPrunedRevisionNeedsEverySign(t *testing.T) {
	byHelm, instance := writtenBy("helm"), label(track.Instance, "shop")
	truth{others: []*inventory.Inventory{withHooks(release("blog"), "Job/blogs")}}.check(t, Task{Mode: rule.Uninstall, Release: installed()},
		expect{object("Job/by-instance", isHook, byHelm, instance), "goes: hook"},
		expect{object("Job/by-tracking", isHook, byHelm, label(track.Release, "shop")), "goes: hook"},
		expect{object("Secret/data", isHook, byHelm, instance), "kept: data"},
		expect{object("Job/blogs", isHook, byHelm, instance), "kept: other-release"},
		expect{object("Job/no-hook", byHelm, instance), "kept: unproven"},
		expect{object("Job/by-hand", isHook, writtenBy("kubectl-create"), instance), "kept: unproven"},
		expect{object("Job/no-manager", isHook, instance), "kept: unproven"},
		expect{object("Job/older", isHook, byHelm, instance, createdAt(now.AddDate(0, 0, -2).Add(-time.Second))), "kept: unproven"},
		expect{object("Job/unlabelled", isHook, byHelm), ""},
		expect{object("Job/elsewhere@other", isHook, byHelm, instance), ""})
}

func TestAnObjectIsGeneratedOnlyIfTheReleaseWroteItAndPointsAtIt(t *testing.T) {
	shop := with(installed(), bot(granting("create", kube.Secret), granting("create", kube.Service), granting("create", kube.Claim)),
		stored("Role/lock", granting("update", kube.Secret, "by-role"), granting("get", kube.Secret, "read-only")),
		stored("Deployment/web", runsAs("bot"), saying("by-word", "kube-system/kubelet", "not-a-claim"), naming(
			"Secret/mounted", "Secret/older", "Secret/by-hand", "Secret/synced", "Secret/annotated-by-hand", "Secret/taken-over",
			"ConfigMap/no-right", "Secret/shared", "Secret/blogs", "Secret/for-theirs", "Secret/pinned", "PersistentVolumeClaim/cache")))
	blog := with(release("blog"), stored("Deployment/blog", naming("Secret/blogs")))
	objects := func(generated, claim, used string) []expect {
		return []expect{
			{object("Secret/mounted", byOperator), generated},
			{object("Secret/by-word", byOperator), generated},
			{object("Secret/by-role", byOperator), generated},
			{object("Secret/by-label", byOperator, label(track.Instance, "shop")), generated},
			{object("Secret/annotated-by-hand", writtenBy("ShopOperator", "kubectl-annotate")), generated},
			{object("Service/kubelet@kube-system", byOperator), generated},
			{object("PersistentVolumeClaim/cache", byOperator), claim},
			{object("Secret/pinned", byOperator, pinned), "kept: keep-policy"},

			{object("Secret/unnamed", byOperator), ""},
			{object("Secret/read-only", byOperator), ""},
			{object("Secret/by-word@other", byOperator), "kept: unproven"},
			{object("Secret/by-label@other", byOperator, label(track.Instance, "shop")), "kept: unproven"},
			{object("PersistentVolumeClaim/not-a-claim", byOperator), ""},

			{object("Secret/older", byOperator, createdAt(shop.Installed.Add(-time.Second))), ""},
			{object("Secret/by-hand", writtenBy("kubectl-create")), "kept: unproven"},
			{object("Secret/synced", writtenBy("externalsecrets.external-secrets.io/db")), "kept: unproven"},
			{object("Secret/taken-over", writtenBy("ShopOperator", "kubectl-client-side-apply")), "kept: unproven"},

			{object("ConfigMap/no-right", byOperator), "kept: unproven"},

			{object("Secret/shared", byOperator), used},
			{object("CronJob/backup", having(naming("Secret/shared"))), ""},
			{object("Secret/blogs", byOperator), used},
			{object("Secret/for-theirs", byOperator, annotationsName("theirs")), "kept: unproven"},
			{object("Widget/theirs", having()), ""},
		}
	}
	c, task := truth{others: []*inventory.Inventory{blog}}, Task{Mode: rule.Uninstall, Release: shop}
	p := c.check(t, task, objects("kept: generated", "kept: generated", "kept: generated")...)
	assert.Equal(t, "--delete-generated", p.Verdict("Secret/by-role").Flags.String())
	assert.Equal(t, "--delete-generated --delete-data", p.Verdict("Secret/mounted").Flags.String(), "the same pods mount a claim that stays")
	assert.Equal(t, "--delete-generated --delete-data", p.Verdict("PersistentVolumeClaim/cache").Flags.String())

	task.DeleteGenerated, task.DeleteData = true, true
	c.check(t, task, objects("goes: generated", "goes: generated", "kept: in-use")...)
}

func TestAGeneratedObjectStaysIfItsUsersCannotBeRead(t *testing.T) {
	shop := with(installed(), bot(granting("create", kube.Secret)), stored("Deployment/web", naming("Secret/tls")))
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}}
	truth{hidden: sets.New(kube.CronJob)}.check(t, task, expect{object("Secret/tls", byOperator), "kept: in-use"})
	truth{unreadable: sets.New[types.UID]("Deployment/unread")}.check(t, task, expect{object("Secret/tls", byOperator), "kept: in-use"}, expect{object("Deployment/unread"), ""})
	truth{recordsRead: []string{"other"}}.check(t, task, expect{object("Secret/tls", byOperator), "kept: other-release"})
}

func TestRightsThatTheClusterGrantsCountAsTheCharts(t *testing.T) {
	shop := with(installed(), stored("Deployment/web", runsAs("bot"), running("shop-operator"), naming("Secret/tls")), stored("RoleBinding/edit", binding("ClusterRole/edit", "bot")))
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}}
	for verb, fate := range map[string]string{"create": "goes: generated", "get": "kept: unproven"} {
		truth{}.check(t, task, expect{object("Secret/tls", byOperator), fate}, expect{object("ClusterRole/edit", having(granting(verb, kube.Secret))), ""})
	}
}

func TestASecretThatPointsBackAtTheReleaseNeedsNoRights(t *testing.T) {
	shop := with(installed(), stored("Widget/cert", naming("Secret/tls", "Secret/no-way-back")), stored("Ingress/web", naming("Secret/ingress")))
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}}
	secrets := []expect{
		{object("Secret/tls", byOperator, annotationsName("cert", "issuer")), "goes: generated"},
		{object("Secret/ingress", byOperator, annotationsName("for-ingress", "issuer")), "goes: generated"},
		{object("Secret/no-way-back", byOperator, annotationsName("issuer")), "kept: unproven"},
		{object("Widget/issuer", having()), ""},
	}
	p := truth{}.check(t, task, append(secrets,
		expect{object("Ingress/web", ours), "goes: manifest"},
		expect{object("Widget/for-ingress", ownedBy("Ingress/web"), having(naming("Secret/ingress"))), "goes: descendant"})...)
	resumed(p).check(t, task, secrets...)
}

func TestTheKeyToDataThatStaysNeedsDeleteData(t *testing.T) {
	shop := with(installed("Widget/db"), bot(granting("create", kube.Secret)))
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}}
	instance := label(track.Instance, "shop")
	staying := []expect{
		{object("Secret/password", byOperator, instance), "kept: data"},
		{object("PersistentVolumeClaim/data", writtenBy("kubectl-create")), ""},
		{object("Secret/unrelated", byOperator, instance), "goes: generated"},
	}
	p := truth{}.check(t, task, append(staying, expect{object("Widget/db", ours), "goes: manifest"},
		expect{object("Pod/db", ownedBy("Widget/db"), having(naming("Secret/password", "PersistentVolumeClaim/data"))), "goes: descendant"})...)
	resumed(p).check(t, task, staying...)

	task.DeleteData, staying[0].fate = true, "goes: generated"
	resumed(p).check(t, task, staying...)
}

func TestALeaseThatAnotherProcessHoldsIsNotGenerated(t *testing.T) {
	shop := with(installed(), bot(granting("create", kube.Lease), granting("update", kube.Lease, "expired", "renewed")))
	renewed := func(o *kube.Object) { o.Spec.Lock.Expires = now.Add(time.Minute) }
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}},
		expect{object("Lease/expired", byOperator, heldBy("crashed_0b1c")), "goes: generated"},
		expect{object("Lease/renewed", byOperator, heldBy("elsewhere_0b1c"), renewed), "kept: in-use"})
}

func TestOnlyHelmsObjectsOfAReleaseThatNobodyHasOrWantsAreAbandoned(t *testing.T) {
	byHelm, shop := writtenBy("helm"), kube.ReleaseID{Name: "shop", Namespace: "demo"}
	task := Task{Mode: rule.SweepRelease, Release: &inventory.Inventory{ReleaseID: shop}}
	objects := func(abandoned, dependent, claim string) []expect {
		return []expect{
			{object("Deployment/web", ours, byHelm), abandoned}, {object("Pod/web", ownedBy("Deployment/web"), having()), dependent},
			{object("Secret/login", ours, byHelm), abandoned}, {object("PersistentVolumeClaim/uploads", ours, byHelm), claim},
			{object("ConfigMap/pinned", ours, byHelm, pinned), "kept: keep-policy"},
			{object("Secret/mirrored", ours, writtenBy("reflector")), "kept: unproven"},
			{object("ConfigMap/blogs", of("blog", "demo"), byHelm), ""},
		}
	}
	truth{}.check(t, task, objects("kept: abandoned", "kept: live-owner", "kept: abandoned")...)

	task.DeleteAbandoned = true
	withSpec := objects("goes: abandoned", "goes: descendant", "kept: data")
	withSpec[0].Spec = newSpec(naming("PersistentVolumeClaim/uploads"))
	truth{}.check(t, task, withSpec...)

	settings := object("ConfigMap/settings", ours, byHelm)
	asks := func(id kube.ReleaseID) edit {
		return func(o *kube.Object) { o.Spec = &kube.Spec{AsksFor: []kube.ReleaseID{id}} }
	}
	truth{recordsRead: []string{"demo"}}.check(t, task, expect{settings, "kept: unproven"})
	truth{hidden: sets.New(kube.FluxHelmRelease)}.check(t, task, expect{settings, "kept: unproven"})
	truth{}.check(t, task, expect{settings, "kept: unproven"}, expect{object("HelmRelease/app@flux", asks(shop)), ""})
	truth{}.check(t, task, expect{settings, "goes: abandoned"}, expect{object("HelmRelease/app@flux", asks(kube.ReleaseID{Name: "shop", Namespace: "moved"})), ""})
}

func TestDeleteAllLiftsOnlyTheChartsOwnPolicyOnAnUnusedCRD(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	shop := installed(definition, "ConfigMap/pinned")
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteCRDs: true, DeleteKeptCRDs: true}}
	truth{}.check(t, task, expect{object(definition, ours, pinned), "kept: keep-policy"}) // someone annotated the live one

	shop.Manifest[ref(definition)] = inventory.Listing{Latest: true, Keep: true}
	truth{}.check(t, task, expect{object(definition, ours, pinned), "goes: requested"}, expect{object("ConfigMap/pinned", ours, pinned), "kept: keep-policy"})
	truth{}.check(t, task, expect{object(definition, ours, pinned), "kept: keep-policy"}, expect{object("Widget/theirs@other"), ""})
	truth{}.check(t, task, expect{object(definition, ours, pinned, argoKeeps), "kept: other-deployer"})

	task.DeleteKeptCRDs = false
	p := truth{}.check(t, task, expect{object(definition, ours, pinned), "kept: keep-policy"})
	assert.Equal(t, "--delete-all", p.Verdict(definition).Flags.String())
}

func TestASubchartsCRDIsTheReleasesOnlyIfHelmCreatedItForTheInstall(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	shop := installed()
	shop.CRDFolder, shop.SubchartCRDs = sets.New(ref(definition)), map[kube.Ref][]string{ref(definition): {"stack"}}
	task := Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteCRDs: true}}
	created := func(before time.Duration) edit { return createdAt(shop.Installed.Add(-before)) }
	byHelm := writtenBy("helm")
	truth{}.check(t, task, expect{object(definition, byHelm, created(time.Minute)), "goes: requested"})
	truth{}.check(t, task, expect{object(definition, byHelm, created(time.Minute+time.Second)), "kept: unproven"})
	truth{}.check(t, task, expect{object(definition, byHelm, created(-time.Hour)), "kept: unproven"})
	truth{}.check(t, task, expect{object(definition, writtenBy("kubectl"), created(time.Second)), "kept: unproven"})

	second := release("second")
	second.Charts = sets.New("stack")
	truth{others: []*inventory.Inventory{second}}.check(t, task, expect{object(definition, byHelm, created(time.Second)), "kept: other-release"})
}

func TestWhatTheUninstallLeavesBrokenIsSaid(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	shop := with(installed("Service/web", "Secret/password", "PersistentVolumeClaim/uploads"), stored("StatefulSet/db", runsAs("default"), naming("Secret/password")))
	set := &kube.ClaimSet{Templates: []string{"data"}}
	shop.Manifest[ref("StatefulSet/db")], shop.CRDFolder = inventory.Listing{Latest: true, Set: set}, sets.New(ref(definition))
	volume := func(claim string, retained bool) edit {
		return func(o *kube.Object) {
			o.Spec = &kube.Spec{Volume: &kube.VolumeUse{Claim: kube.OwnerKey{Ref: ref(claim), UID: types.UID(claim)}, Retained: retained}}
		}
	}
	converts := func(o *kube.Object) { o.CallsWebhook, o.Spec = true, &kube.Spec{Webhook: new(ref("Service/web"))} }
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("Service/web", ours), "goes: manifest"}, expect{object("Secret/password", ours), "goes: manifest"},
		expect{object("StatefulSet/db", ours, func(o *kube.Object) { o.Set = set }), "goes: manifest"},
		expect{object("PersistentVolumeClaim/uploads", ours), "goes: manifest"}, expect{object("PersistentVolumeClaim/data-db-0"), "kept: data"},
		expect{object("PersistentVolume/retained", volume("PersistentVolumeClaim/uploads", true)), "kept: released"},
		expect{object("PersistentVolume/deleted", volume("PersistentVolumeClaim/uploads", false)), ""},
		expect{object("PersistentVolume/still-bound", volume("PersistentVolumeClaim/data-db-0", true)), ""},
		expect{object(definition, converts), "kept: shared"},
		expect{object("Widget/held@other", func(o *kube.Object) { o.Finalizers = []string{"example.com/backup"} }), ""},
		expect{object("Widget/free@other", func(o *kube.Object) { o.Finalizers = []string{metav1.FinalizerDeleteDependents} }), ""})

	assert.Equal(t, facts.RenewClaimRef, p.Verdict("PersistentVolume/retained").Cure)
	assert.Equal(t, facts.StopConversion, p.Verdict(definition).Cure)
	require.Len(t, p.Stranded(), 1)
	assert.Equal(t, ref("Widget/held@other"), p.Stranded()[0].Ref)
}

func TestWhatAnOrphanFinalizerSetFreeSurvivesALaterRun(t *testing.T) {
	task := Task{Mode: rule.Uninstall, Release: installed("ReplicaSet/web")}
	tracked := label(track.Release, "shop")
	p := truth{memory: new(facts.NewMemory())}.check(t, task, expect{object("ReplicaSet/web", ours, orphanFinalizer), "goes: manifest"},
		expect{object("Pod/web", tracked, ownedBy("ReplicaSet/web")), "kept: live-owner"})
	p.Remember()
	resumed(p).check(t, task, expect{object("Pod/web", tracked), "kept: orphaned"}, expect{object("Pod/stray", tracked), "goes: tracked"})
}
