package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
)

// allowance is the values of --allow. Each is a reason, or Kind/name. In a name, * stands for any characters, and
// release-name for the release's, which is random on a cluster.
type allowance []string

func (a allowance) validate() error {
	for _, value := range a {
		kind, name, named := strings.Cut(value, "/")
		if _, err := path.Match(name, ""); named && (err != nil || kind == "" || name == "" || strings.Contains(name, "/")) {
			return fmt.Errorf("--allow %s does not name an object: give Kind/name, such as Secret/%s-ca or 'PersistentVolumeClaim/data-*'", hint.Quote(value), offlineName)
		}
		if !named && !slices.Contains(Reasons(), value) {
			return fmt.Errorf("--allow %s is not a reason for which an object is left: give Kind/name, or choose from %s", hint.Quote(value), strings.Join(Reasons(), ", "))
		}
	}
	return nil
}

func (a allowance) covers(l Leftover, release string) bool {
	return slices.ContainsFunc(a, func(value string) bool {
		kind, name, _ := strings.Cut(value, "/")
		matches, _ := path.Match(strings.ReplaceAll(name, offlineName, release), l.Name) // validate has seen the pattern
		return value == string(l.Reason) || (matches && strings.EqualFold(kind, l.Kind))
	})
}
