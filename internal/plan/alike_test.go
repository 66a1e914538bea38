package plan

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func TestWhoCountsAsTheRelease(t *testing.T) {
	shop := with(installed(), bot(granting("create", kube.Secret)), stored("Deployment/web", running("manager-python-openapi-generator"), naming("Secret/tls")))
	shop.Manifest[ref("Deployment/web")] = inventory.Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "web", "tier": "front"})}
	blog := release("blog")
	blog.Manifest[ref("Deployment/blog")] = inventory.Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "blog"})}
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
		p := truth{others: []*inventory.Inventory{blog}, objects: []*kube.Object{object("Secret/tls", c.edits...)}}.plan(Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{DeleteGenerated: true}})
		assert.Equal(t, c.fate, fates(p)["Secret/tls"], name)
	}
}

func TestAnObjectUnderAFreedNameGoesOnlyIfAnEndingPodPutItBack(t *testing.T) {
	names := []string{"Service/config", "Service/redeployed", "Service/restored", "Deployment/web", "Secret/login"}
	shop := with(installed(names...), bot(granting("create", kube.Service), granting("create", kube.Secret), granting("create", kube.Deployment)), stored("Pod/db"))
	freed := func() truth {
		c := truth{traced: map[types.UID]facts.Trace{}}
		for _, name := range names {
			c.traced[types.UID("old "+name)] = facts.Trace{Ref: ref(name), Proof: rule.Manifest.Gives, Sent: true}
		}
		return c
	}
	task := Task{Mode: rule.Uninstall, Release: shop}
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
	task := Task{Mode: rule.Uninstall, Release: installed("ConfigMap/detached", "Service/web")}
	detached := object("ConfigMap/detached", writtenBy("helm"))
	p := truth{}.check(t, task, expect{detached, "kept: unproven"}, expect{object("Service/web", ours), "goes: manifest"})
	resumed(p).check(t, task, expect{detached, "kept: unproven"})
	truth{hidden: sets.New(kube.Service)}.check(t, task, expect{detached, "kept: unproven"})
	truth{}.check(t, task, expect{detached, "goes: manifest"}, expect{object("Service/web", writtenBy("helm")), "goes: manifest"})
}

func TestTrackingLabelsProveNeitherACopyNorARunningOrphan(t *testing.T) {
	tracked, ended := label(track.Release, "shop"), func(o *kube.Object) { o.Spec = &kube.Spec{Ended: true} }
	copied := expect{object("Job/copy", tracked, ended, writtenBy("kubectl-create")), "kept: unproven"}
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: installed()}, copied, expect{object("Job/own", tracked, writtenBy("helm")), "goes: tracked"})

	task := Task{Mode: rule.SweepRelease, Release: &inventory.Inventory{ReleaseID: kube.ReleaseID{Name: "shop", Namespace: "demo"}}}
	truth{}.check(t, task, copied, expect{object("Pod/done", tracked, ended), "goes: tracked"}, expect{object("Pod/runs", tracked), "kept: abandoned"})
	task.DeleteAbandoned = true
	truth{}.check(t, task, copied, expect{object("Pod/runs", tracked), "goes: abandoned"})
}

func TestAFinishedJobOfALostManifestIsAbandoned(t *testing.T) {
	migration := object("Job/migrate", label(track.Release, "shop"), ours, writtenBy("helm"), func(o *kube.Object) { o.Spec = &kube.Spec{Ended: true} })
	truth{}.check(t, byName(shopInDemo, facts.Options{}), expect{migration, "kept: abandoned"})
	truth{}.check(t, byName(shopInDemo, facts.Options{DeleteAbandoned: true}), expect{migration, "goes: abandoned"})
}

func TestALeaseThatIsOlderThanTheReleaseStays(t *testing.T) {
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: installed("Pod/web")}, expect{object("Pod/web", ours), "goes: manifest"},
		expect{object("Lease/older", heldBy("web"), createdAt(now.AddDate(0, 0, -3))), "kept: unproven"})
}

func TestASweepTakesOnlyJobsThatAreKnownNotToComeBack(t *testing.T) {
	done, generated := func(o *kube.Object) { o.Succeeded = o.Created }, func(o *kube.Object) { o.GenerateName = "run-" }
	task := Task{Mode: rule.SweepAll, Options: facts.Options{Jobs: true}}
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
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop}, expect{hook, "kept: unproven"})
	shop.Managers = sets.New("pulumi-resource-kubernetes")
	truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop}, expect{hook, "goes: hook"})
}

func TestAReleaseWithADeployersMarksIsManaged(t *testing.T) {
	managed := func(c truth, r *inventory.Inventory) bool {
		world, _ := c.listed()
		doubt, _ := FindDoubt(r, world, rule.ManagedDoubts)
		return doubt != nil
	}
	for name, mark := range map[string]func(*inventory.Inventory){
		"Flux": func(r *inventory.Inventory) {
			r.Marks = sets.New(kube.Mark{Key: kube.FluxNameLabel, Value: "shop", Qualifier: "hub"})
		},
		"Fleet":       func(r *inventory.Inventory) { r.FleetBundle = "apps-shop" },
		"k3s":         func(r *inventory.Inventory) { r.Deployer = inventory.K3s },
		"Cluster API": func(r *inventory.Inventory) { r.Deployer = inventory.ClusterAPI },
	} {
		r := installed()
		mark(r)
		assert.True(t, managed(truth{}, r), name)
	}
	chart := object("HelmChart/shop", func(o *kube.Object) {
		o.Spec = &kube.Spec{AsksFor: []kube.ReleaseID{{Name: "shop", Namespace: "demo"}}}
	})
	assert.True(t, managed(truth{objects: []*kube.Object{chart}}, installed()))
	assert.False(t, managed(truth{objects: []*kube.Object{object("HelmRelease/shop", having())}}, installed()), "it is for another cluster")
}

func TestASubchartsCRDIsListedForItsUseAndNeverForItsAge(t *testing.T) {
	definition := object("CustomResourceDefinition/widgets.example.com", writtenBy("helm"), createdAt(installed().Installed))
	shop := installed()
	shop.HasSubcharts = true
	task := Task{Mode: rule.Uninstall, Release: shop}
	assert.False(t, truth{}.check(t, task, expect{definition, ""}).NeedsChart())
	task.DeleteCRDs = true
	assert.True(t, truth{}.check(t, task, expect{definition, ""}).NeedsChart())

	with(shop, stored("ClusterRole/operator", granting("update", widget)))
	assert.False(t, truth{}.check(t, task, expect{definition, "kept: unproven"}).Hints()[definition.UID].Safe)
}
