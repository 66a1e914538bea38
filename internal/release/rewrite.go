package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
)

// object is a JSON object whose other fields pass through untouched. Going through Helm 3's types would drop
// what Helm 4 has added, such as the apply method.
type object map[string]json.RawMessage

// layout is a record's JSON, arranged so that all that tidy changes comes at the end. The rest, which is nearly
// all of a large record, is then encoded and compressed once, however often the journal is written.
type layout struct {
	// fixed ends inside the object "chart", after a comma if that has fields other than "metadata".
	fixed      []byte
	compressed []byte // fixed as a gzip member; nil for a small record

	info, metadata object
	hooks          []object
}

const (
	// largeRecord is the size of JSON from which compressing it takes longer than a request.
	largeRecord = 256 << 10
	// roomInRecord is what a Secret or ConfigMap holds.
	roomInRecord = 1 << 20
)

// prepare starts to make the layout, if that has not begun.
func (r *record) prepare() {
	if r.layout == nil {
		raw := r.raw
		r.layout = sync.OnceValues(func() (*layout, error) { return layOut(raw) })
		go r.layout() //nolint:errcheck // marshal gets the error
	}
}

func layOut(raw []byte) (*layout, error) {
	var whole, chart object
	l := &layout{}
	err := errors.Join(json.Unmarshal(raw, &whole), take(whole, "info", &l.info), take(whole, "chart", &chart), take(chart, "metadata", &l.metadata))
	if string(whole["hooks"]) != "null" {
		err = errors.Join(err, take(whole, "hooks", &l.hooks))
	}
	if err != nil {
		return nil, err
	}
	l.fixed = chart.appendFields(append(whole.appendFields([]byte("{")), `"chart":{`...))
	if len(raw) >= largeRecord {
		l.compressed, err = compress(l.fixed, gzip.DefaultCompression)
	}
	return l, err
}

// appendFields puts a comma after each.
func (o object) appendFields(to []byte) []byte {
	for _, key := range slices.Sorted(maps.Keys(o)) {
		name, _ := json.Marshal(key) // a string always encodes
		to = append(append(append(append(to, name...), ':'), o[key]...), ',')
	}
	return to
}

// marshal writes the fields that tidy changes back into the stored JSON.
func (r *record) marshal() ([]byte, error) {
	r.prepare()
	l, err := r.layout()
	if err != nil {
		return nil, err
	}
	err = errors.Join(set(l.info, "status", r.body.Info.Status), set(l.info, "description", r.body.Info.Description))
	if !r.body.Info.Deleted.IsZero() {
		err = errors.Join(err, set(l.info, "deleted", r.body.Info.Deleted))
	}
	for i, hook := range r.body.Hooks {
		if hook.LastRun.Phase != "" {
			err = errors.Join(err, set(l.hooks[i], "last_run", hook.LastRun))
		}
	}
	if delete(l.metadata, "annotations"); l.metadata != nil && len(r.body.Chart.Metadata.Annotations) > 0 {
		err = errors.Join(err, set(l.metadata, "annotations", r.body.Chart.Metadata.Annotations))
	}
	chart, rest := object{}, object{}
	if err = errors.Join(err, set(rest, "info", l.info)); l.metadata != nil {
		err = errors.Join(err, set(chart, "metadata", l.metadata))
	}
	if l.hooks != nil {
		err = errors.Join(err, set(rest, "hooks", l.hooks))
	}
	closed := func(open []byte) []byte { return append(bytes.TrimSuffix(open, []byte(",")), '}') }
	return closed(rest.appendFields(append(closed(chart.appendFields(bytes.Clone(l.fixed))), ','))), err
}

// pack returns what marshal has returned, as it is stored. gzip reads members that follow each other as one stream.
func (r *record) pack(raw []byte) ([]byte, error) {
	if l, err := r.layout(); err == nil && l.compressed != nil && bytes.HasPrefix(raw, l.fixed) {
		end, err := compress(raw[len(l.fixed):], gzip.DefaultCompression)
		if stored := base64.StdEncoding.AppendEncode(nil, slices.Concat(l.compressed, end)); err != nil || len(stored) <= roomInRecord {
			return stored, err
		}
	}
	return pack(raw)
}

// take moves a field out of the object.
func take[T any](o object, key string, into *T) error {
	raw, ok := o[key]
	if delete(o, key); !ok {
		return nil
	}
	return json.Unmarshal(raw, into)
}

func set[T any](o object, key string, value T) (err error) {
	o[key], err = json.Marshal(value)
	return err
}
