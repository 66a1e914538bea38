package cluster

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/redact"
)

// WithoutContent rewords the server's answer to a create, so that it quotes no value of the manifest. The server's own
// messages have known forms. Admission words its denials freely, so the manifest's values are struck out as well.
func WithoutContent(err error, manifest *unstructured.Unstructured) error {
	if _, answered := errors.AsType[*apierrors.StatusError](err); !answered || Forbidden(err) {
		return err
	}
	return errors.New(redact.Values(redact.Message(err.Error()), valuesOf(manifest)))
}

// valuesOf returns each string in every spelling that a message may give it. What names the object is no secret.
func valuesOf(manifest *unstructured.Unstructured) (values []string) {
	public := []string{manifest.GetAPIVersion(), manifest.GetKind(), manifest.GetName(), manifest.GetGenerateName(), manifest.GetNamespace()}
	for queue := []any{manifest.Object}; len(queue) > 0; queue = queue[1:] {
		switch value := queue[0].(type) {
		case map[string]any:
			for _, field := range value {
				queue = append(queue, field)
			}
		case []any:
			queue = append(queue, value...)
		case string:
			if !slices.Contains(public, value) {
				values = append(values, spellingsOf(value)...)
			}
		}
	}
	return values
}

// spellingsOf covers a Secret, whose stringData reaches a webhook in base64, and whose data a webhook may decode.
func spellingsOf(value string) []string {
	quoted := strconv.Quote(value)
	spellings := []string{value, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value))}
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
		spellings = append(spellings, string(decoded))
	}
	return spellings
}
