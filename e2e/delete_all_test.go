package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/chartregistry"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// chartWithSubcharts has one subchart that brings the Widget CRD, and one that is disabled and would bring gadgetDefinition.
// It is named after the namespace, because another release of the same chart would keep the CRD.
func chartWithSubcharts(s *scene.Scene, version string) string {
	return s.Files(map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: " + s.Namespace + ", version: " + version + ", dependencies: " +
			"[{name: widgets, version: 1.0.0}, {name: gadgets, version: 1.0.0, condition: gadgets.enabled}]}",
		"values.yaml":                  "gadgets: {enabled: false}",
		"templates/objects.yaml":       configMapWith("settings", ""),
		"charts/widgets/Chart.yaml":    "{apiVersion: v2, name: widgets, version: 1.0.0}",
		"charts/widgets/crds/crd.yaml": widgetDefinitionWith(s, ""),
		"charts/gadgets/Chart.yaml":    "{apiVersion: v2, name: gadgets, version: 1.0.0}",
		"charts/gadgets/crds/crd.yaml": gadgetDefinition(s, ""),
	})
}

func gadgetDefinition(s *scene.Scene, metadata string) string {
	return strings.NewReplacer("widget", "gadget", "Widget", "Gadget").Replace(widgetDefinitionWith(s, metadata))
}

func gadgetCRD(s *scene.Scene) string { return "CustomResourceDefinition/gadgets." + s.Group }

// packaged returns the archive of the chart, in the folder.
func packaged(s *scene.Scene, version, folder string) string {
	s.Helm("package", chartWithSubcharts(s, version), "--destination", folder).Exits(0)
	return filepath.Join(folder, s.Namespace+"-"+version+".tgz")
}

func TestTheCRDsOfASubchartGoWhenTheChartIsGiven(t *testing.T) {
	t.Parallel()
	// Each returns the flags that name version 1.0.0. A server also has a newer one, which must not be taken.
	for name, publish := range map[string]func(*testing.T, *scene.Scene) []string{
		"a folder": func(_ *testing.T, s *scene.Scene) []string {
			return []string{"--chart", chartWithSubcharts(s, "1.0.0")}
		},
		"an archive": func(t *testing.T, s *scene.Scene) []string {
			return []string{"--chart", packaged(s, "1.0.0", t.TempDir())}
		},
		"a repository": func(t *testing.T, s *scene.Scene) []string {
			folder := t.TempDir()
			packaged(s, "1.0.0", folder)
			packaged(s, "2.0.0", folder)
			s.Helm("repo", "index", folder).Exits(0)
			server := httptest.NewServer(http.FileServer(http.Dir(folder)))
			t.Cleanup(server.Close)
			s.Helm("repo", "add", "local", server.URL).Exits(0)
			return []string{"--chart", "local/" + s.Namespace}
		},
		"an OCI registry": func(t *testing.T, s *scene.Scene) []string {
			registry := chartregistry.New(s.Namespace)
			for _, version := range []string{"1.0.0", "2.0.0"} {
				archive, err := os.ReadFile(packaged(s, version, t.TempDir()))
				require.NoError(t, err)
				registry.Add(version, archive)
			}
			server := httptest.NewServer(registry)
			t.Cleanup(server.Close)
			return []string{"--chart", "oci://" + server.Listener.Addr().String() + "/" + s.Namespace, "--plain-http"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t).WithEnv("HELM_REPOSITORY_CONFIG="+filepath.Join(t.TempDir(), "repositories.yaml"), "HELM_REPOSITORY_CACHE="+t.TempDir())
			flags := publish(t, s)
			s.By("helm").Create(gadgetDefinition(s, ""))
			s.Install(chartWithSubcharts(s, "1.0.0"))

			result := s.Uninstall(append(flags, "--delete-crds")...).Exits(0).Lists("removed", "requested", widgetCRD(s))
			assert.Empty(t, result.Warnings())
			s.Gone(widgetCRD(s))
			s.Intact(gadgetCRD(s))
			s.Delete(gadgetCRD(s), "Background")
		})
	}
}

func TestAChartThatIsNotTheReleasesIsRefusedBeforeAnyChange(t *testing.T) {
	s := scene.New(t)
	s.By(byHand).Create(widgetDefinitionWith(s, ""))
	chart := chartWithSubcharts(s, "1.0.0")
	s.Install(chart)
	withoutSubchart := chartWithSubcharts(s, "1.0.0")
	require.NoError(t, os.RemoveAll(filepath.Join(withoutSubchart, "charts", "widgets")))

	mark := s.Mark()
	for given, cause := range map[string]string{
		s.Chart("shop"):                                "it is shop",
		chartWithSubcharts(s, "2.0.0"):                 "it is " + s.Namespace + " 2.0.0",
		withoutSubchart:                                "helm dependency build",
		s.Files(map[string]string{"Chart.yaml": "[x"}): "cannot be loaded",
		filepath.Join(t.TempDir(), "absent"):           "cannot be found",
	} {
		s.Uninstall("--delete-all", "--chart", given).Exits(1).Says(cause, "nothing was changed")
	}
	assert.Empty(t, s.Writes(mark))

	// The right chart does not make a CRD the release's if someone else had created it.
	s.Uninstall("--delete-crds", "--chart", chart).Exits(0).Lists("kept", "unproven", widgetCRD(s))
	s.Intact(widgetCRD(s))
	s.Delete(widgetCRD(s), "Background")
}

func TestDeleteAllLeavesNothing(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install(s.NewChart(widgetDefinitionWith(s, "annotations: {"+keepAnnotation+"}") + databaseUsing("password") + botThatManages(s, "", "secrets")))
	s.By("keymaker").Create(secretWith("password", ""))
	s.Settle(1)

	assert.Contains(t, s.Uninstall("--dry-run").Exits(0).Entry(widgetCRD(s)).Hint, "--delete-all")
	s.Tidy("uninstall", scene.Release, "--delete-all").Exits(0).Says(databaseClaim).Omits("kept")
	s.Gone(widgetCRD(s), "Namespace/"+s.Namespace)
}

func TestDeleteAllLiftsOnlyTheChartsKeepPolicyOnAnUnusedCRD(t *testing.T) {
	s := scene.New(t)
	keep, tenant := "annotations: {"+keepAnnotation+"}", s.Neighbour()
	s.Install(s.NewChart(widgetDefinitionWith(s, keep) + gadgetDefinition(s, "") + claimWith("archive", keep)))
	s.Patch(gadgetCRD(s), "{metadata: {"+keep+"}}")
	tenant.Create(preciousWidget)

	s.Uninstall("--delete-all").Exits(0).Lists("kept", "keep-policy", widgetCRD(s), gadgetCRD(s), "PersistentVolumeClaim/archive")
	tenant.Intact("Widget/precious", gadgetCRD(s))
	s.HoldsOnly("PersistentVolumeClaim/archive")
	s.Delete(widgetCRD(s), "Background")
	s.Delete(gadgetCRD(s), "Background")
}

func TestASubchartsCRDStaysForAnotherReleaseOfTheChart(t *testing.T) {
	s := scene.New(t)
	chart, other := chartWithSubcharts(s, "1.0.0"), s.Neighbour()
	s.Install(chart)
	other.Install(chart)

	s.Uninstall("--delete-crds", "--chart", chart).Exits(0).Lists("kept", "other-release", widgetCRD(s)).Says("the same chart")
	s.Intact(widgetCRD(s))
	s.Delete(widgetCRD(s), "Background")
}
