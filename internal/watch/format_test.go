package watch

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// everyField returns an inventory that uses all that version 1 stores.
func everyField(t *testing.T) (header, *inventory.Inventory) {
	t.Helper()
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	in := func(kind kube.Kind, name string) kube.Ref { return kube.Ref{Kind: kind, Namespace: "demo", Name: name} }
	selector, err := labels.Parse("app=db,tier in (a,b)")
	require.NoError(t, err)
	database, role, definition := in(kube.StatefulSet, "db"), in(kube.Role, "bot"), kube.Ref{Kind: kube.CRD, Name: "widgets.example.com"}
	head := header{
		Name: "shop", Namespace: "demo", StorageNamespace: "flux-system", Driver: "secret", RecordUID: "1234", RecordVersion: "56",
		UninstallBegan: noon.Add(time.Hour), UninstallEnded: noon.Add(2 * time.Hour), Traced: []string{"78"},
	}
	return head, &inventory.Inventory{
		ReleaseID: kube.ReleaseID{Name: "shop", Namespace: "demo"}, StorageNamespace: "flux-system",
		Manifest: map[kube.Ref]inventory.Listing{
			database: {Latest: true, Selector: selector, Set: &kube.ClaimSet{Templates: []string{"data"}, Labels: labels.Set{"app": "db"}}},
			role:     {Keep: true},
		},
		Hooks:          map[kube.Ref]inventory.Hook{role: {Ran: true, Keep: true, PreDelete: true, PostDelete: true, ListItem: true}},
		GeneratedHooks: map[kube.Ref]inventory.Hook{in(kube.Job, "migrate-"): {Ran: true, Runs: []inventory.Period{{Start: noon, End: noon.Add(time.Minute)}}}},
		CRDFolder:      sets.New(definition), KeptInCRDFolder: sets.New(definition),
		Specs: map[kube.Ref][]*kube.Spec{
			database: {{
				Pointers: []kube.Pointer{{Ref: kube.Ref{Kind: kube.Secret, Name: "login"}, UseOnly: true}},
				Words:    []kube.Word{kube.NewWord("kube-system", "kubelet")}, Account: "bot", Drivers: []string{"disk.example.com"},
			}},
			role: {{Rules: []rbacv1.PolicyRule{{Verbs: []string{"create"}}}, Binding: &kube.Binding{Role: role, Subjects: []rbacv1.Subject{{Name: "bot"}}}}},
		},
		Tracking: sets.New(kube.Tracking{Release: "shop", Namespace: "demo", Workload: "db"}), Instances: sets.New("shop"),
		Marks:   sets.New(kube.Mark{Key: "helm.toolkit.fluxcd.io/name", Value: "shop", Qualifier: "flux-system"}),
		Written: sets.New(in(kube.Lease, "leader")), Records: sets.New(kube.Ref{Kind: kube.Secret, Namespace: "flux-system", Name: "sh.helm.release.v1.shop.v1"}),
		Charts: sets.New("shop"), HasSubcharts: true, FleetBundle: "apps-shop", Managers: sets.New[string](), Installed: noon, Stamped: []time.Time{noon},
	}
}

// A fixture is what that version wrote. Users' clusters hold such inventories, so never edit or regenerate one.
func readFixture(t *testing.T, name string) *corev1.ConfigMap {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	stored := &corev1.ConfigMap{}
	require.NoError(t, yaml.Unmarshal(text, stored))
	return stored
}

// everyFieldOfVersion2 has no digests of arguments, and more of everything else.
func everyFieldOfVersion2(t *testing.T) (header, *inventory.Inventory) {
	t.Helper()
	head, release := everyField(t)
	head.Revision, head.Protected, head.DeploymentSeen, head.UninstallSeen, head.AwaitsPurge = 3, true, true, true, true
	release.Deployer, release.Managers = inventory.K3s, sets.New("pulumi-resource-kubernetes")
	database := kube.Ref{Kind: kube.StatefulSet, Namespace: "demo", Name: "db"}
	release.Manifest[database].Set.Disposable = true
	release.Specs[database][0].Words, release.Specs[database][0].Programs = nil, "postgres16 pgdata "
	return head, release
}

func TestAnInventoryIsReadBackWhole(t *testing.T) {
	head1, release1 := everyField(t)
	head2, release2 := everyFieldOfVersion2(t)
	for name, c := range map[string]struct {
		stored  *corev1.ConfigMap
		head    header
		release *inventory.Inventory
	}{
		"today's":   {toConfigMap(&entry{head2, pack(release2)}), head2, release2},
		"version 2": {readFixture(t, "inventory-v2.yaml"), head2, release2},
		"version 1": {readFixture(t, "inventory-v1.yaml"), head1, release1},
	} {
		read, err := fromConfigMap(c.stored)
		require.NoError(t, err, name)
		assert.Equal(t, c.head, read.header, name)
		assert.Equal(t, c.release, read.unpacked(), name)
		assert.ElementsMatch(t, []string{"demo", "flux-system", "CustomResourceDefinition/widgets.example.com"}, read.footprint, name)
	}
}

func TestNoDigestOfAnArgumentIsStored(t *testing.T) {
	head, release := everyField(t)
	read, err := fromConfigMap(toConfigMap(&entry{head, pack(release)}))
	require.NoError(t, err)
	database := kube.Ref{Kind: kube.StatefulSet, Namespace: "demo", Name: "db"}
	assert.NotEmpty(t, release.Specs[database][0].Words)
	assert.Empty(t, read.unpacked().Specs[database][0].Words)
}

func TestADamagedInventoryIsRefusedWithTheCause(t *testing.T) {
	for cause, damage := range map[string]func(*corev1.ConfigMap){
		"format version 3":  func(stored *corev1.ConfigMap) { stored.Data[versionKey] = "3" },
		"no format version": func(stored *corev1.ConfigMap) { stored.Data = nil },
		headerKey:           func(stored *corev1.ConfigMap) { stored.Data[headerKey] = "{" },
		"its name or label": func(stored *corev1.ConfigMap) { stored.Labels["helm-tidy/inventory"] = "another" },
		"unexpected EOF":    func(stored *corev1.ConfigMap) { stored.BinaryData[contentsKey] = stored.BinaryData[contentsKey][:100] },
		"invalid checksum": func(stored *corev1.ConfigMap) {
			stored.BinaryData[contentsKey][len(stored.BinaryData[contentsKey])-6]++
		},
	} {
		stored := readFixture(t, "inventory-v1.yaml")
		damage(stored)
		_, err := fromConfigMap(stored)
		assert.ErrorContains(t, err, cause)
	}
}
