package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestWhatCollateralOwnsIsInTheRefusalTheDryRunAndTheReport(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(widgetDefinitionWith(s, "")))
	tenant := s.Neighbour()
	tenant.Create(document("v1", "Secret", "private-key", "", ""), tenant.Create(preciousWidget))
	stranger := scene.Ref(tenant.Create(document("v1", "Secret", "public-key", "", "")))
	collateral := []string{"Widget/precious", "Secret/private-key"}

	refusal := s.Uninstall().Exits(1).Lists("kept", "collateral", collateral...).Omits("public-key").Report().Error
	assert.Contains(t, refusal, "private-key")
	s.Uninstall("--allow-collateral", "--dry-run").Exits(0).Lists("planned", "collateral", collateral...)
	tenant.Intact(collateral...)

	// The collector learns of a new kind only every 30 seconds, so the test does its work.
	tidy := s.StartTidy("uninstall", scene.Release, "--allow-collateral", "-o=json", "--timeout=90s")
	tenant.AwaitGone("Widget/precious")
	_ = s.Cluster.Client.CoreV1().Secrets(tenant.Namespace).Delete(t.Context(), "private-key", metav1.DeleteOptions{}) // unless it was quicker
	tidy.Wait().Exits(0).Lists("removed", "collateral", collateral...)
	tenant.HoldsOnly(stranger)
}

func TestTheWorstOfSeveralReleasesGivesTheExitCode(t *testing.T) {
	s := scene.New(t)
	// Both list the ConfigMap. It is shop's, so blog reports it as kept, which must not hide that it is stuck.
	const stuck = "ConfigMap/common"
	s.InstallAs("blog", s.NewChart(configMapWith("common", "")+configMapWith("posts", "")))
	s.Patch(stuck, "{metadata: {finalizers: [example.com/hold], annotations: {meta.helm.sh/release-name: shop}}}")
	s.Install(s.NewChart(configMapWith("common", "")))

	result := s.UninstallUntilHeld(stuck, "finalizer", "blog", "--ignore-not-found")
	assert.False(t, result.Report().Clean)
	s.HoldsOnly(stuck, scene.Record)
}

func TestOtherKindsInTheCRDFolderAreListedAndGoWithDeleteCRDs(t *testing.T) {
	s := scene.New(t)
	clusterRole := func(name string) string {
		return document("rbac.authorization.k8s.io/v1", "ClusterRole", name, "", `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`)
	}
	ours := "ClusterRole/" + s.Namespace
	// Helm skips what exists already.
	theirs := scene.Ref(s.Create(clusterRole(s.Namespace + "-theirs")))
	s.Install(s.Files(map[string]string{
		"Chart.yaml":             "{apiVersion: v2, name: sample, version: 1.0.0}",
		"crds/roles.yaml":        clusterRole(s.Namespace) + clusterRole(s.Namespace+"-theirs"),
		"templates/objects.yaml": configMapWith("settings", ""),
	}))

	result := s.Uninstall("--dry-run").Exits(0).Lists("kept", "shared", ours)
	assert.Contains(t, result.Entry(ours).Hint, "--delete-crds")
	s.Uninstall("--delete-crds").Exits(0).Lists("removed", "requested", ours).Lists("kept", "", theirs)
	s.Gone(ours)
	s.Intact(theirs)
}

func TestDeleteDataRemovesTheClaimsOfKeptHistory(t *testing.T) {
	s := scene.New(t)
	s.Install("shop")
	s.Settle(3)
	s.Uninstall("--keep-history").Exits(0).Lists("kept", "data", shopClaim)
	stranger := scene.Ref(s.Create(claimWith("data-shop-db-1", "")))

	s.Uninstall("--delete-data").Exits(0).Lists("removed", "claim", shopClaim)
	s.HoldsOnly(stranger)
}

func TestAnEventInTheManifestGoesAndOtherEventsStay(t *testing.T) {
	s := scene.New(t)
	event := func(name string) string {
		return document("v1", "Event", name, "", "reason: Deployed\ninvolvedObject: {kind: ConfigMap, name: settings, namespace: "+s.Namespace+"}")
	}
	s.Install(s.NewChart(event("shop-deployed")))
	s.Create(event("shop-noticed"))

	s.Uninstall().Exits(0).Lists("removed", "manifest", "Event/shop-deployed")
	s.Gone("Event/shop-deployed")
	s.Intact("Event/shop-noticed")
}

func TestAKeptObjectThatVanishesDuringTheRunIsReported(t *testing.T) {
	s := scene.New(t)
	keep := "annotations: {" + keepAnnotation + "}"
	s.Install(s.NewChart(configMapWith("settings", "") + configMapWith("lost", keep) + configMapWith("safe", keep)))
	tidy, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/configmaps/settings")
	s.Delete("ConfigMap/lost", metav1.DeletePropagationBackground)
	gate.Open()

	result := tidy.Wait().Exits(0).Lists("removed", "keep-policy", "ConfigMap/lost").Lists("kept", "keep-policy", "ConfigMap/safe")
	result.Warns("meant to keep ConfigMap/lost")
	assert.NotContains(t, strings.Join(result.Warnings(), "\n"), "ConfigMap/safe")
}

func TestAFlagThatCanHaveNoEffectIsWarnedOf(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "")))
	s.Uninstall("--description=retired", "--dry-run").Exits(0).Warns("--description has no effect without --keep-history")
	assert.Empty(t, s.Uninstall("--description=retired", "--keep-history").Exits(0).Warnings())
	s.Uninstall("--description=again", "--keep-history").Exits(0).Warns("--description has no effect", "uninstalled already")

	s.Tidy("uninstall", "blog", "--ignore-not-found", "--delete-namespace", "--delete-crds", "-o=json").Exits(0).
		Warns("has no record", "--delete-namespace", "--delete-crds")
	s.Intact("Namespace/" + s.Namespace)
}

func TestASweepsFirstLineStatesItsScope(t *testing.T) {
	s := scene.New(t)
	for arguments, phrases := range map[string][]string{
		"sweep":                   {"Sweeping namespace " + s.Namespace, "of any release", "older than 10m"},
		"sweep shop":              {"Sweeping namespace " + s.Namespace, `release "shop"`},
		"sweep --jobs -l tier=db": {"succeeded Jobs that match tier=db"},
		"scan":                    {"Scanning namespace " + s.Namespace},
		"sweep -A --dry-run":      {"Scanning all namespaces"},
	} {
		firstLine, _, _ := strings.Cut(s.Tidy(strings.Fields(arguments)...).Stderr, "\n")
		for _, phrase := range phrases {
			assert.Contains(t, firstLine, phrase, arguments)
		}
	}
}
