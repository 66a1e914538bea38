package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestHooksThatHoldDataStayUnlessAsked(t *testing.T) {
	s := scene.New(t)
	data := []string{"PersistentVolumeClaim/shop-backups", "Secret/shop-key"}
	stranger := scene.Ref(s.Create("{apiVersion: v1, kind: Secret, metadata: {name: shop-key-copy, annotations: {helm.sh/hook: pre-install}}}"))
	s.Install("data-in-hooks")
	result := s.Uninstall().Exits(0).Lists("kept", "data", data...).Says("--delete-data").Omits("correct-horse")
	s.Intact(data...)
	assert.Equal(t, result.Entry(data[0]).Hint, result.Entry(data[1]).Hint)
	s.Paste(result.Entry(data[0]).Hint).Exits(0)
	s.HoldsOnly(stranger)

	s.Install("data-in-hooks")
	s.Uninstall("--delete-data").Exits(0).Lists("removed", "hook", data...)
	s.HoldsOnly(stranger)
}

func TestClaimsThatTheCollectorWillTakeAreNeverCalledKept(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install("look-alike-claims", "--set=whenDeleted=Delete")
	s.Settle(1)
	if len(s.Get(shopClaim).GetOwnerReferences()) == 0 { // before 1.27 the policy is dropped, unless a feature gate is on
		s.Patch(shopClaim, "{metadata: {ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: shop-db, uid: '"+
			string(s.Get("StatefulSet/shop-db").GetUID())+"'}]}}")
	}
	s.Uninstall("--dry-run").Exits(0).Lists("planned", "", shopClaim)
	s.Uninstall().Exits(0).Lists("removed", "", shopClaim)
	s.HoldsOnly(stranger)
}

// chartWithCRDs is written for each test, because a crds/ folder is not a template and the group must be the test's.
func chartWithCRDs(s *scene.Scene) string {
	return s.Files(map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: sample, version: 1.0.0}",
		"crds/widgets.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets." + s.Group + "}\n" +
			"spec: {group: " + s.Group + ", scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, " + anySchema + "}]}\n",
		"templates/objects.yaml": "apiVersion: " + s.Group + "/v1\nkind: Widget\nmetadata:\n  name: {{ .Release.Name }}-one\n",
	})
}

func TestDeleteCRDsRemovesOnlyThoseThatNobodyElseUses(t *testing.T) {
	for _, source := range []string{"crds folder", "hook"} {
		t.Run(source, func(t *testing.T) {
			s := scene.New(t)
			chart, tenant := s.Chart("crd-takes-others"), s.Neighbour()
			if source == "crds folder" {
				chart = chartWithCRDs(s)
			}
			install := func(flags ...string) { s.Install(chart, append(flags, "--set=hook=pre-install")...) }

			install()
			tenant.Create(preciousWidget)
			s.Uninstall("--dry-run").Exits(0).Lists("kept", "shared", widgetCRD(s)).Says("--delete-crds")
			result := s.Uninstall("--delete-crds", "--allow-collateral", "--keep-history").Exits(0).Lists("kept", "shared", widgetCRD(s)).Omits("subchart")
			assert.Contains(t, result.Entry(widgetCRD(s)).Detail, "precious")
			tenant.Intact(widgetCRD(s), "Widget/precious")

			tenant.Clear("Widget")
			s.Helm("rollback", scene.Release, "1").Exits(0)
			s.Uninstall("--delete-crds").Exits(0).Lists("removed", "", widgetCRD(s))
			s.Gone(widgetCRD(s))
			s.HoldsOnly()
		})
	}
}

func TestDeleteCRDsSparesOneThatAnotherReleaseShips(t *testing.T) {
	s := scene.New(t)
	chart, other := chartWithCRDs(s), s.Neighbour()
	s.Install(chart)
	other.Install(chart)
	other.Clear("Widget")
	s.Uninstall("--delete-crds").Exits(0).Lists("kept", "other-release", widgetCRD(s))
	s.Intact(widgetCRD(s))
}

func TestDeleteNamespaceRemovesItOnlyIfNothingElseIsInIt(t *testing.T) {
	for name, c := range map[string]struct {
		chart, stranger string
		flags           []string
		stays           string
	}{
		"a stranger": {"adopted-object", configMapNamed("precious", ""), []string{"--allow-collateral"}, "ConfigMap/precious"},
		"kept data":  {"data-in-hooks", "", nil, "Secret/shop-key"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Install(c.chart)
			if c.stranger != "" {
				s.Create(c.stranger)
			}
			s.Uninstall(append(c.flags, "--delete-namespace")...).Exits(0).Lists("kept", "shared", "Namespace/"+s.Namespace)
			s.Intact("Namespace/"+s.Namespace, c.stays)
		})
	}
	t.Run("kept history", func(t *testing.T) {
		s := scene.New(t)
		s.Install("adopted-object")
		mark := s.Mark()
		s.Uninstall("--delete-namespace", "--keep-history").Exits(1).Says("--keep-history")
		assert.Empty(t, s.Writes(mark))
	})
	t.Run("Kubernetes' own", func(t *testing.T) {
		s := scene.New(t)
		system := s.In("kube-" + s.Namespace)
		system.Install("adopted-object", "--create-namespace")
		system.Uninstall("--delete-namespace").Exits(0).Lists("kept", "shared", "Namespace/"+system.Namespace)
		system.Intact("Namespace/" + system.Namespace)
	})
}

func TestADryRunPlansExactlyWhatTheRealRunDoes(t *testing.T) {
	everything := []string{"--delete-data", "--delete-crds", "--delete-webhooks", "--delete-namespace"}
	widgets := func(t *testing.T, s *scene.Scene) { defineWidgetsForNow(t, s) }
	for name, c := range map[string]struct {
		chart         string
		pods          int
		before, after func(*testing.T, *scene.Scene)
		flags         []string
		goes          string
	}{
		"hooks":          {chart: "hooks-left-behind", pods: 1, goes: "ServiceAccount/shop-post-delete"},
		"no hooks":       {chart: "hooks-left-behind", pods: 1, flags: []string{"--no-hooks"}, goes: "Job/shop-migrate"},
		"data kept":      {chart: "data-in-hooks", flags: []string{"--keep-history"}, goes: "ConfigMap/shop-settings"},
		"orphan":         {chart: "shop", pods: 3, flags: []string{"--cascade=orphan", "--delete-data"}, goes: "Deployment/shop-web"},
		"foreground":     {chart: "look-alike-claims", pods: 1, flags: []string{"--cascade=foreground", "--delete-data"}, goes: shopClaim},
		"forced":         {chart: "pods-on-dead-node", pods: 1, flags: []string{"--force-pods"}, goes: "Deployment/shop-web"},
		"unfinalized":    {chart: "held-by-finalizer", flags: []string{"--remove-finalizer=example.com/hold"}, goes: "ConfigMap/shop-held"},
		"delete hooks":   {chart: siteChart, pods: 2, before: widgets, flags: siteFlags, goes: "Job/shop-backup"},
		"with namespace": {chart: "data-in-hooks", flags: everything, goes: "Namespace/"},
		"collateral": {
			chart: "crd-takes-others", flags: []string{"--allow-collateral"}, goes: "Widget/precious",
			after: func(_ *testing.T, s *scene.Scene) { s.Create(preciousWidget) },
		},
		"webhooks": {
			chart: "webhook-left-dangling", pods: 1, flags: []string{"--delete-webhooks"}, goes: "MutatingWebhookConfiguration/",
			after: func(_ *testing.T, s *scene.Scene) { registerWebhook(s, "Mutating", "own", operatorService) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			neighbour := s.Neighbour()
			stranger := lookAlike(neighbour)
			if c.before != nil {
				c.before(t, s)
			}
			s.Install(c.chart)
			if c.after != nil {
				c.after(t, s)
			}
			before, mark := s.Settle(c.pods), s.Mark()

			plan := s.Uninstall(append([]string{"--dry-run"}, c.flags...)...).Exits(0).Report()
			assert.Empty(t, s.Writes(mark))
			done := s.Uninstall(c.flags...).Exits(0).Report()
			assert.ElementsMatch(t, verdicts(plan, before), verdicts(done, before), "list A is the plan, and list B what was done")
			assert.Regexp(t, c.goes, done.Refs("removed"))
			requireGuardedDeletes(t, s.Writes(mark))
			neighbour.Intact(stranger)
		})
	}
}

// verdicts puts a report in terms that a plan and a result share. It leaves out dependents that were made during the
// run, such as a delete hook's pods, whose names no plan can know.
func verdicts(report scene.Report, before scene.Contents) []string {
	var lines []string
	for _, e := range report.Objects {
		if _, existed := before[e.Ref()]; !existed && (e.Reason == "descendant" || e.Reason == "dangling") {
			continue
		}
		if e.Outcome == "planned" {
			e.Outcome = "removed"
		}
		lines = append(lines, e.Ref()+" "+string(e.Outcome)+" "+string(e.Reason))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
