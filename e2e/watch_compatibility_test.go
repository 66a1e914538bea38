package e2e

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// inventoriedChart is the chart of testdata/inventory-v1.
func inventoriedChart(s *scene.Scene) string {
	return s.NewChart(hooked("shop") + databaseUsing("login") + workloadWith("Deployment", "web", "", "args: [--requirepass, hunter2]"))
}

// installWithOldInventory installs the release, and stores the fixture as its inventory. It returns a watcher that has yet to start.
func installWithOldInventory(t *testing.T, s *scene.Scene) watcher {
	t.Helper()
	s.Install(inventoriedChart(s))
	s.Settle(2)
	record := s.Get(scene.Record)
	fixture := func(name string) string {
		text, err := os.ReadFile(filepath.Join("testdata", "inventory-v1", name))
		require.NoError(t, err)
		return strings.NewReplacer("$NAMESPACE", s.Namespace, "$UID", string(record.GetUID()), "$VERSION", record.GetResourceVersion()).Replace(string(text))
	}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, err := io.WriteString(compressor, fixture("objects.json"))
	require.NoError(t, errors.Join(err, compressor.Close()))

	w := watcher{t: t, scene: s, state: s.Neighbour()}
	name := fmt.Sprintf("inventory-%.12x", sha256.Sum256([]byte("secret/"+s.Namespace+"/shop/"+s.Namespace)))
	_, err = s.Cluster.Client.CoreV1().ConfigMaps(w.state.Namespace).Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"helm-tidy/inventory": s.Namespace}},
		Data:       map[string]string{"version": "1", "release.json": fixture("release.json")},
		BinaryData: map[string][]byte{"objects.json.gz": packed.Bytes()},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	return w
}

func TestAReleaseThatWentUnderAnInventoryOfVersion1IsFinished(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	w := installWithOldInventory(t, s)
	s.By(byHand).Create(configMapWith("other-hook", hookOn("pre-install")))
	s.Helm("uninstall", scene.Release).Exits(0)
	w = w.another(s)
	assert.True(t, w.awaitReport(scene.Release).Clean)
	s.HoldsOnly(databaseClaim, "ConfigMap/other-hook")
	w.awaitInventories(0)
}

func TestAnInventoryOfVersion1LosesItsDigestsOfArguments(t *testing.T) {
	s := scene.New(t)
	w := installWithOldInventory(t, s)
	checkable := func() bool {
		reader, err := gzip.NewReader(bytes.NewReader(w.inventories()[0].BinaryData["objects.json.gz"]))
		require.NoError(t, err)
		text, err := io.ReadAll(reader)
		require.NoError(t, err)
		return strings.Contains(string(text), fmt.Sprintf("%.4x", sha256.Sum256([]byte("hunter2"))))
	}
	require.True(t, checkable())
	w = w.another(s)
	s.Until("version 2", func() bool { return w.inventories()[0].Data["version"] == "2" })
	assert.False(t, checkable())
}
