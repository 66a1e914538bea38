package plan

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

var shopInDemo = kube.ReleaseID{Name: "shop", Namespace: "demo"}

func leftBy(release kube.ReleaseID, proof reason.Reason, needs optin.Flags) edit {
	return func(o *kube.Object) {
		o.Labels[track.LeftBy] = release.Name
		o.Left = &kube.Left{Release: release, RecordNamespace: release.Namespace, Proof: proof, Needs: needs, At: now.AddDate(0, 0, -1)}
	}
}

func byName(release kube.ReleaseID, options facts.Options) Task {
	return Task{Mode: rule.SweepRelease, Release: &inventory.Inventory{ReleaseID: release}, Options: options}
}

func TestWhatDeleteAllWouldHaveTakenIsMarkedWithTheFlagsThatItNeeds(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	shop := with(installed("PersistentVolumeClaim/uploads", "Secret/password", "ConfigMap/pinned"), bot(granting("create", kube.ConfigMap)),
		stored("Deployment/web", naming("PersistentVolumeClaim/uploads", "Secret/password", "ConfigMap/state")))
	shop.CRDFolder.Insert(ref(definition))
	p := truth{}.check(t, Task{Mode: rule.Uninstall, Release: shop},
		expect{object("PersistentVolumeClaim/uploads", ours, bound), "kept: data"}, expect{object("Secret/password", ours), "kept: data"},
		expect{object("ConfigMap/state", byOperator), "kept: generated"}, expect{object(definition, having()), "kept: shared"},
		expect{object("ConfigMap/pinned", ours, pinned), "kept: keep-policy"},
		expect{object("ConfigMap/alike", label(track.Instance, "shop")), "kept: unproven"})

	marks := map[types.UID]string{}
	for _, step := range p.Marks() {
		write := step.Write()
		left, err := kube.ParseLeft(write.LeftBy, write.Left, write.UID)
		require.NoError(t, err)
		assert.Equal(t, shopInDemo, left.Release)
		marks[write.UID] = string(left.Proof) + " " + left.Needs.String()
	}
	assert.Equal(t, map[types.UID]string{
		"PersistentVolumeClaim/uploads": "manifest --delete-data", "Secret/password": "manifest --delete-data",
		"ConfigMap/state": "generated --delete-generated", definition: "requested --delete-crds",
	}, marks)
}

func TestAMarkIsTheProofThatItNamesUnderItsFlagsAndEveryGuard(t *testing.T) {
	claim := leftBy(shopInDemo, reason.Claim, optin.Data)
	objects := func(marked, used string) []expect {
		return []expect{
			{object("PersistentVolumeClaim/data-db-0", claim, bound), marked},
			{object("PersistentVolumeClaim/data-db-0@elsewhere", claim, bound), marked},
			{object("PersistentVolumeClaim/pinned-since", claim, bound, pinned), "kept: keep-policy"},
			{object("PersistentVolumeClaim/mounted-since", claim, bound), used}, {object("CronJob/backup", mounting("mounted-since")), ""},
			{object("PersistentVolumeClaim/adopted-since", claim, bound, of("blog", "demo")), "kept: other-release"},
			{object("ConfigMap/state", leftBy(shopInDemo, reason.Generated, optin.Generated)), "kept: generated"},
			{object("PersistentVolumeClaim/namesakes", leftBy(kube.ReleaseID{Name: "shop", Namespace: "other"}, reason.Claim, optin.Data), bound), ""},
		}
	}
	c := truth{others: []*inventory.Inventory{release("blog", "PersistentVolumeClaim/adopted-since")}}
	p := c.check(t, byName(shopInDemo, facts.Options{}), objects("kept: data", "kept: data")...)
	assert.NotNil(t, p.MarkOn("PersistentVolumeClaim/data-db-0"))

	p = c.check(t, byName(shopInDemo, facts.Options{DeleteData: true}), objects("goes: claim", "kept: in-use")...)
	for _, name := range []types.UID{"pinned-since", "mounted-since", "adopted-since"} {
		assert.Nil(t, p.MarkOn("PersistentVolumeClaim/"+name), "no hint may promise that a flag removes %s", name)
	}
}

func TestAMarkProvesNothingUnlessItIsSoundAndItsReleaseIsKnownToBeGone(t *testing.T) {
	task := byName(shopInDemo, facts.Options{DeleteData: true})
	marked := object("PersistentVolumeClaim/uploads", leftBy(shopInDemo, reason.Manifest, optin.Data), bound)
	truth{}.check(t, task, expect{marked, "goes: manifest"})
	truth{others: []*inventory.Inventory{release("shop")}}.check(t, task, expect{marked, ""})
	truth{recordsRead: []string{"other"}}.check(t, task, expect{marked, "kept: unproven"})

	copied := func(o *kube.Object) { o.BadMark = errors.New("was copied from another object") }
	p := truth{}.check(t, task, expect{object("PersistentVolumeClaim/copy", label(track.LeftBy, "shop"), copied, bound), "kept: unproven"})
	assert.Contains(t, p.Verdict("PersistentVolumeClaim/copy").Detail, "was copied from another object")

	truth{}.check(t, Task{Mode: rule.SweepAll, Options: facts.Options{DeleteData: true}}, expect{marked, ""})
}
