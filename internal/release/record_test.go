package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/chart"
	helm "helm.sh/helm/v3/pkg/release"
	helmdriver "helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

func stored(raw string) *record {
	s := stamp{ref: kube.Ref{Kind: kube.Secret, Namespace: "demo", Name: "sh.helm.release.v1.shop.v1"}, release: "shop", revision: 1}
	return newRecord(s, map[string]string{}, []byte(raw), nil)
}

func TestWritingARecordKeepsWhatHelm3DoesNotKnow(t *testing.T) {
	r := stored(`{"apply_method":"ssa","config":{"big":12345678901234567890},"chart":{"schemamodtime":"x","metadata":{"name":"c"}},
		"info":{"status":"deployed","rollback_revision":2},"hooks":[{"name":"h","future":true}]}`)
	require.NoError(t, r.corrupt)
	r.body.Info.Status, r.body.Info.Description = helm.StatusUninstalling, "note"
	raw, err := r.marshal()
	require.NoError(t, err)
	assert.JSONEq(t, `{"apply_method":"ssa","config":{"big":12345678901234567890},"chart":{"schemamodtime":"x","metadata":{"name":"c"}},
		"info":{"status":"uninstalling","description":"note","rollback_revision":2},"hooks":[{"name":"h","future":true}]}`, string(raw))
	assert.Contains(t, string(raw), "12345678901234567890")
}

func TestACorruptRecordIsNamedButNotQuoted(t *testing.T) {
	for _, raw := range []string{`hunter2`, `{"manifest":"hunter2"}`, `{"info":"hunter2"}`, `{"info":{},"hooks":[null]}`, `null`, ``} {
		err := stored(raw).corrupt
		require.ErrorContains(t, err, "Secret/sh.helm.release.v1.shop.v1", raw)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestPackingRoundTrips(t *testing.T) {
	packed, err := pack([]byte(`{"name":"shop"}`))
	require.NoError(t, err)
	for _, text := range [][]byte{packed, base64.StdEncoding.AppendEncode(nil, []byte(`{"name":"shop"}`))} {
		raw, err := unpack(text)
		require.NoError(t, err)
		assert.JSONEq(t, `{"name":"shop"}`, string(raw))
	}
	_, err = unpack(packed[:len(packed)-8])
	assert.ErrorContains(t, err, "damaged")
	_, err = unpack([]byte("!"))
	assert.ErrorContains(t, err, "base64")
}

func TestARecordPastTheLimitIsRefusedWithoutBeingHeld(t *testing.T) {
	var member bytes.Buffer
	writer := gzip.NewWriter(&member)
	_, err := writer.Write(make([]byte, 1<<20))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	gigabyte := base64.StdEncoding.AppendEncode(nil, bytes.Repeat(member.Bytes(), 1024))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err = unpack(gigabyte)
	runtime.ReadMemStats(&after)
	require.ErrorContains(t, err, "limit of 256 MiB")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(16<<20))
}

// These strings are in users' records. Every later version must read them.
func TestTheStoredJournalOpens(t *testing.T) {
	for description, want := range map[string]engine.Journal{
		"Install complete": {},
		"Upgrade complete; helm tidy: unfinished (phase pre-delete, cascade background, hooks done 2)": {Phase: engine.PreDeleteHooks, Cascade: "Background", HooksDone: 2},
		"helm tidy: unfinished (phase delete, cascade orphan, hooks done 0)":                           {Phase: engine.DeletingWebhooks, Cascade: "Orphan"},
		"helm tidy: unfinished (phase post-delete, cascade foreground, hooks done 1)":                  {Phase: engine.PostDeleteHooks, Cascade: "Foreground", HooksDone: 1},
		"helm tidy: unfinished (phase converge, cascade background, hooks done 0)":                     {Phase: engine.Converging, Cascade: "Background"},
	} {
		quoted, err := json.Marshal(description)
		require.NoError(t, err)
		got := readJournal(stored(`{"info":{"description":` + string(quoted) + `},"chart":{"metadata":{"annotations":{"helm-tidy/traced":"a b"}}}}`))
		if want.Notes = sets.New[facts.Note](); unfinished(want) {
			want.Notes.Insert(facts.Note{UID: "a"}, facts.Note{UID: "b"})
			assert.Contains(t, description, note(got))
		}
		assert.Equal(t, want, got)
	}
}

func largeStored(t testing.TB) *record {
	var manifest strings.Builder
	for i := range 60_000 {
		fmt.Fprintf(&manifest, "setting%d: %x\n", i%900, i%7)
	}
	raw, err := json.Marshal(helm.Release{Name: "shop", Manifest: manifest.String(), Info: &helm.Info{Status: helm.StatusDeployed},
		Chart: &chart.Chart{Metadata: &chart.Metadata{Name: "c"}}})
	require.NoError(t, err)
	return stored(string(raw))
}

func TestALargeRecordIsCompressedOnceAndHelmStillReadsIt(t *testing.T) {
	r := largeStored(t)
	for _, note := range []string{"first", "second"} {
		r.body.Info.Description = note
		raw, err := r.marshal()
		require.NoError(t, err)
		packed, err := r.pack(raw)
		require.NoError(t, err)
		layout, err := r.layout()
		require.NoError(t, err)
		require.NotEmpty(t, layout.compressed)

		read, err := helmdriver.NewSecrets(oneSecret{stored: packed}).Get("key")
		require.NoError(t, err)
		assert.Equal(t, note, read.Info.Description)
		assert.Equal(t, r.body.Manifest, read.Manifest)
	}
}

// oneSecret hands a record to Helm's own decoder.
type oneSecret struct {
	typedcorev1.SecretInterface
	stored []byte
}

func (s oneSecret) Get(context.Context, string, metav1.GetOptions) (*corev1.Secret, error) {
	return &corev1.Secret{Data: map[string][]byte{"release": s.stored}}, nil
}

// BenchmarkJournalWrite sets encoding the whole record, as Helm does for each update, against a write of the journal.
func BenchmarkJournalWrite(b *testing.B) {
	r := largeStored(b)
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			raw, err := json.Marshal(r.body)
			require.NoError(b, err)
			_, err = pack(raw)
			require.NoError(b, err)
		}
	})
	b.Run("journal", func(b *testing.B) {
		_, err := r.marshal() // an uninstall has begun this during its survey
		require.NoError(b, err)
		for b.Loop() {
			raw, err := r.marshal()
			require.NoError(b, err)
			_, err = r.pack(raw)
			require.NoError(b, err)
		}
	})
}
