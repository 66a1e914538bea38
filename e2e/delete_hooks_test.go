package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// creations counts the objects of a resource that the scene's commands have created.
func creations(s *scene.Scene, since lab.AuditMark, resource string) (count int) {
	for _, r := range s.Writes(since) {
		if r.Verb == "create" && r.Object.Resource == resource && r.Response.Code == http.StatusCreated {
			count++
		}
	}
	return count
}

func TestADeleteHookLeavesAKeptClaimAndNamespaceAsTheyAre(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		const claim, events = "PersistentVolumeClaim/backups", "pre-install,pre-delete"
		archive := s.In(s.Namespace + "-archive")
		s.Install(s.NewChart(claimWith("backups", hookOn(events, keepAnnotation)) +
			document("v1", "Namespace", archive.Namespace, hookOn(events, keepAnnotation), "") +
			jobWith("snapshot", "app", hookOn(events))))
		archive.Create(document("v1", "Secret", "theirs", "", ""))
		uid, mark := s.Get(claim).GetUID(), s.Mark()

		s.Uninstall().Exits(0).Lists("kept", "keep-policy", claim, "Namespace/"+archive.Namespace)
		assert.Equal(t, uid, s.Get(claim).GetUID(), "the claim was replaced by an empty one")
		s.Intact(claim, "Namespace/"+archive.Namespace)
		archive.Intact("Secret/theirs")
		assert.Equal(t, []string{"snapshot"}, jobsStarted(s, mark), "a Job has to be replaced, or it would not run")
		s.HoldsOnly(claim)
	})
}

func TestAHookThatOwnsAClaimStaysUnlessTheDataIsToGo(t *testing.T) {
	s := scene.New(t)
	const database, claim = "ConfigMap/database", "PersistentVolumeClaim/database-1"
	s.Install(s.NewChart(configMapWith("database", hookOn("pre-install")) + configMapWith("cache", hookOn("pre-install"))))
	s.Create(claimWith("database-1", ""), s.Create(configMapWith("instance", ""), s.Get(database)))
	s.Create(configMapWith("cache-index", ""), s.Get("ConfigMap/cache"))

	result := s.Uninstall("--keep-history").Exits(0).Lists("kept", "data", database).Lists("removed", "hook", "ConfigMap/cache")
	assert.Contains(t, result.Entry(database).Detail, claim)
	s.HoldsOnly(database, "ConfigMap/instance", claim, scene.Record)

	s.Uninstall("--delete-data").Exits(0).Lists("removed", "", database, claim)
	s.HoldsOnly()
}

func TestHooksWithGeneratedNamesGoAndALaterLookAlikeStays(t *testing.T) {
	s := scene.New(t)
	generated := func(prefix, events string) string {
		return jobWith(`""`, "app", "generateName: "+prefix+", "+hookOn(events, deleteOnFailure))
	}
	s.Install(s.NewChart(generated("migrate-", "pre-install") + generated("farewell-", "pre-delete")))
	ours := scene.Ref(s.List("Job")[0])
	stranger := scene.Ref(s.Create(generated("migrate-", "pre-install")))
	s.Settle(2)

	mark := s.Mark()
	s.Uninstall().Exits(0).Lists("removed", "hook", ours).Lists("kept", "unproven", stranger)
	assert.Equal(t, 1, creations(s, mark, "jobs"), "the pre-delete hook should run")
	assert.Equal(t, []string{stranger}, s.Contents().Refs("Job/"))
}

func TestADeleteHookThatIsAListHasEachItemCreatedAndRemoved(t *testing.T) {
	s := scene.New(t, scene.Helm4)
	items := "items: [" + configMapNamed("first", "") + ", " + configMapNamed("second", "") + "]"
	stranger := lookAlike(s)
	s.Install(s.NewChart(document("v1", "List", "notes", hookOn("pre-delete", deleteOnSuccess), items)))

	mark := s.Mark()
	s.Uninstall().Exits(0).Lists("removed", "hook", "ConfigMap/first", "ConfigMap/second")
	assert.Equal(t, 2, creations(s, mark, "configmaps"))
	s.HoldsOnly(stranger)
}

func TestADeleteHookThatIsACRDIsLeftAsItIsWithItsObjects(t *testing.T) {
	s := scene.New(t, scene.Helm4)
	s.Install(s.NewChart(widgetDefinitionWith(s, hookOn("pre-install,pre-delete")) + configMapWith("settings", "")))
	tenant := s.Neighbour()
	tenant.Create(preciousWidget)

	s.Uninstall().Exits(0).Lists("kept", "shared", widgetCRD(s)).Lists("removed", "manifest", "ConfigMap/settings")
	s.Intact(widgetCRD(s))
	tenant.Intact("Widget/precious")
	s.HoldsOnly()
}
