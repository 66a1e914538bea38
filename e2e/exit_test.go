package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestWhatRemainsExits2AndTheSameCommandFinishesLater(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		s.Install("held-by-finalizer")
		result := s.Uninstall("--timeout=10s").Exits(2).Lists("remaining", "", "ConfigMap/shop-held")
		assert.False(t, result.Report().Clean)
		assert.Contains(t, result.Entry("ConfigMap/shop-held").Detail, "example.com/hold")
		assert.Contains(t, result.Entry("ConfigMap/shop-held").Hint, "--remove-finalizer")
		s.HoldsOnly("ConfigMap/shop-held", scene.Record)

		s.Patch("ConfigMap/shop-held", "{metadata: {finalizers: null}}")
		s.Uninstall().Exits(0)
		s.HoldsOnly()
	})
}

func TestAFailedPreDeleteHookExits1WithNothingDeleted(t *testing.T) {
	s := scene.New(t)
	s.Install("delete-hook-left-behind", "--set=image=fail")
	before := s.Contents()
	assert.Contains(t, s.Uninstall().Exits(1).Report().Error, "shop-farewell")
	s.Unchanged(before)
	assert.Equal(t, "deployed", helmStatus(t, s).Status)
}

func TestATypeThatCannotBeReadExits3OnlyIfItMattersOrWithStrict(t *testing.T) {
	s := scene.New(t)
	s.Create(`
{apiVersion: v1, kind: ServiceAccount, metadata: {name: team}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: team}
rules: [{apiGroups: ["", apps, batch, discovery.k8s.io], resources: ["*"], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: team}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: team}
subjects: [{kind: ServiceAccount, name: team, namespace: $NAMESPACE}]
`)
	team := s.As(s.ServiceAccount("team"))

	s.Install("adopted-object")
	assert.NotEmpty(t, team.Uninstall().Exits(0).Report().NotChecked)

	s.InstallAs("strict", "adopted-object")
	team.Tidy("uninstall", "strict", "--strict").Exits(3)
	s.Gone("ConfigMap/strict-own")

	s.Install(s.NewChart("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: unreadable}}"))
	team.Uninstall("--timeout=10s").Exits(3).Says("leases")
	s.Intact("Lease/unreadable", scene.Record)
}
