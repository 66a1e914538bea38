package kube

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

const markedUID = "6f1c2a9e-0b57-4c1d-9a63-2d8e4f7b1c05"

// storedMark is on users' objects, so the file never changes.
func storedMark(t *testing.T) string {
	text, err := os.ReadFile("testdata/left-v1.json")
	require.NoError(t, err)
	return strings.TrimSpace(string(text))
}

func TestVersion1OfTheMarkIsReadAndWritten(t *testing.T) {
	want := Left{
		Release: ReleaseID{Name: "shop", Namespace: "demo"}, RecordNamespace: "flux-system", Proof: reason.Claim, Needs: optin.Data,
		At: time.Date(2026, 12, 29, 10, 0, 0, 0, time.UTC),
	}
	left, err := ParseLeft("shop", storedMark(t), markedUID)
	require.NoError(t, err)
	assert.Equal(t, want, *left)
	assert.JSONEq(t, storedMark(t), want.Annotation(markedUID))
}

func TestAMarkThatIsNotSoundIsRefusedWithItsCause(t *testing.T) {
	for _, c := range []struct{ old, changed, cause string }{
		{storedMark(t), "", "is malformed"},
		{storedMark(t), "true", "is malformed"},
		{`"}`, `"`, "is malformed"},
		{`"version":1`, `"version":0`, "is malformed"},
		{`"version":1`, `"version":2`, "has version 2"},
		{`"version":1,"release":"shop"`, `"version":2,"release":{}`, "has version 2"},
		{`"shop"`, `"blog"`, "is malformed"},
		{`"demo"`, `""`, "is malformed"},
		{`"flux-system"`, `"../x"`, "is malformed"},
		{`"claim"`, `"unproven"`, "is malformed"},
		{`["--delete-data"]`, `[]`, "is malformed"},
		{`--delete-data`, `--force-pods`, "is malformed"},
		{`--delete-data`, `--delete-everything`, "is malformed"},
		{markedUID, "", "is malformed"},
		{markedUID, "another", "was copied"},
	} {
		left, err := ParseLeft("shop", strings.Replace(storedMark(t), c.old, c.changed, 1), markedUID)
		assert.ErrorContains(t, err, c.cause, c.changed)
		assert.Nil(t, left)
	}
}
