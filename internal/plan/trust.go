package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Trust is the value of --trusted-namespaces: namespaces whose records may reach beyond them, or "*" for all.
type Trust []string

// Validate returns an error if an entry is no namespace's name.
func (t Trust) Validate() error {
	for _, name := range t {
		if name != "*" && len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("--trusted-namespaces has %q: give the names of namespaces with commas between them, or *", name)
		}
	}
	return nil
}

// Confinement returns the one namespace about which a record stored there is believed, or "" if it is trusted.
func (t Trust) Confinement(storageNamespace string) string {
	if slices.Contains(t, "*") || slices.Contains(t, storageNamespace) {
		return ""
	}
	return storageNamespace
}
