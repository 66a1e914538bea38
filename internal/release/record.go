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

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// stamp identifies one stored revision, and one state of it.
type stamp struct {
	ref             plan.Ref // the Secret or ConfigMap; under the SQL driver, the namespace and key alone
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
	raw     []byte    // the JSON
	body    body
	corrupt error

	unconfirmed []byte // the JSON of a write whose outcome is unknown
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

// object is a JSON object whose other fields pass through untouched.
type object map[string]json.RawMessage

// marshal writes the fields that tidy changes back into the stored JSON. Going through Helm 3's
// types would drop what Helm 4 has added, such as the apply method.
func (r *record) marshal() ([]byte, error) {
	var whole, info, chart, metadata object
	var hooks []object
	err := errors.Join(json.Unmarshal(r.raw, &whole), get(whole, "info", &info), get(whole, "hooks", &hooks),
		get(whole, "chart", &chart), get(chart, "metadata", &metadata))
	if err != nil {
		return nil, err
	}
	err = errors.Join(set(info, "status", r.body.Info.Status), set(info, "description", r.body.Info.Description))
	if !r.body.Info.Deleted.IsZero() {
		err = errors.Join(err, set(info, "deleted", r.body.Info.Deleted))
	}
	err = errors.Join(err, set(whole, "info", info))
	for i, hook := range r.body.Hooks {
		if hook.LastRun.Phase != "" {
			err = errors.Join(err, set(hooks[i], "last_run", hook.LastRun))
		}
	}
	if len(hooks) > 0 {
		err = errors.Join(err, set(whole, "hooks", hooks))
	}
	if metadata != nil {
		if delete(metadata, "annotations"); len(r.body.Chart.Metadata.Annotations) > 0 {
			err = errors.Join(err, set(metadata, "annotations", r.body.Chart.Metadata.Annotations))
		}
		err = errors.Join(err, set(chart, "metadata", metadata), set(whole, "chart", chart))
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(whole)
}

func get[T any](o object, key string, into *T) error {
	if raw, ok := o[key]; ok {
		return json.Unmarshal(raw, into)
	}
	return nil
}

func set[T any](o object, key string, value T) (err error) {
	o[key], err = json.Marshal(value)
	return err
}

// statusLabels returns the labels as Helm's own update would leave them.
func (r *record) statusLabels() map[string]string {
	labels := maps.Clone(r.labels)
	labels["status"] = r.body.Info.Status.String()
	labels["modifiedAt"] = fmt.Sprint(helmtime.Now().Unix())
	return labels
}
