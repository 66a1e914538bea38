package postrender

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// claim is what some workloads' labels say that their release is called.
type claim struct {
	name     string
	disputed bool
}

func (c claim) and(other claim) claim {
	differ := c.name != "" && other.name != "" && c.name != other.name
	return claim{name: cmp.Or(c.name, other.name), disputed: c.disputed || other.disputed || differ}
}

// release is the undisputed name, or "".
func (c claim) release() string {
	if c.disputed {
		return ""
	}
	return c.name
}

// claimOf prefers the instance label, as release is also what Prometheus operators select by.
func claimOf(o manifest.Object) claim {
	w, ok := workloads[o.GroupKind()]
	if !ok {
		return claim{}
	}
	for _, key := range []string{track.Instance, track.LegacyInstance} {
		name := o.Text("metadata", "labels", key)
		if name == "" && w.podOwnerSpec != nil {
			name = o.Text(slices.Concat(w.podOwnerSpec, manifest.Path{"template", "metadata", "labels", key})...)
		}
		if name != "" {
			return claim{name: name, disputed: !isLabelValue(name)}
		}
	}
	return claim{}
}

var notInLabels = regexp.MustCompile(`[^A-Za-z0-9._-]`)

// workloadID is a label value made of the kind and name. Where those must be cut or altered, a hash keeps it distinct.
func workloadID(o manifest.Object) string {
	id := strings.ToLower(o.Kind) + "-" + cmp.Or(o.Name, o.Text("metadata", "generateName"))
	if isLabelValue(id) {
		return id
	}
	hash := sha256.Sum256([]byte(id))
	suffix := fmt.Sprintf("-%x", hash[:5])
	id = notInLabels.ReplaceAllString(id, "-")
	return id[:min(len(id), validation.LabelValueMaxLength-len(suffix))] + suffix
}

func isLabelValue(text string) bool { return len(validation.IsValidLabelValue(text)) == 0 }
