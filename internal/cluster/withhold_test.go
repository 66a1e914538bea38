package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestAWebhooksDenialShowsNoValueOfTheManifestInAnySpelling(t *testing.T) {
	var secret unstructured.Unstructured
	require.NoError(t, secret.UnmarshalJSON([]byte(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"},
		"stringData": {"plain": "correct-horse"}, "data": {"encoded": "YmF0dGVyeS1zdGFwbGU="}}`)))
	denial := apierrors.NewBadRequest("denied Secret login: correct-horse, Y29ycmVjdC1ob3JzZQ== and battery-staple are too weak")

	assert.EqualError(t, WithoutContent(denial, &secret), "denied Secret login: [redacted], [redacted] and [redacted] are too weak")
}
