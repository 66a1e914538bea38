package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// watcher is a running `helm-tidy watch`, for the tests in watch_*_test.go.
type watcher struct {
	*scene.Command
	t *testing.T
	// scene is the watched namespace, and state the one that holds the inventories.
	scene, state *scene.Scene
}

func startWatcher(t *testing.T, s *scene.Scene, flags ...string) watcher {
	t.Helper()
	return watcher{t: t, scene: s, state: s.Neighbour()}.another(s, flags...)
}

// another starts one more watcher with the same state, as that account.
func (w watcher) another(as *scene.Scene, flags ...string) watcher {
	w.t.Helper()
	w = w.launch(as, flags...)
	w.awaitLog(`"msg":"Watching"`)
	return w
}

func (w watcher) launch(as *scene.Scene, flags ...string) watcher {
	w.Command = as.Start(as.Binary(), append([]string{"watch", "-o=json", "--grace=1s", "--state-namespace=" + w.state.Namespace}, flags...)...)
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Logf("the watcher's log:\n%s", w.Output())
		}
	})
	return w
}

// awaitLog waits for one line that has all of the phrases.
func (w watcher) awaitLog(phrases ...string) (found string) {
	w.t.Helper()
	w.scene.Until(fmt.Sprintf("the watcher to log %q", phrases), func() bool {
		exited := w.Exited()
		for line := range strings.Lines(w.Output()) {
			if !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(line, phrase) }) {
				found = line
				return true
			}
		}
		require.False(w.t, exited, "the watcher has ended")
		return false
	})
	return found
}

// awaitReport returns the first report on the release whose line has the phrases.
func (w watcher) awaitReport(release string, phrases ...string) scene.Report {
	w.t.Helper()
	var line struct{ Report scene.Report }
	require.NoError(w.t, json.Unmarshal([]byte(w.awaitLog(append(phrases, `"msg":"Report","release":"`+release+`"`)...)), &line))
	return line.Report
}

func (w watcher) inventories() []corev1.ConfigMap {
	w.t.Helper()
	list, err := w.scene.Cluster.Client.CoreV1().ConfigMaps(w.state.Namespace).List(w.t.Context(), metav1.ListOptions{LabelSelector: "helm-tidy/inventory"})
	require.NoError(w.t, err)
	return list.Items
}

// awaitFollowed waits until an inventory has been made from this state of a record, such as scene.Record.
func (w watcher) awaitFollowed(s *scene.Scene, record string) {
	w.t.Helper()
	version := `"recordResourceVersion":"` + s.Get(record).GetResourceVersion() + `"`
	s.Until("an inventory of "+record, func() bool {
		return slices.ContainsFunc(w.inventories(), func(stored corev1.ConfigMap) bool { return strings.Contains(stored.Data["release.json"], version) })
	})
}

func (w watcher) awaitInventories(count int) {
	w.t.Helper()
	w.scene.Until(fmt.Sprintf("%d inventories", count), func() bool { return len(w.inventories()) == count })
}

func recordOf(release string, revision int) string {
	return fmt.Sprintf("Secret/sh.helm.release.v1.%s.v%d", release, revision)
}

// hooked is a release with one object in its manifest, NAME-settings, and one hook, NAME-hook.
func hooked(release string) string {
	return configMapWith(release+"-settings", "") + configMapWith(release+"-hook", hookOn("pre-install"))
}

// install installs the documents, and returns when the watcher has an inventory of them.
func (w watcher) install(release, documents string, flags ...string) {
	w.t.Helper()
	w.scene.InstallAs(release, w.scene.NewChart(documents), flags...)
	w.awaitFollowed(w.scene, recordOf(release, 1))
}

// hasHadItsTurn has the watcher finish one more release, so that "nothing has happened" to earlier ones means something.
func (w watcher) hasHadItsTurn() {
	w.t.Helper()
	name := fmt.Sprintf("control%d", strings.Count(w.Output(), `"release":"control`))
	w.install(name, hooked(name))
	w.scene.Helm("uninstall", name).Exits(0)
	w.awaitReport(name)
}

func awaitEvent(t *testing.T, s *scene.Scene, reason, phrase string) (found corev1.Event) {
	t.Helper()
	s.Until("an Event "+reason+" "+phrase, func() bool {
		events, err := s.Cluster.Client.CoreV1().Events(s.Namespace).List(t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
		require.NoError(t, err)
		i := slices.IndexFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, phrase) })
		if i >= 0 {
			found = events.Items[i]
		}
		return i >= 0
	})
	return found
}

// storeElsewhere moves a record into another namespace, as Flux stores it for a HelmRelease with a targetNamespace.
func storeElsewhere(t *testing.T, from, to *scene.Scene) {
	t.Helper()
	record := recordSecret(t, from, "v1")
	record.ObjectMeta = metav1.ObjectMeta{Name: record.Name, Labels: record.Labels}
	from.Delete(scene.Record, metav1.DeletePropagationBackground)
	_, err := to.Cluster.Client.CoreV1().Secrets(to.Namespace).Create(t.Context(), record, metav1.CreateOptions{})
	require.NoError(t, err)
}

const deleteDataLabel = "{metadata: {labels: {helm-tidy/delete-data: 'true'}}}"
