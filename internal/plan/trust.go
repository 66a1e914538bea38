package plan

import (
	"fmt"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Trust is the value of --trusted-namespaces: the namespaces whose records may reach beyond them. In each, * stands for
// any characters.
type Trust []string

// Validate returns an error if an entry could match no namespace's name.
func (t Trust) Validate() error {
	for _, pattern := range t {
		if len(validation.IsDNS1123Label(strings.ReplaceAll(pattern, "*", "x"))) > 0 {
			return fmt.Errorf("--trusted-namespaces has %q: give the names of namespaces, or patterns such as pr-*, with commas between them", pattern)
		}
	}
	return nil
}

// Confinement returns the one namespace about which a record stored there is believed, or "" if it is trusted.
func (t Trust) Confinement(storageNamespace string) string {
	for _, pattern := range t {
		if matches, _ := path.Match(pattern, storageNamespace); matches { // Validate lets no malformed pattern through
			return ""
		}
	}
	return storageNamespace
}
