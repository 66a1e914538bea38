package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

var collectedKinds = []string{"ReplicaSet/", "Pod/", "ControllerRevision/", "EndpointSlice/"}

// litterWithShop leaves what plain Helm does where the collector is off, and returns it.
func litterWithShop(s *scene.Scene) scene.Contents {
	s.Install("shop")
	s.Settle(3)
	s.Helm("uninstall", scene.Release).Exits(0)
	s.AwaitGone("Endpoints/shop-web", "Endpoints/shop-db")
	return s.Settle(3)
}

// goneOwner returns an object that existed, for others to dangle from.
func goneOwner(s *scene.Scene, name string) *scene.Object {
	owner := s.Create(configMapNamed(name, ""))
	s.Delete(scene.Ref(owner), metav1.DeletePropagationBackground)
	return owner
}

func sweepNow(s *scene.Scene, args ...string) scene.Result {
	return s.Tidy(append([]string{"sweep", "--min-age=0s", "--timeout=100s", "-o", "json"}, args...)...)
}

func TestScanListsWhatSweepThenRemovesWithinItsBounds(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	elsewhere := s.Neighbour()
	here, there := litterWithShop(s), litterWithShop(elsewhere)
	owed := here.Refs(collectedKinds...)
	mark := s.Mark()

	assert.Equal(t, owed, s.Tidy("scan", "-o", "json").Exits(2).Report().Refs("planned"))
	assert.Equal(t, owed, sweepNow(s, "--dry-run").Exits(0).Report().Refs("planned"))
	s.Tidy("sweep", "-o", "json").Exits(0).Lists("kept", "too-young", here.Refs("ReplicaSet/", "Pod/shop-db")...)
	sweepNow(s, "--max-deletes=2").Exits(1).Says("--max-deletes")
	require.Empty(t, s.Writes(mark))

	assert.Equal(t, owed, sweepNow(s).Exits(0).Report().Refs("removed"))
	s.HoldsOnly(shopClaim)
	s.Tidy("scan").Exits(0)
	elsewhere.Unchanged(there)
	writes := s.Writes(mark)
	require.NotEmpty(t, writes)
	for _, write := range writes {
		require.NotNil(t, write.DeleteOptions.Preconditions, write)
		assert.NotNil(t, write.DeleteOptions.Preconditions.UID, write)
		assert.NotNil(t, write.DeleteOptions.PropagationPolicy, write)
	}
}

func TestTheCapAllowsExactlyItsNumber(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(configMapNamed("one", "")+"\n---\n"+configMapNamed("two", ""), goneOwner(s, "owner"))

	sweepNow(s, "--max-deletes=0").Exits(1)
	sweepNow(s, "--max-deletes=1").Exits(1)
	s.Intact("ConfigMap/one", "ConfigMap/two")
	sweepNow(s, "--max-deletes=2").Exits(0)
	s.HoldsOnly()
}

func TestSweepTakesOnlyWhatHasLostEveryOwner(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	gone, replaced := goneOwner(s, "gone"), goneOwner(s, "replaced")
	s.Create(configMapNamed("replaced", ""))
	s.Create(configMapNamed("shared", ""), gone, s.Create(configMapNamed("alive", "")))
	s.Create(podNamed("by-hand", "helm-tidy/release: long-gone"))
	s.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: pinned, annotations: {helm.sh/resource-policy: keep}}}", gone)
	s.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: unknowable, ownerReferences: [{apiVersion: $GROUP/v1, kind: Unserved, name: x, uid: x}]}}")
	s.Install("orphaned-pods")
	stays := s.Settle(3)
	s.Create(configMapNamed("child", ""), s.Create(configMapNamed("dangling", ""), gone))
	s.Create(configMapNamed("of-the-namesake", ""), replaced)

	sweepNow(s).Exits(0).
		Lists("removed", "dangling", "ConfigMap/dangling", "ConfigMap/of-the-namesake").Lists("removed", "descendant", "ConfigMap/child").
		Lists("kept", "keep-policy", "ConfigMap/pinned").Lists("kept", "live-owner", "ConfigMap/unknowable")

	s.HoldsOnly(stays.Refs()...)
}

func TestSweepKeepsDataUnlessAsked(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.DefineWidgets()
	const claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	s.Create(`
{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {password: hunter2}}
---
{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: custom}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: idle}, `+claim+`}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: mounted}, `+claim+`}
`, goneOwner(s, "owner"))
	s.Create("{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {containers: [{name: main, image: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: mounted}}]}}")
	data, before := []string{"Secret/key", "Widget/custom", "PersistentVolumeClaim/idle"}, s.Settle(1)

	s.Tidy("scan").Exits(0)
	sweepNow(s).Exits(0).Lists("kept", "data", data...).Omits("hunter2")
	s.Unchanged(before)

	sweepNow(s, "--delete-data").Exits(0).Lists("removed", "dangling", data...).Lists("kept", "in-use", "PersistentVolumeClaim/mounted")
	s.HoldsOnly("Pod/reader", "PersistentVolumeClaim/mounted")
}

func TestSweepFinishesAForegroundDeletionButNotAnOrphaning(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(podNamed("doomed", ""), s.Create(configMapNamed("foreground", "")))
	s.Create(podNamed("spared", ""), s.Create(configMapNamed("orphaning", "")))
	s.Delete("ConfigMap/foreground", metav1.DeletePropagationForeground)
	s.Delete("ConfigMap/orphaning", metav1.DeletePropagationOrphan)

	s.Tidy("sweep", "-o", "json").Exits(0).Lists("kept", "too-young", "ConfigMap/foreground")
	s.Intact("Pod/doomed")

	sweepNow(s).Exits(0).Lists("removed", "foreground", "ConfigMap/foreground")
	s.HoldsOnly("ConfigMap/orphaning", "Pod/spared")
	s.Intact("Pod/spared")
}

func TestSweepFreesAnObjectThatLosesOneOfTwoOwnersAndSparesItsLookAlike(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	swept, stays := s.Create(configMapNamed("swept", ""), goneOwner(s, "owner")), s.Create(configMapNamed("stays", ""))
	stuck := s.Create(configMapNamed("stuck", ""), swept, stays)
	s.Create(podNamed("doomed", ""), stuck)
	s.Create(configMapNamed("not-deleted", ""), swept, stays)
	s.Delete("ConfigMap/stuck", metav1.DeletePropagationForeground)
	mark := s.Mark()

	sweepNow(s).Exits(0).Lists("removed", "foreground", "ConfigMap/stuck")
	writes := s.Writes(mark)
	freeing := slices.IndexFunc(writes, func(r lab.Request) bool { return r.Object.Name == "stuck" })
	require.NotEqual(t, -1, freeing)
	assert.Equal(t, metav1.NewUIDPreconditions(string(stuck.GetUID())), writes[freeing].DeleteOptions.Preconditions)
	s.HoldsOnly("ConfigMap/stays", "ConfigMap/not-deleted")
	s.Intact("ConfigMap/stays", "ConfigMap/not-deleted")
}

func TestSweepLeavesAForeignFinalizerUnlessItIsNamed(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: held, finalizers: [example.com/hold]}}", goneOwner(s, "owner"))

	var result scene.Result
	s.Until("a sweep to get as far as the finalizer in its time", func() bool {
		result = sweepNow(s, "--timeout=4s")
		return result.Code != 1
	})
	result.Exits(2).Lists("remaining", "finalizer", "ConfigMap/held").Says("--remove-finalizer example.com/hold")
	sweepNow(s, "--remove-finalizer=example.com/hold").Exits(0)

	s.HoldsOnly()
}

func TestSweepByNameTakesThatReleaseAlone(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(podNamed("other", "helm-tidy/release: shop-2"))
	s.Create(podNamed("look-alike", "app.kubernetes.io/instance: shop"))
	s.Create(configMapNamed("labelled", "helm-tidy/release: shop"))
	s.Create(configMapNamed("unrelated", ""), goneOwner(s, "someone"))
	stays := s.Settle(2)
	s.Install("shop")
	s.Create(podNamed("stray", "helm-tidy/release: shop"))
	installed := s.Settle(6)

	s.Tidy("sweep", scene.Release).Exits(1).Says("still installed", "helm tidy uninstall shop")
	s.Unchanged(installed)
	s.Helm("uninstall", scene.Release).Exits(0)
	s.AwaitGone("Endpoints/shop-web", "Endpoints/shop-db")

	s.Tidy("scan", scene.Release, "-o", "json").Exits(2).Lists("kept", "abandoned", "Pod/stray")
	s.Tidy("sweep", scene.Release, "--delete-abandoned", "-o", "json").Exits(0).
		Lists("removed", "abandoned", "Pod/stray").Lists("removed", "dangling", "Pod/shop-db-0").Lists("kept", "unproven", "ConfigMap/labelled")
	s.HoldsOnly(append(stays.Refs(), shopClaim)...)
}

func TestSweepByNameSparesAReleaseThatRunsWithoutARecord(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(s.Tidy("template", scene.Release, s.Chart("shop")).Exits(0).Stdout)
	s.Create(podNamed("sidekick", "helm-tidy/release: shop"))
	before := s.Settle(4)

	sweepNow(s, "--jobs").Exits(0)
	sweepNow(s, scene.Release).Exits(0)
	s.Uninstall().Exits(1).Says("not found")

	s.Unchanged(before)
}

func TestUninstallWithNoRecordSweepsByName(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	before := litterWithShop(s)

	s.Uninstall().Exits(0).Lists("removed", "", before.Refs(collectedKinds...)...)

	s.HoldsOnly(shopClaim)
	s.Uninstall().Exits(1).Says("not found")
	s.Uninstall("--ignore-not-found").Exits(0)
}

func TestOnlyASweepOfAllNamespacesReachesClusterScope(t *testing.T) {
	s := scene.New(t, scene.CollectorOff, scene.OwnCluster)
	elsewhere := s.Neighbour()
	elsewhere.Create(podNamed("far", ""), goneOwner(elsewhere, "owner"))
	elsewhere.Create(podNamed("tracked", "helm-tidy/release: shop"))
	owner := s.Create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: owner}}")
	s.Create("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: dangling}}", owner)
	s.Create("{apiVersion: v1, kind: Namespace, metadata: {name: tenant}}", owner)
	definition := scene.Ref(s.DefineWidgets())
	s.Patch(definition, "{metadata: {ownerReferences: [{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: owner, uid: "+string(owner.GetUID())+"}]}}")
	s.Delete("ClusterRole/owner", metav1.DeletePropagationBackground)
	mark := s.Mark()

	sweepNow(s, "--delete-data").Exits(0)
	s.Tidy("scan", "-A").Exits(2).Says("Pod/far", "ClusterRole/dangling")
	require.Empty(t, s.Writes(mark))

	result := sweepNow(s, "-A", "--delete-data").Exits(0).Lists("kept", "shared", "Namespace/tenant", definition)
	assert.Equal(t, []string{"ClusterRole/dangling", "Pod/far"}, result.Report().Refs("removed"))
	s.Intact("Namespace/tenant", definition)
	elsewhere.HoldsOnly("Pod/tracked")

	sweepNow(s, "-A", scene.Release, "--delete-abandoned").Exits(0)
	elsewhere.HoldsOnly()
}

func TestASweepThatCannotListPodsIsNotClean(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)

	report := sweepNow(s.As(s.ServiceAccount("default"))).Exits(3).Report()

	assert.False(t, report.Clean)
	assert.NotEmpty(t, report.NotChecked)
}

func TestSweepRefusesBadInputBeforeAnyChange(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(podNamed("dangling", ""), goneOwner(s, "owner"))
	mark := s.Mark()

	for message, args := range map[string][]string{
		`namespace "absent" not found`: {"-n", "absent"},
		"is not a label selector":      {"--jobs", "-l", "a in b"},
		"needs --jobs":                 {"-l", "a=b"},
		`such as 90s`:                  {"--min-age=1w"},
		"--min-age is -1m0s":           {"--min-age=-1m"},
		"--max-deletes is -1":          {"--max-deletes=-1"},
		"Not_A_Name":                   {"Not_A_Name"},
		"at most 1":                    {"one", "two"},
	} {
		sweepNow(s, args...).Exits(1).Says(message)
	}
	s.Run(s.Binary(), "sweep", "--min-age=0s", "").Exits(1).Says("name is empty") // Helm would drop the argument
	s.Tidy("scan", "-n", "absent").Exits(1).Says(`namespace "absent" not found`)

	assert.Empty(t, s.Writes(mark))
	s.Intact("Pod/dangling")
}

func TestASweepByNameSparesDeliberateOrphans(t *testing.T) {
	s := scene.New(t)
	s.Install("orphaned-pods", s.PostRenderer("--release-name=shop")...)
	orphans := s.Settle(2).Refs("ReplicaSet/", "Pod/")
	s.Helm("uninstall", scene.Release, "--cascade=orphan", "--wait").Exits(0)
	sweepNow(s, scene.Release).Exits(0).Says("--delete-abandoned")
	s.HoldsOnly(orphans...)
}
