// Package release reads and writes Helm's release records, and turns them into inventories.
package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// stamp identifies one stored revision, and one state of it.
type stamp struct {
	ref             kube.Ref // the Secret or ConfigMap; under the SQL driver, the namespace and key alone
	uid             string
	resourceVersion string
	release         string
	revision        int
	status          helm.Status // by its label
}

// record is a stored revision.
type record struct {
	stamp
	labels  map[string]string
	created time.Time // zero under the SQL driver
	manager string    // the field manager that created it; empty under the SQL driver
	raw     []byte    // the JSON
	body    body
	corrupt error

	layout      func() (*layout, error) // set by prepare
	unconfirmed []byte                  // the JSON of a write whose outcome is unknown
}

// body is the part of Helm's JSON that tidy reads. Helm 3 and 4 agree on it.
type body struct {
	Namespace string `json:"namespace"`
	Info      *struct {
		Status        helm.Status   `json:"status"`
		Description   string        `json:"description"`
		FirstDeployed helmtime.Time `json:"first_deployed"`
		LastDeployed  helmtime.Time `json:"last_deployed"`
		Deleted       helmtime.Time `json:"deleted"`
	} `json:"info"`
	Manifest string          `json:"manifest"`
	Hooks    []*helm.Hook    `json:"hooks"`
	Config   json.RawMessage `json:"config"` // the values that the user gave
	Chart    struct {
		Metadata struct {
			Name         string            `json:"name"`
			Version      string            `json:"version"`
			Annotations  map[string]string `json:"annotations"`
			Dependencies []struct {
				Name       string `json:"name"`
				Repository string `json:"repository"`
			} `json:"dependencies"`
		} `json:"metadata"`
		Files []struct {
			Name string `json:"name"`
			Data []byte `json:"data"`
		} `json:"files"`
	} `json:"chart"`
}

// newRecord never repeats the decoder's error, which may quote the record.
func newRecord(s stamp, labels map[string]string, raw []byte, err error) *record {
	r := &record{stamp: s, labels: labels, raw: raw, corrupt: err}
	if err == nil && (json.Unmarshal(raw, &r.body) != nil || r.body.Info == nil || hasNil(r.body.Hooks)) {
		r.corrupt = errors.New("it does not hold a Helm release")
	}
	if r.corrupt != nil {
		r.corrupt = fmt.Errorf("revision %d (%s) cannot be decoded: %w", s.revision, s.ref.Qualified(), r.corrupt)
	}
	if r.body.Namespace == "" {
		r.body.Namespace = s.ref.Namespace
	}
	return r
}

func hasNil(hooks []*helm.Hook) bool {
	for _, hook := range hooks {
		if hook == nil {
			return true
		}
	}
	return false
}

// statusLabels returns the labels as Helm's own update would leave them.
func (r *record) statusLabels() map[string]string {
	labels := maps.Clone(r.labels)
	labels["status"] = r.body.Info.Status.String()
	labels["modifiedAt"] = fmt.Sprint(helmtime.Now().Unix())
	return labels
}
