//go:build node

package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const notebookClaim = "PersistentVolumeClaim/data"

func notebook(s *scene.Scene) string { return s.Checkout.Path("e2e", "node", "testdata", "notebook") }

// installNotebook returns once the note is on a volume. No later claim can bind that, so the note is lost with this one.
func installNotebook(t *testing.T, s *scene.Scene, note string, flags ...string) {
	t.Helper()
	// With the policy Delete, the controller manager would look for the folder on the host.
	s.Create(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE}, spec: {storageClassName: $NAMESPACE, capacity: {storage: 1Mi},
  accessModes: [ReadWriteOnce], persistentVolumeReclaimPolicy: Retain, hostPath: {path: /volumes/$NAMESPACE, type: DirectoryOrCreate}}}`)
	s.Install(notebook(s), append(flags, "--set=note="+note)...)
	assert.Equal(t, "read: "+note+"\n", readNote(t, s))
}

func readNote(t *testing.T, s *scene.Scene) string {
	t.Helper()
	_, log := awaitLog(t, s, "app=notebook", "read: ")
	return log
}

func TestAReinstallReadsWhatThePodWroteUpToItsEnd(t *testing.T) {
	s := scene.New(t, scene.RealNode, scene.Helm3)
	installNotebook(t, s, "buy milk")

	s.Uninstall().Exits(0).Lists("kept", "data", notebookClaim)
	s.HoldsOnly(notebookClaim)

	s.Install(notebook(s), "--set=note=a fresh volume")
	assert.Equal(t, "read: buy milk\nclosed in good order\n", readNote(t, s))
	s.Uninstall("--delete-data").Exits(0)
	s.HoldsOnly()
}

func TestARollbackAfterKeptHistoryReadsTheFileAgain(t *testing.T) {
	s := scene.New(t, scene.RealNode, scene.Helm4)
	installNotebook(t, s, "feed the cat")

	s.Uninstall("--keep-history").Exits(0)
	s.HoldsOnly(notebookClaim, scene.Record)

	s.Helm("rollback", scene.Release, "1").Exits(0)
	// The pod would write the same note to an empty volume, so it is the second line that shows the old file.
	assert.Equal(t, "read: feed the cat\nclosed in good order\n", readNote(t, s))
	s.Uninstall("--delete-data").Exits(0)
	s.HoldsOnly()
}

func TestABackupHookReadsTheVolumeBeforeTheDataGoes(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	installNotebook(t, s, "call home", "--set=backup=true")

	result := s.Uninstall("--delete-data", "--timeout=3m").Exits(0).Lists("removed", "", notebookClaim, "Job/backup")
	assert.Contains(t, result.Stderr, "backed up: call home.")
	s.HoldsOnly()
}
