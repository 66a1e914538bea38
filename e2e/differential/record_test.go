package differential

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// fields is a JSON object of which the test changes a part, and leaves the rest as it is.
type fields map[string]json.RawMessage

// record is a release record in Helm's format: JSON, compressed and in base64.
type record struct {
	secret *corev1.Secret
	body   fields
	hooks  []storedHook
}

type storedHook struct {
	name    string
	lastRun struct {
		StartedAt   string `json:"started_at"`
		CompletedAt string `json:"completed_at"`
		Phase       string `json:"phase"`
	}
	all fields
}

func (h *storedHook) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, &h.all); err != nil {
		return err
	}
	if h.all["name"] == nil { // it has generateName
		h.all["name"] = json.RawMessage(`""`)
	}
	return errors.Join(json.Unmarshal(h.all["name"], &h.name), json.Unmarshal(h.all["last_run"], &h.lastRun))
}

func (h *storedHook) MarshalJSON() (_ []byte, err error) {
	if h.name == backupHook {
		if h.all["last_run"], err = json.Marshal(h.lastRun); err != nil {
			return nil, err
		}
	}
	return json.Marshal(h.all)
}

// latestRecord returns nil if the release has none.
func (w *twin) latestRecord(ctx context.Context) (*record, error) {
	all, err := w.site.cluster.Client.CoreV1().Secrets(string(w.home)).List(ctx, metav1.ListOptions{LabelSelector: "owner=helm,name=" + releaseName})
	if err != nil || len(all.Items) == 0 {
		return nil, err
	}
	r := &record{secret: &all.Items[len(all.Items)-1]} // no history has ten revisions, so the names sort
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(r.secret.Data["release"])))
	if err != nil {
		return nil, err
	}
	if err := json.NewDecoder(unpacked).Decode(&r.body); err != nil || r.body["hooks"] == nil {
		return r, err
	}
	return r, json.Unmarshal(r.body["hooks"], &r.hooks)
}

func (w *twin) storeRecord(ctx context.Context, r *record) (err error) {
	if r.body["hooks"], err = json.Marshal(r.hooks); err != nil {
		return err
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(packer).Encode(r.body), packer.Close()); err != nil {
		return err
	}
	r.secret.Data["release"] = base64.StdEncoding.AppendEncode(nil, packed.Bytes())
	_, err = w.site.cluster.Client.CoreV1().Secrets(r.secret.Namespace).Update(ctx, r.secret, metav1.UpdateOptions{FieldManager: "helm"})
	return err
}
