package plan

import (
	"maps"
	"testing"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// history is a release with these revisions, of which the one numbered deployed runs, since an hour ago.
func history(deployed int, revisions ...*inventory.Inventory) *inventory.Inventory {
	shop := installed()
	for i, revision := range revisions {
		revision.Revision = i + 1
		shop.Revisions = append(shop.Revisions, inventory.Revision{Inventory: revision, Current: i+1 >= deployed, Deployed: now.Add(-time.Hour)})
		for listed, listing := range revision.Manifest {
			listing.Latest = i+1 >= deployed
			shop.Manifest[listed] = listing
		}
		maps.Copy(shop.Hooks, revision.Hooks)
		maps.Copy(shop.Specs, revision.Specs)
	}
	return shop
}

func TestAPruneTakesWhatNoCurrentRevisionLists(t *testing.T) {
	byHelm := writtenBy("helm")
	ended := func(o *kube.Object) { o.Spec = &kube.Spec{Ended: true} }
	shop := history(2,
		withHooks(installed("ConfigMap/shed", "ConfigMap/pinned", "ConfigMap/reused", "ConfigMap/mounted", "PersistentVolumeClaim/shed"), "Job/old", "Job/running", "ConfigMap/hook"),
		withHooks(installed("ConfigMap/deployed"), "Job/current"),
		installed("ConfigMap/failed"))
	objects := func(claim string) []expect {
		return []expect{
			{object("ConfigMap/shed", ours, byHelm), "goes: manifest"}, {object("ConfigMap/unlisted", ours, byHelm), "goes: manifest"},
			{object("Job/old", isHook, byHelm, ended), "goes: hook"}, {object("PersistentVolumeClaim/shed", ours, byHelm, bound), claim},

			{object("ConfigMap/deployed", ours, byHelm), ""}, {object("ConfigMap/failed", ours, byHelm), ""},
			{object("Job/current", isHook, byHelm, ended), ""}, {object("Job/running", isHook, byHelm, having()), ""}, {object("ConfigMap/hook", isHook, byHelm), ""},
			{object("ConfigMap/pinned", ours, byHelm, pinned), "kept: keep-policy"}, {object("ConfigMap/reused", writtenBy("kubectl-create")), ""},
			{object("ConfigMap/mounted", ours, byHelm), "kept: in-use"}, {object("Deployment/theirs", having(naming("ConfigMap/mounted"))), ""},
			{object("ConfigMap/copy", ours, writtenBy("reflector")), ""},
			{object("ConfigMap/of-namesake", ours, byHelm, createdAt(shop.Installed.Add(-time.Second))), ""},
		}
	}
	truth{}.check(t, Task{Mode: rule.Prune, Release: shop}, objects("kept: data")...)
	truth{}.check(t, Task{Mode: rule.Prune, Release: shop, Options: facts.Options{DeleteData: true}}, objects("goes: manifest")...)
}

func TestAPruneKeepsWhatARollbackWouldNeedAndNotCreate(t *testing.T) {
	shop := history(3,
		with(installed("ConfigMap/borrowed", "ConfigMap/own"), stored("Deployment/web", naming("ConfigMap/borrowed", "ConfigMap/own"))),
		with(installed(), stored("Deployment/web", naming("ConfigMap/borrowed"))),
		with(installed(), stored("Deployment/web")))
	truth{}.check(t, Task{Mode: rule.Prune, Release: shop},
		expect{object("ConfigMap/borrowed", ours), "kept: in-use"}, expect{object("ConfigMap/own", ours), "goes: manifest"})
}

func TestAClaimIsSpareOnlyBeyondBothTheLiveAndTheStoredReplicas(t *testing.T) {
	claims := []string{"data-db-0", "data-db-1", "data-db-2", "data-db-3"}
	for name, c := range map[string]struct {
		live, stored, start int
		firstSpare          int
	}{
		"both at two": {2, 2, 0, 2}, "scaled up by hand": {3, 1, 0, 3}, "scaled down by hand": {1, 3, 0, 3},
		"from ordinal one": {2, 2, 1, 3}, "stopped": {0, 1, 0, 4}, "stopped in the chart": {1, 0, 0, 4},
	} {
		t.Run(name, func(t *testing.T) {
			set := func(replicas int) *kube.ClaimSet {
				return &kube.ClaimSet{Templates: []string{"data"}, Replicas: replicas, Start: c.start}
			}
			revision := installed()
			revision.Manifest[ref("StatefulSet/db")] = inventory.Listing{Latest: true, Set: set(c.stored)}
			for flag, spare := range map[bool]string{false: "kept: data", true: "goes: claim"} {
				objects := []expect{{object("StatefulSet/db", ours, having(), func(o *kube.Object) { o.Set = set(c.live) }), ""}}
				for i, claim := range claims {
					objects = append(objects, expect{object("PersistentVolumeClaim/"+claim, madeBySet, bound), map[bool]string{true: spare}[i >= c.firstSpare]})
				}
				truth{}.check(t, Task{Mode: rule.Prune, Release: history(1, revision), Options: facts.Options{DeleteData: flag}}, objects...)
			}
		})
	}
}
