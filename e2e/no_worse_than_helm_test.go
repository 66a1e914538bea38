package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// Plain Helm uninstalls each release here, because it sends no preconditions and does not depend on its record.

func TestObjectsThatComeWithTheCollectorsFinalizersGo(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("foreground", "finalizers: [foregroundDeletion]") +
		configMapWith("orphaning", "finalizers: [orphan]") + configMapWith("childless", "finalizers: [orphan]")))
	s.Create(configMapWith("follows", ""), s.Get("ConfigMap/foreground"))
	s.Create(configMapWith("shielded", ""), s.Get("ConfigMap/orphaning"))

	s.Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/foreground", "ConfigMap/orphaning", "ConfigMap/childless").
		Lists("kept", "", "ConfigMap/shielded")
	s.HoldsOnly("ConfigMap/shielded")
}

func TestAnObjectThatChangesBeforeEveryDeleteGoesUnlessTheChangeKeepsIt(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("busy", "") + configMapWith("rescued", "")))
	var beat, rescueAttempts atomic.Int32
	changeFirst := func(r *faultproxy.Request) faultproxy.Fault {
		if r.Method != http.MethodDelete || !strings.Contains(r.URL.Path, "/configmaps/") {
			return faultproxy.None
		}
		name, patch := path.Base(r.URL.Path), fmt.Sprintf(`{"data": {"beat": "%d"}}`, beat.Add(1))
		if name == "rescued" && rescueAttempts.Add(1) == 2 { // the last delete that names a resourceVersion
			patch = `{"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}`
		}
		_, err := s.Cluster.Client.CoreV1().ConfigMaps(s.Namespace).Patch(t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
		assert.NoError(t, err)
		return faultproxy.None
	}

	s.Through(changeFirst).Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/busy").Lists("kept", "keep-policy", "ConfigMap/rescued")
	s.HoldsOnly("ConfigMap/rescued")
}

func TestAUserWhoMayNotUpdateTheRecordUninstallsWithAWarning(t *testing.T) {
	s := scene.New(t)
	janitor := asTenant(s, `{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, delete]}`)
	lookAlike(s)
	strangers := s.Contents()
	s.Install(s.NewChart(configMapWith("settings", "")))

	janitor.Uninstall().Exits(0).Warns("may not resume fully", "cannot update")
	s.HoldsOnly(strangers.Refs()...)
}

// fillRecord pads the release's record until it is within a few bytes of the limit for a Secret.
func fillRecord(t *testing.T, s *scene.Scene) {
	t.Helper()
	secret := recordSecret(t, s, "v1")
	release, noise := storedRelease(t, secret), make([]byte, corev1.MaxSecretSize)
	_, _ = rand.Read(noise) // it never fails
	padding := base64.StdEncoding.EncodeToString(noise)[:corev1.MaxSecretSize]
	for excess := 1; excess > 0; excess = len(secret.Data["release"]) - corev1.MaxSecretSize {
		padding = padding[:len(padding)-excess*9/10-1] // a character takes about a byte, once compressed and encoded
		release["zz_padding"] = padding
		var packed bytes.Buffer
		zipper, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
		require.NoError(t, err)
		require.NoError(t, json.NewEncoder(zipper).Encode(release))
		require.NoError(t, zipper.Close())
		secret.Data["release"] = base64.StdEncoding.AppendEncode(nil, packed.Bytes())
	}
	_, err := s.Cluster.Client.CoreV1().Secrets(s.Namespace).Update(t.Context(), secret, metav1.UpdateOptions{})
	require.NoError(t, err)
}

func TestARecordWithNoRoomForTheJournalIsUninstalledWithAWarning(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install(s.NewChart(configMapWith("settings", "")))
	s.Create(configMapWith("dependent", ""), s.Get("ConfigMap/settings"))
	fillRecord(t, s)

	s.Uninstall().Exits(0).Warns("may not resume fully", "no room")
	s.HoldsOnly(stranger)
}
