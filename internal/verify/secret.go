package verify

import (
	"encoding/base64"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// secretValues are a Secret's values, both plain and in base64, since an error may show either.
func (o object) secretValues() []string {
	if o.Kind != kube.Secret {
		return nil
	}
	var values []string
	for _, field := range []string{"data", "stringData"} {
		entries, _, _ := unstructured.NestedMap(o.body.Object, field) // what is no map has no values
		for _, entry := range entries {
			value, _ := entry.(string)
			values = append(values, value, base64.StdEncoding.EncodeToString([]byte(value)))
			if plain, err := base64.StdEncoding.DecodeString(value); err == nil {
				values = append(values, string(plain))
			}
		}
	}
	return values
}
