package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// hookAccount returns a ServiceAccount, a Role and a RoleBinding of that name, all install hooks.
func hookAccount(name string) string {
	const rbac = "rbac.authorization.k8s.io"
	hook := hookOn("pre-install")
	return document("v1", "ServiceAccount", name, hook, "") +
		document(rbac+"/v1", "Role", name, hook, `rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`) +
		document(rbac+"/v1", "RoleBinding", name, hook, "roleRef: {apiGroup: "+rbac+", kind: Role, name: "+name+"}\nsubjects: [{kind: ServiceAccount, name: "+name+"}]")
}

func TestHooksThatOthersUseStayAndTheRestGo(t *testing.T) {
	s := scene.New(t)
	hook := hookOn("pre-install")
	s.Install(s.NewChart(configMapWith("settings", "") + configMapWith("used", hook) + configMapWith("unused", hook) + hookAccount("runner") + hookAccount("idle") +
		jobWith("migrate", "app", hook) + jobWith("seed", "app", hook) + clusterRoleWith(s.Namespace, hook)))
	s.By(byHand).Create(atZero(workloadWith("Deployment", "worker", "serviceAccountName: runner", readingConfig("used")+", args: [wait, job/migrate]")) +
		atZero(workloadWith("Deployment", "reader", "", readingConfig("settings"))))
	elsewhere := s.Neighbour()
	elsewhere.By(byHand).Create(atZero(workloadWith("Deployment", "namesakes", "serviceAccountName: idle", readingConfig("unused")+", args: [seed]")) +
		document("rbac.authorization.k8s.io/v1", "RoleBinding", "ops", "", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "+s.Namespace+"}"))

	used := []string{"ConfigMap/used", "ServiceAccount/runner", "RoleBinding/runner", "Role/runner", "Job/migrate", "ClusterRole/" + s.Namespace}
	result := s.Uninstall().Exits(0).Lists("kept", "in-use", used...).Says("Deployment/worker", "RoleBinding/ops in "+elsewhere.Namespace, "uses ConfigMap/settings")
	s.Intact(used...)
	s.Gone("ConfigMap/settings", "ConfigMap/unused", "ServiceAccount/idle", "RoleBinding/idle", "Role/idle", "Job/seed")
	for _, ref := range used {
		assert.Empty(t, result.Entry(ref).Hint, ref)
	}
}

func TestAUserThatAppearsDuringTheRunKeepsTheHook(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(hooked("shop")))
	uninstall, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/configmaps/shop-settings")
	s.By(byHand).Create(atZero(workloadWith("Deployment", "late", "", readingConfig("shop-hook"))))
	gate.Open()
	uninstall.Wait().Exits(0).Lists("kept", "in-use", "ConfigMap/shop-hook")
	s.Intact("ConfigMap/shop-hook")
}

func TestAHookStaysWhileItsPossibleUsersCannotBeListed(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(hooked("shop")))
	s.Through(failingToList("cronjobs")).Uninstall().Exits(3).Lists("kept", "", "ConfigMap/shop-hook")
	s.HoldsOnly(scene.Record, "ConfigMap/shop-hook")
	s.Uninstall().Exits(0)
	s.HoldsOnly()
}

func TestARollbackUndoesAnUninstallThatKeptItsHistory(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install(s.NewChart(hookAccount("bot") + configMapWith("env", hookOn("pre-install")) + jobWith("seed", "app", hookOn("pre-install")) +
			claimWith("uploads", "") + workloadWith("Deployment", "web", asBot+", "+mountingClaim("uploads"), readingConfig("env"))))
		bind(s, uploadsClaim)
		needed := []string{"ServiceAccount/bot", "RoleBinding/bot", "Role/bot", "ConfigMap/env"}
		s.Uninstall("--keep-history").Exits(0).Lists("kept", "in-use", needed...)
		s.HoldsOnly(append(needed, scene.Record, uploadsClaim)...)
		kept := s.Contents()

		s.Helm("rollback", scene.Release, "1").Exits(0)
		s.Settle(1)
		s.Unchanged(kept)
		s.Uninstall("--delete-data").Exits(0)
		s.HoldsOnly()
	})
}

func TestNoHintDeletesWhatIsInUse(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "") + secretWith("used", hookOn("pre-install")) + secretWith("unused", hookOn("pre-install"))))
	s.By(byHand).Create(atZero(workloadWith("Deployment", "worker", mountingSecrets("used"), readingConfig("shop-used"))) +
		configMapWith("shop-used", "") + configMapWith("shop-unused", ""))
	s.Tidy("uninstall", scene.Release, "--dry-run").Exits(0).Says("may be someone else's")

	for _, entry := range s.Uninstall().Exits(0).Report().Objects {
		if entry.Hint != "" {
			s.Paste(entry.Hint).Exits(0)
		}
	}
	s.Intact("Secret/used", "ConfigMap/shop-used")
	s.Gone("Secret/unused", "ConfigMap/shop-unused")
}
