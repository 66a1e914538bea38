package report

import (
	"errors"
	"fmt"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
)

// unknownKinds gives the cure for each custom kind of the release that could not be read.
func (b Builder) unknownKinds() (warnings []string) {
	gaps, _ := b.Engine.Gaps()
	for _, gap := range gaps {
		if gap.Needed && gap.OfCustomKind() {
			warnings = append(warnings, fmt.Sprintf("%s could not be read, so objects of the release may be left there, and the run cannot finish. %s", gap.Resource, b.cureFor(gap.Err)))
		}
	}
	return warnings
}

func (b Builder) cureFor(unread error) string {
	if off, ok := errors.AsType[*cluster.NoVersionServedError](unread); ok {
		patch := fmt.Sprintf(`[{"op":"replace","path":"/spec/versions/%d/served","value":true}]`, off.StorageVersion)
		return "Run again once its CRD serves a version. To serve the stored one, run: " + b.kubectl("patch", off.CRD).With("--type json", "-p "+hint.Quote(patch)).String()
	}
	if cluster.Forbidden(unread) {
		return "Have someone who may read it, and list CRDs and APIServices, run the same command."
	}
	return "Bring its API back, and run again. For the cause, and the way out if that API will never return, run: " + b.Cluster.Tidy("doctor", b.Namespace, false).String()
}
