package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// upgradeWith makes the next revision of a small release. It sets the labels on the record, as older Helms cannot.
func upgradeWith(s *scene.Scene, name string, revision int, labels string) {
	s.Helm("upgrade", name, s.NewChart(configMapWith(name, ""))).Exits(0)
	s.Patch(recordOf(name, revision), "{metadata: {labels: {"+labels+"}}}")
}

func TestARollbackNeitherBringsBackAnExpiryNorEndsOne(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		const off = "helm-tidy/release-ttl: 'off'"
		for name, labels := range map[string][2]string{"kept": {expired, off}, "pruned": {expired, off}, "preview": {off, expired}} {
			installSmall(s, name, labels[0])
			upgradeWith(s, name, 2, labels[1])
			s.Helm("rollback", name, "1").Exits(0)
		}
		s.Helm("upgrade", "kept", s.NewChart(configMapWith("kept", ""))).Exits(0)
		s.Helm("upgrade", "pruned", s.NewChart(configMapWith("pruned", "")), "--history-max=2").Exits(0)
		s.Gone(recordOf("pruned", 2))
		passTTL()

		result := s.Tidy("uninstall", "--expired", "-o=json").Exits(0)
		assert.Equal(t, map[string]string{"kept": "rolled-back", "pruned": "rolled-back"}, skippedIn(t, result))
		s.Intact("ConfigMap/kept", "ConfigMap/pruned")
		s.Gone("ConfigMap/preview")

		s.Tidy("upgrade", "kept", s.NewChart(configMapWith("kept", "")), "--release-ttl=1ms").Exits(0)
		passTTL()
		s.Tidy("uninstall", "--expired").Exits(0)
		s.Gone("ConfigMap/kept")
	})
}

func TestARollbackNeitherLiftsAProtectionNorBringsOneBack(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		const on, off = "helm-tidy/protect: 'true'", "helm-tidy/protect: 'false'"
		for name, labels := range map[string][2]string{"database": {off, on}, "retired": {off, on}, "scratch": {on, off}} {
			installSmall(s, name, labels[0])
			upgradeWith(s, name, 2, labels[1])
			s.Helm("rollback", name, "1").Exits(0)
		}
		s.Helm("upgrade", "database", s.NewChart(configMapWith("database", ""))).Exits(0)
		s.Helm("uninstall", "retired", "--keep-history").Exits(0) // which writes over the rollback's description

		result := s.Tidy("uninstall", "--all", "-o=json").Exits(0)
		assert.Equal(t, map[string]string{"database": "protected", "retired": "protected"}, skippedIn(t, result))
		s.Intact("ConfigMap/database")
		s.Gone("ConfigMap/scratch")
	})
}
