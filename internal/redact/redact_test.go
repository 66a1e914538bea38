package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMessageLosesWhatItQuotes(t *testing.T) {
	for message, want := range map[string]string{
		`unable to decode "": Object 'Kind' is missing in '{"stringData":{"a":"hunter2"}}'`:                 `unable to decode "": Object 'Kind' is missing in '[redacted]'`,
		`"" is invalid: patch: Invalid value: "{\"a\":\"hunter2\"}": bad base64`:                            `"" is invalid: patch: Invalid value: [redacted]: bad base64`,
		`Service "web" is invalid: spec.type: Unsupported value: "hun\"ter2": supported values: "NodePort"`: `Service "web" is invalid: spec.type: Unsupported value: [redacted]: supported values: "NodePort"`,
		`spec.replicas: Invalid value: -1: must be positive`:                                                `spec.replicas: Invalid value: [redacted]: must be positive`,
		`spec: Invalid value: core.PodSpec{Env:"hunter2"}: field is immutable`:                              `spec: Invalid value: [redacted]: field is immutable`,
		`args: Invalid value: []string{"hunter2"}: too long`:                                                `args: Invalid value: [redacted]: too long`,
		`error found in #10 byte of ...|ter2"}|..., bigger context ...|"hunter2"}|...`:                      `error found in #10 byte of [redacted]`,
		`.stringData.pin: expected string, got &value.valueUnstructured{Value:1234}`:                        `.stringData.pin: expected string, got [redacted]`,
		`cannot unmarshal number 12345678901 into Go struct field`:                                          `cannot unmarshal number [redacted] into Go struct field`,
		`yaml: invalid map key: map[interface {}]interface {}{"hunter2":interface {}(nil)}`:                 `yaml: invalid map key: [redacted]`,
		`yaml: unknown anchor 'hunter2' referenced`:                                                         `yaml: unknown anchor [redacted] referenced`,
		"yaml: cannot decode !!str `hunter2` as a !!int":                                                    "yaml: cannot decode !!str [redacted] as a !!int",
		`- at '/password': 'hunter2' does not match pattern '^a'`:                                           `- at '/password': [redacted] does not match pattern '^a'`,
		"spec: Forbidden: pod updates may not\n@@ -1 +1 @@\n- hunter2\n":                                    "spec: Forbidden: pod updates may not\n[redacted]\n",
		"spec: Forbidden: spec is immutable\n\u00a0 core.PodSpec{\n- hunter2":                               "spec: Forbidden: spec is immutable\n[redacted]",
		"but got ScalarNode: node contents:\nhunter2\n":                                                     "but got ScalarNode: node contents:\n[redacted]\n",
		`cannot read map[a:hunter2 b:[c]] here`:                                                             `cannot read [redacted] here`,
	} {
		assert.Equal(t, want, Message(message))
	}
}

func TestAMessageThatQuotesNoContentIsUnchanged(t *testing.T) {
	for _, message := range []string{
		`execution error at (shop/templates/db.yaml:3:4): set "auth.password"`,
		`secrets "login" already exists`,
		`cannot unmarshal string into Go struct field Secret.stringData of type map[string]string`,
		`error validating data: [apiVersion not set, kind not set]`,
		`parse error at (shop/templates/db.yaml:3): unexpected {{end}}`,
	} {
		assert.Equal(t, message, Message(message))
	}
}

func TestKnownValuesGoFromAMessageOfAnyForm(t *testing.T) {
	assert.Equal(t, "denied on 1 count: [redacted] is weak", Values("denied on 1 count: hunter2-b is weak", []string{"1", "", "hunter2", "hunter2-b\n"}))
}

func TestHelmsStderrIsRedactedHoweverItIsCut(t *testing.T) {
	const in = "Pulled: shop\n" + `level=WARN msg="upgrade failed" error="a: Invalid value: \"hunter2\": bad"` + "\nError: no:\nb: Invalid value: \"hunter2\": bad\n"
	want := strings.NewReplacer(`\"hunter2\"`, placeholder, `"hunter2"`, placeholder).Replace(in)
	for cut := range len(in) {
		var out strings.Builder
		w := NewHelmStderr(&out)
		for _, chunk := range []string{in[:cut], in[cut:]} {
			_, err := w.Write([]byte(chunk))
			require.NoError(t, err)
		}
		require.NoError(t, w.Flush())
		assert.Equal(t, want, out.String(), "cut at %d", cut)
	}
}

func TestAPromptIsNotHeldBack(t *testing.T) {
	var out strings.Builder
	_, err := NewHelmStderr(&out).Write([]byte("Enter your code: "))
	require.NoError(t, err)
	assert.Equal(t, "Enter your code: ", out.String())
}
