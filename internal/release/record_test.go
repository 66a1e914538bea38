package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

func stored(raw string) *record {
	s := stamp{ref: plan.Ref{Kind: plan.Secret, Namespace: "demo", Name: "sh.helm.release.v1.shop.v1"}, release: "shop", revision: 1}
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
		if want.Traced = sets.New[types.UID](); unfinished(want) {
			want.Traced.Insert("a", "b")
			assert.Contains(t, description, note(got))
		}
		assert.Equal(t, want, got)
	}
}
