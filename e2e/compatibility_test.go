package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// unfinishedUninstall is a file in testdata/journal-v1 or testdata/journal-v1-notes.
type unfinishedUninstall struct {
	Labels  map[string]string `json:"labels"`
	Release json.RawMessage   `json:"release"`
	Objects []struct {
		FieldManager string          `json:"fieldManager"`
		Object       json.RawMessage `json:"object"`
	} `json:"objects"`
}

var deletedPattern = regexp.MustCompile(`"deleted":"20[^"]+"`)

// withDeletesBegunNow changes when a record says that the deletes began. A test cannot backdate its objects, and
// any that is newer than that time would pass for a redeploy.
func withDeletesBegunNow(release []byte) []byte {
	return deletedPattern.ReplaceAllLiteral(release, []byte(`"deleted":"`+time.Now().Format(time.RFC3339Nano)+`"`))
}

// restoreUnfinished puts the fixture's record and objects into the namespace, and waits for that many pods and for the Jobs.
func restoreUnfinished(t *testing.T, s *scene.Scene, name string, pods int) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	require.NoError(t, err)
	var fixture unfinishedUninstall
	require.NoError(t, yaml.UnmarshalStrict(text, &fixture))

	// The record is older than the objects, as under Helm, but can name their new UIDs only once they exist.
	secrets := s.Cluster.Client.CoreV1().Secrets(s.Namespace)
	record, err := secrets.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: strings.TrimPrefix(scene.Record, "Secret/"), Labels: fixture.Labels}, Type: "helm.sh/release.v1",
	}, metav1.CreateOptions{})
	require.NoError(t, err)

	substitutions := []string{"$NAMESPACE", s.Namespace}
	substitute := func(text []byte) []byte { return []byte(strings.NewReplacer(substitutions...).Replace(string(text))) }
	client, err := dynamic.NewForConfig(s.Cluster.Config())
	require.NoError(t, err)
	for _, left := range fixture.Objects {
		var object scene.Object
		require.NoError(t, object.UnmarshalJSON(substitute(left.Object)))
		oldUID := object.GetUID()
		object.SetUID("")
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		created, err := client.Resource(resource).Namespace(s.Namespace).Create(t.Context(), &object, metav1.CreateOptions{FieldManager: left.FieldManager})
		require.NoError(t, err)
		substitutions = append(substitutions, string(oldUID), string(created.GetUID()))
	}

	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, err = compressor.Write(withDeletesBegunNow(substitute(fixture.Release)))
	require.NoError(t, errors.Join(err, compressor.Close()))
	record.Data = map[string][]byte{"release": base64.StdEncoding.AppendEncode(nil, packed.Bytes())}
	_, err = secrets.Update(t.Context(), record, metav1.UpdateOptions{})
	require.NoError(t, err)
	awaitJobs(t, s)
	s.Settle(pods)
}

func TestAnUninstallThatTheFirstReleaseBeganIsFinished(t *testing.T) {
	// Its owner has the name of the one in the journal, but another UID.
	const lookAlike = `{apiVersion: v1, kind: ConfigMap, metadata: {name: anonymous-stranger, ownerReferences: [
  {apiVersion: v1, kind: ConfigMap, name: anonymous-child, uid: 00000000-0000-4000-8000-000000000000}]}}`
	t.Parallel()
	for phase, tc := range map[string]struct {
		pods      int
		hooksLeft []string
	}{
		"pre-delete":  {2, []string{"backup", "drain", "deregister", "notify"}}, // its backup is over an hour old
		"delete":      {3, []string{"deregister", "notify"}},
		"post-delete": {3, []string{"notify"}},
		"converge":    {1, nil},
	} {
		t.Run(phase, func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			restoreUnfinished(t, s, "journal-v1/"+phase, tc.pods)
			s.Create(lookAlike)
			mark := s.Mark()

			s.Uninstall().Exits(0).Lists("removed", "", "ConfigMap/anonymous-grandchild")

			assert.Equal(t, tc.hooksLeft, jobsStarted(s, mark))
			s.HoldsOnly("ConfigMap/anonymous-stranger")
		})
	}
}

func TestAnUninstallThatTheFirstReleaseBeganUnderCascadeOrphanStillOrphans(t *testing.T) {
	s := scene.New(t)
	restoreUnfinished(t, s, "journal-v1/delete-orphan", 3)
	dependents := s.Contents().Refs("ReplicaSet/", "Pod/web-", "ConfigMap/anonymous-")
	require.Len(t, dependents, 4)
	mark := s.Mark()

	s.Uninstall().Exits(0).Says("--cascade orphan")

	assert.Equal(t, []string{"backup", "drain", "deregister", "notify"}, jobsStarted(s, mark), "nothing was deleted, and the hooks are over an hour old")
	s.Gone(scene.Record, "Deployment/web", "ConfigMap/settings")
	s.Intact(dependents...)
}

func TestTheNotesInAJournalOfTheSecondReleaseAreRead(t *testing.T) {
	s := scene.New(t)
	restoreUnfinished(t, s, "journal-v1-notes/converge", 0)
	s.By("keymaker").Create(leaseHeldBy("look-alike", "db-0_0c1d"))

	s.Uninstall("--delete-generated").Exits(0).
		Lists("removed", "lease", "Lease/leader").Lists("removed", "generated", "Secret/tls").
		Lists("kept", "data", "Secret/password", databaseClaim)
	s.HoldsOnly("Lease/look-alike", "ControllerRevision/shop-set-free", "Secret/password", databaseClaim)
}
