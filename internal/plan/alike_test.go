package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

func TestWhoCountsAsTheRelease(t *testing.T) {
	shop := installed().withBot(granting("create", Secret)).stores("Deployment/web", running("manager-python-openapi-generator"), naming("Secret/tls"))
	shop.Manifest[ref("Deployment/web")] = Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "web", "tier": "front"})}
	blog := release("blog")
	blog.Manifest[ref("Deployment/blog")] = Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "blog"})}
	for name, c := range map[string]struct {
		edits []edit
		fate  string
	}{
		"its image":                  {[]edit{writtenBy("Shop_Operator")}, "goes: generated"},
		"its whole selector":         {[]edit{writtenBy("manager"), label("app", "web"), label("tier", "front")}, "goes: generated"},
		"a part of its selector":     {[]edit{writtenBy("manager"), label("app", "web")}, "kept: unproven"},
		"a name that any may have":   {[]edit{writtenBy("OpenAPI-Generator")}, "kept: unproven"},
		"an unknown program":         {[]edit{writtenBy("timoni")}, "kept: unproven"},
		"a stranger as well":         {[]edit{writtenBy("timoni", "ShopOperator")}, "kept: unproven"},
		"another release's label":    {[]edit{byOperator, label(track.Instance, "wiki")}, "kept: unproven"},
		"another release's selector": {[]edit{byOperator, label("app", "blog")}, "kept: unproven"},
		"naming what mounts it":      {[]edit{writtenBy("manager"), annotationsName("web")}, "kept: unproven"},
	} {
		p := truth{others: []*Inventory{blog}, objects: []*Object{object("Secret/tls", c.edits...)}}.plan(Task{Mode: Uninstall, Release: shop, Options: Options{DeleteGenerated: true}})
		assert.Equal(t, c.fate, fates(p)["Secret/tls"], name)
	}
}

func TestAnObjectUnderAFreedNameGoesOnlyIfAnEndingPodPutItBack(t *testing.T) {
	names := []string{"Service/config", "Service/redeployed", "Service/restored", "Deployment/web", "Secret/login"}
	shop := installed(names...).withBot(granting("create", Service), granting("create", Secret), granting("create", Deployment)).stores("Pod/db")
	freed := func() truth {
		c := truth{traced: map[types.UID]Trace{}}
		for _, name := range names {
			c.traced[types.UID("old "+name)] = Trace{Ref: ref(name), Proof: ProofManifest, Sent: true}
		}
		return c
	}
	task := Task{Mode: Uninstall, Release: shop}
	freed().check(t, task, expect{object("Pod/db", ours), "goes: manifest"},
		expect{object("Service/config", byOperator), "goes: manifest"},
		expect{object("Service/redeployed", writtenBy("kluctl")), "kept: unproven"},
		expect{object("Service/restored", ours, writtenBy("helm", "velero-server")), "kept: unproven"},
		expect{object("Deployment/web", byOperator), "kept: unproven"}, expect{object("Secret/login", byOperator), "kept: unproven"})
	freed().check(t, task, expect{object("Service/config", byOperator), "kept: unproven"})

	shop.UninstallBegan = now.Add(-time.Hour)
	truth{}.check(t, task, expect{object("Service/config", byOperator, createdAt(shop.UninstallBegan.Add(time.Second))), "goes: manifest"})
	truth{}.check(t, task, expect{object("Service/config", byOperator, createdAt(now)), "kept: unproven"})
}

func TestAnObjectThatLostHelmsAnnotationsWasDetached(t *testing.T) {
	task := Task{Mode: Uninstall, Release: installed("ConfigMap/detached", "Service/web")}
	detached := object("ConfigMap/detached", writtenBy("helm"))
	p := truth{}.check(t, task, expect{detached, "kept: unproven"}, expect{object("Service/web", ours), "goes: manifest"})
	resumed(p).check(t, task, expect{detached, "kept: unproven"})
	truth{hidden: sets.New(Service)}.check(t, task, expect{detached, "kept: unproven"})
	truth{}.check(t, task, expect{detached, "goes: manifest"}, expect{object("Service/web", writtenBy("helm")), "goes: manifest"})
}

func TestTrackingLabelsProveNeitherACopyNorARunningOrphan(t *testing.T) {
	tracked, ended := label(track.Release, "shop"), func(o *Object) { o.Spec = &Spec{Ended: true} }
	copied := expect{object("Job/copy", tracked, ended, writtenBy("kubectl-create")), "kept: unproven"}
	truth{}.check(t, Task{Mode: Uninstall, Release: installed()}, copied, expect{object("Job/own", tracked, writtenBy("helm")), "goes: tracked"})

	task := Task{Mode: SweepRelease, Release: &Inventory{ReleaseID: ReleaseID{Name: "shop", Namespace: "demo"}}}
	truth{}.check(t, task, copied, expect{object("Pod/done", tracked, ended), "goes: tracked"}, expect{object("Pod/runs", tracked), "kept: abandoned"})
	task.Mode, task.DeleteAbandoned = SweepAbandoned, true
	truth{}.check(t, task, copied, expect{object("Pod/runs", tracked), "goes: abandoned"})
}

func TestALeaseThatIsOlderThanTheReleaseStays(t *testing.T) {
	truth{}.check(t, Task{Mode: Uninstall, Release: installed("Pod/web")}, expect{object("Pod/web", ours), "goes: manifest"},
		expect{object("Lease/older", heldBy("web"), createdAt(now.AddDate(0, 0, -3))), "kept: unproven"})
}

func TestASweepTakesOnlyJobsThatAreKnownNotToComeBack(t *testing.T) {
	done, generated := func(o *Object) { o.Succeeded = o.Created }, func(o *Object) { o.GenerateName = "run-" }
	task := Task{Mode: SweepAll, Options: Options{Jobs: true}}
	truth{}.check(t, task,
		expect{object("Job/hook", done, isHook, writtenBy("helm")), "goes: finished"},
		expect{object("Job/upgrade", done, label("upgrade.cattle.io/plan", "server"), writtenBy("system-upgrade-controller")), "goes: finished"},
		expect{object("Job/run-x", done, generated, writtenBy("scheduler")), "goes: finished"},
		expect{object("Job/by-hand", done, writtenBy("kubectl-create", "kube-controller-manager")), "goes: finished"},
		expect{object("Job/rendered-hook", done, isHook, writtenBy("kubectl-client-side-apply")), "kept: would-rerun"},
		expect{object("Job/run-y", done, generated, writtenBy("Terraform")), "kept: would-rerun"},
		expect{object("Job/unknown", done, writtenBy("timoni")), "kept: would-rerun"})
	task.JobSelector = labels.Everything()
	truth{}.check(t, task, expect{object("Job/unknown", done, writtenBy("timoni")), "goes: finished"})
}

func TestTheWriterOfTheRecordIsHelm(t *testing.T) {
	shop := withHooks(installed(), "Job/migrate")
	hook := object("Job/migrate", isHook, writtenBy("pulumi-resource-kubernetes"))
	truth{}.check(t, Task{Mode: Uninstall, Release: shop}, expect{hook, "kept: unproven"})
	shop.Managers = sets.New("pulumi-resource-kubernetes")
	truth{}.check(t, Task{Mode: Uninstall, Release: shop}, expect{hook, "goes: hook"})
}

func TestAReleaseWithADeployersMarksIsManaged(t *testing.T) {
	managed := func(c truth, r *Inventory) bool { return c.plan(Task{Mode: FindManager, Release: r}).Doubt != nil }
	for name, mark := range map[string]func(*Inventory){
		"Flux":        func(r *Inventory) { r.Marks = sets.New(Mark{Key: fluxHelmRelease, Value: "shop", Qualifier: "hub"}) },
		"Fleet":       func(r *Inventory) { r.FleetBundle = "apps-shop" },
		"k3s":         func(r *Inventory) { r.Deployer = K3s },
		"Cluster API": func(r *Inventory) { r.Deployer = ClusterAPI },
	} {
		r := installed()
		mark(r)
		assert.True(t, managed(truth{}, r), name)
	}
	chart := object("HelmChart/shop", func(o *Object) { o.Spec = &Spec{AsksFor: []ReleaseID{{Name: "shop", Namespace: "demo"}}} })
	assert.True(t, managed(truth{objects: []*Object{chart}}, installed()))
	assert.False(t, managed(truth{objects: []*Object{object("HelmRelease/shop", having())}}, installed()), "it is for another cluster")
}

func TestASubchartsCRDIsListedForItsUseAndNeverForItsAge(t *testing.T) {
	definition := object("CustomResourceDefinition/widgets.example.com", writtenBy("helm"), createdAt(installed().Installed))
	shop := installed()
	shop.HasSubcharts = true
	task := Task{Mode: Uninstall, Release: shop}
	assert.False(t, truth{}.check(t, task, expect{definition, ""}).NeedsChart())
	task.DeleteCRDs = true
	assert.True(t, truth{}.check(t, task, expect{definition, ""}).NeedsChart())

	shop.stores("ClusterRole/operator", granting("update", widget))
	assert.False(t, truth{}.check(t, task, expect{definition, "kept: unproven"}).Hints()[definition.UID].Safe)
}
