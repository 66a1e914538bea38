package release

import (
	"bytes"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
)

const (
	// k3sLabel is on the records that k3s's Helm controller writes.
	k3sLabel = "helmcharts.helm.cattle.io/configHash"
	// operatorManager is the field manager of the Helm inside Cluster API's addon provider, and inside most operators.
	operatorManager = "manager"
)

// creatorOf returns the field manager of a record's label "owner", which Helm writes once and nothing changes. A record
// that kubectl has restored does not make kubectl the release's Helm.
func creatorOf(record metav1.ObjectMeta) string {
	for _, entry := range record.ManagedFields {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:owner"`)) && !strings.HasPrefix(entry.Manager, "kubectl") {
			return entry.Manager
		}
	}
	return ""
}

// readInstaller notes which programs have written the records.
func (h *History) readInstaller() {
	h.Managers = sets.New[string]()
	for _, r := range h.records {
		if r.manager != "" {
			h.Managers.Insert(r.manager)
		}
	}
	if _, labelled := h.latest().labels[k3sLabel]; labelled {
		h.Deployer = inventory.K3s
	} else if h.latest().manager == operatorManager {
		h.Deployer = inventory.ClusterAPI
	}
}
