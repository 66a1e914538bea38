package ui

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/escape"
)

func TestJSONAndYAMLEscapeControlCharactersAndKeepTheirMeaning(t *testing.T) {
	names := []string{"a\x1b[2J", "a\nb", "a\n", "\t", "a\x7f", "\u009b", "a\u0085b", "a\u2028 b", "a\n\u2029b", "it's \\ \u202e", "\x00", "é😀", "yes", "1e3"}
	for _, format := range []Format{JSON, YAML} {
		var out bytes.Buffer
		require.NoError(t, Encode(&out, format, &names))
		assert.False(t, escape.Needed(strings.ReplaceAll(out.String(), "\n", "")), "%q", &out)
		assert.Contains(t, out.String(), `"a\nb"`)
		var decoded []string
		require.NoError(t, yaml.Unmarshal(out.Bytes(), &decoded))
		assert.Equal(t, names, decoded)
	}
}

func TestYAMLIsLaidOutAsKubectlDoes(t *testing.T) {
	document := map[string][]map[string]string{"objects": {{"name": "yes", "kind": "Pod", "detail": "a: b", "uid": ""}}, "none": {}}
	var out strings.Builder
	require.NoError(t, Encode(&out, YAML, &document))
	assert.Equal(t, "none: []\nobjects:\n- detail: 'a: b'\n  kind: Pod\n  name: \"yes\"\n  uid: \"\"\n", out.String())
}
