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

// uninstalled is a release whose record went an hour ago. seen says whether the watcher saw it uninstalling.
func uninstalled(seen bool) *inventory.Inventory {
	r := release("shop", "Deployment/web", "ClusterRole/shop")
	r.Installed, r.UninstallEnded = now.AddDate(0, 0, -1), now.Add(-time.Hour)
	r.Stamped = []time.Time{r.Installed.Add(time.Minute)}
	r.Hooks[ref("ConfigMap/hook")], r.Hooks[ref("ClusterRole/hook")], r.Hooks[ref("Job/farewell")] = inventory.Hook{Ran: true}, inventory.Hook{Ran: true}, inventory.Hook{PostDelete: true}
	if seen {
		r.UninstallBegan = r.UninstallEnded.Add(-time.Second)
	}
	return r
}

func TestWhenAReleaseCountsAsUninstalled(t *testing.T) {
	const none = rule.DoubtCause(-1)
	asks := func(id kube.ReleaseID) edit {
		return func(o *kube.Object) { o.Spec = &kube.Spec{AsksFor: []kube.ReleaseID{id}} }
	}
	byHelm, shop := writtenBy("helm"), kube.ReleaseID{Name: "shop", Namespace: "demo"}
	for name, c := range map[string]struct {
		truth
		unseen bool
		want   rule.DoubtCause
	}{
		"its manifest has gone":        {unseen: true, want: none},
		"an object lives on":           {truth: truth{objects: []*kube.Object{object("Deployment/web", ours)}}, want: rule.LivesOn},
		"an object is terminating":     {truth: truth{objects: []*kube.Object{object("Deployment/web", ours, deleted(time.Hour, "a/b"))}}, want: none},
		"an object is kept by policy":  {truth: truth{objects: []*kube.Object{object("Deployment/web", ours, pinned)}}, want: none},
		"all is kept, and it was seen": {truth: truth{objects: []*kube.Object{object("Deployment/web", pinned), object("ClusterRole/shop", pinned)}}, want: none},
		"all is kept, and it was not": {
			truth: truth{objects: []*kube.Object{object("Deployment/web", pinned), object("ClusterRole/shop", pinned)}}, unseen: true, want: rule.LivesOn,
		},
		"another release has adopted an object": {truth: truth{objects: []*kube.Object{object("Deployment/web", of("store", "demo"))}}, unseen: true, want: rule.LivesOn},
		"a revision was missed":                 {truth: truth{objects: []*kube.Object{object("Deployment/web-2", ours, byHelm, createdAt(now))}}, want: rule.LivesOn},
		"a pruned revision left an object":      {truth: truth{objects: []*kube.Object{object("Deployment/old", ours, byHelm)}}, want: none},
		"its own namespace cannot be read":      {truth: truth{hidden: sets.New(kube.Deployment)}, want: rule.Unreadable},
		"only cluster scope cannot be read":     {truth: truth{hidden: sets.New(kube.ClusterRole)}, want: none},
		"its record has moved":                  {truth: truth{others: []*inventory.Inventory{{ReleaseID: shop, StorageNamespace: "flux"}}}, want: rule.InstalledElsewhere},
		"a namesake is in another namespace":    {truth: truth{others: []*inventory.Inventory{{ReleaseID: kube.ReleaseID{Name: "shop", Namespace: "b"}}}}, want: none},
		"a namesake's record is corrupt":        {truth: truth{others: []*inventory.Inventory{{ReleaseID: kube.ReleaseID{Name: "shop"}, Corrupt: true}}}, want: rule.Unreadable},
		"a HelmRelease asks for it":             {truth: truth{objects: []*kube.Object{object("HelmRelease/a", asks(shop))}}, want: rule.StillAskedFor},
		"that HelmRelease is being deleted":     {truth: truth{objects: []*kube.Object{object("HelmRelease/a", asks(shop), deleted(0, "a/b"))}}, want: none},
		"a HelmRelease asks for another":        {truth: truth{objects: []*kube.Object{object("HelmRelease/shop", asks(kube.ReleaseID{Name: "blog"}))}}, want: none},
	} {
		c.objects = append(c.objects, object("ConfigMap/hook", isHook))
		p, got := c.plan(Task{Mode: rule.Finish, Release: uninstalled(!c.unseen)}), none
		if p.Doubt != nil {
			got = p.Doubt.Cause
		}
		assert.Equal(t, c.want, got, name)
		assert.Equal(t, c.want == none, withFate(p, Goes).Has("ConfigMap/hook"), name)
	}
}

func TestAReleaseOfFluxIsInDoubtIfItsHelmReleaseCannotBeLookedFor(t *testing.T) {
	blind, r := truth{hidden: sets.New(kube.FluxHelmRelease)}, uninstalled(true)
	assert.Nil(t, blind.plan(Task{Mode: rule.Finish, Release: r}).Doubt)
	r.Marks = sets.New(kube.Mark{Key: kube.FluxNameLabel, Value: "shop", Qualifier: "flux"})
	require.NotNil(t, blind.plan(Task{Mode: rule.Finish, Release: r}).Doubt)
}

func TestWhatTheWatcherRemoves(t *testing.T) {
	r := with(uninstalled(true), bot(granting("create", kube.Service)))
	r.Manifest[ref("Service/db")], r.Manifest[ref("Service/api")] = inventory.Listing{Latest: true}, inventory.Listing{Latest: true}
	r.Manifest[ref("ConfigMap/dropped")], r.Manifest[ref("CustomResourceDefinition/dropped")] = inventory.Listing{}, inventory.Listing{}
	r.Hooks[ref("ConfigMap/reinstalled")], r.Hooks[ref("Secret/key")] = inventory.Hook{Ran: true}, inventory.Hook{Ran: true}
	cluster := truth{objects: []*kube.Object{
		object("Deployment/web", ours, deleted(time.Hour, metav1.FinalizerDeleteDependents)), object("ReplicaSet/web-1", ownedBy("Deployment/web")),
		object("ConfigMap/hook", isHook), object("ClusterRole/hook", isHook), object("Job/farewell", isHook), object("Secret/key", isHook),
		object("ConfigMap/reinstalled", isHook, createdAt(now)),
		object("ConfigMap/dropped", ours), object("CustomResourceDefinition/dropped", ours),
		object("Service/db", byOperator, createdAt(r.UninstallEnded)), object("Service/api", writtenBy("kubectl-create"), createdAt(r.UninstallEnded)),
		object("Pod/orphan", label(track.Release, "shop")),
	}}
	want := map[string]string{
		"Deployment/web": "goes: manifest", "ReplicaSet/web-1": "goes: descendant",
		"ConfigMap/hook": "goes: hook", "ClusterRole/hook": "goes: hook", "Job/farewell": "goes: hook", "Secret/key": "kept: data",
		"ConfigMap/reinstalled": "kept: unproven",
		"ConfigMap/dropped":     "goes: manifest", "CustomResourceDefinition/dropped": "kept: shared",
		"Service/db": "goes: manifest", "Service/api": "kept: unproven",
		"Pod/orphan": "kept: unproven",
	}
	assert.Equal(t, want, fates(cluster.plan(Task{Mode: rule.Finish, Release: r, Options: facts.Options{DataByLabel: true}})))

	cluster.objects = append(cluster.objects, object("Namespace/demo", label(track.DeleteData, "true")))
	want["ClusterRole/hook"], want["Secret/key"] = "kept: untrusted", "goes: hook"
	assert.Equal(t, want, fates(cluster.plan(Task{Mode: rule.Finish, Release: r, Options: facts.Options{DataByLabel: true, ConfinedTo: "demo"}})))
}

func TestTheOldestJobsThatFitAreChosen(t *testing.T) {
	succeeded := func(hours int) edit {
		return func(o *kube.Object) { o.Succeeded, o.GenerateName = now.Add(-time.Duration(hours)*time.Hour), "run-" }
	}
	p := truth{objects: []*kube.Object{
		object("Pod/dangling", ownedBy("ReplicaSet/gone")),
		object("Job/a-new", succeeded(1)), object("Job/b-old", succeeded(2)), object("Pod/b", ownedBy("Job/b-old")),
		object("Job/c-oldest", succeeded(3)), object("Pod/c1", ownedBy("Job/c-oldest")), object("Pod/c2", ownedBy("Job/c-oldest")),
	}}.plan(Task{Mode: rule.SweepAll, Options: facts.Options{Jobs: true}})
	for limit, want := range map[int][]types.UID{0: {}, 1: {}, 3: {"Job/b-old"}, 4: {"Job/c-oldest"}, 6: {"Job/b-old", "Job/c-oldest"}} {
		assert.Equal(t, want, sets.List(p.OldestJobs(limit)), limit)
	}
}

func TestARenamedReleaseWaitsForItsSuccessorAndLeavesItItsClaims(t *testing.T) {
	set := &kube.ClaimSet{Templates: []string{"data"}}
	old, successor := uninstalled(true), release("store")
	old.Manifest[ref("StatefulSet/db")], successor.Manifest[ref("StatefulSet/db")] = inventory.Listing{Latest: true, Set: set}, inventory.Listing{Latest: true, Set: set}
	old.Marks = sets.New(kube.Mark{Key: kube.FluxNameLabel, Value: "shop", Qualifier: "demo"})
	cluster := truth{objects: []*kube.Object{
		object("Namespace/demo", label(track.DeleteData, "true")),
		object("HelmRelease/shop", func(o *kube.Object) { o.Spec = &kube.Spec{AsksFor: []kube.ReleaseID{successor.ReleaseID}} }),
		object("PersistentVolumeClaim/data-db-0", label(track.Instance, "shop")),
		object("Pod/db-0", ownedBy("StatefulSet/db"), label(track.Instance, "shop")),
		object("Pod/db-1", ownedBy("StatefulSet/db"), label(track.Instance, "store")),
	}}
	task := Task{Mode: rule.Finish, Release: old, Options: facts.Options{DataByLabel: true, ConfinedTo: "demo"}}
	waiting := cluster.plan(task)
	require.NotNil(t, waiting.Doubt)
	assert.Equal(t, rule.AwaitsSuccessor, waiting.Doubt.Cause)

	cluster.others = []*inventory.Inventory{successor}
	assert.Equal(t, map[string]string{"PersistentVolumeClaim/data-db-0": "kept: other-release", "Pod/db-0": "goes: dangling"}, fates(cluster.plan(task)))
}

func TestTheEndpointsOfAServiceThatHelmKeptAreListed(t *testing.T) {
	shop := uninstalled(true)
	shop.Manifest[ref("Service/web")] = inventory.Listing{Latest: true}
	truth{}.check(t, Task{Mode: rule.Finish, Release: shop},
		expect{object("Service/web", ours, pinned), "kept: keep-policy"}, expect{object("Endpoints/web"), "kept: keep-policy"},
		expect{object("Service/theirs", pinned), ""}, expect{object("Endpoints/theirs"), ""})
}
