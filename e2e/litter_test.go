package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const ownInstance = "labels: {app.kubernetes.io/instance: '{{ .Release.Name }}'}"

// labelledDatabase is a release as most public charts make one: its hook and its set's claims have the instance label.
const labelledDatabase = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-setup", annotations: {helm.sh/hook: pre-install}, ` + ownInstance + `}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: "{{ .Release.Name }}"}
spec:
  serviceName: db
  selector: {matchLabels: {app.kubernetes.io/instance: "{{ .Release.Name }}"}}
  template: {metadata: {` + ownInstance + `}, spec: {containers: [{name: main, image: app}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
`

func TestAScanShowsWhatPlainHelmLeftAndItsCommandsRemoveThat(t *testing.T) {
	s := scene.New(t)
	s.Tidy("scan").Exits(0).Says("clean")
	for _, release := range []string{"archive", "shop", "stays"} {
		s.InstallAs(release, s.NewChart(labelledDatabase))
	}
	bind(s, "PersistentVolumeClaim/data-shop-0")
	s.Settle(3)
	s.Helm("uninstall", "archive", "shop", "--wait", "--cascade=foreground").Exits(0)
	mark := s.Mark()

	scan := s.Tidy("scan").Exits(0).Omits("clean", "stays").Stdout
	assert.Empty(t, s.Writes(mark))
	first, _, _ := strings.Cut(scan, "\n")
	assert.Contains(t, first, "4 objects")
	assert.Contains(t, first, "9Gi")
	assert.Less(t, strings.Index(scan, "shop"), strings.Index(scan, "archive"), "the most storage comes first")

	commands := regexp.MustCompile(`helm tidy sweep .*`).FindAllString(scan, -1)
	require.Len(t, commands, 2, scan)
	for _, command := range commands {
		s.Paste(command + " --min-age=0s").Exits(0)
	}
	s.Gone("ConfigMap/shop-setup", "ConfigMap/archive-setup", "PersistentVolumeClaim/data-shop-0", "PersistentVolumeClaim/data-archive-0")
	s.Intact("ConfigMap/stays-setup", "PersistentVolumeClaim/data-stays-0", "Pod/stays-0")
	s.Tidy("scan").Exits(0).Says("1 object", "Released volumes") // no provisioner is there to reclaim it
}

func TestReleasesOfSeveralNamespacesGoInOneCall(t *testing.T) {
	s := scene.New(t)
	other, bystander := s.Neighbour(), s.Neighbour()
	chart := s.NewChart(configMapWith("settings", ""))
	for _, each := range []*scene.Scene{s, other, bystander} {
		each.Install(chart)
	}
	mark := s.Mark()
	for _, bad := range []string{"/shop", other.Namespace + "/", "a/b/c", "Not_A_Namespace/shop"} {
		s.Uninstall(bad).Exits(1).Says(bad)
	}
	assert.Empty(t, s.Writes(mark))

	s.Uninstall(other.Namespace + "/shop").Exits(0)
	s.HoldsOnly()
	other.HoldsOnly()
	bystander.HoldsOnly("ConfigMap/settings", scene.Record)
}
