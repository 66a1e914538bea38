package rule

import (
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Shared lets a CRD or Namespace go that the release lists or a flag asks for, if nobody else has objects in it. One in the
// latest manifest is left to the check for collateral, because plain Helm would delete it.
var Shared = Guard{
	Name: "Shared", Reasons: []reason.Reason{reason.Shared}, LiftedBy: "`--delete-crds`, `--delete-namespace`",
	Doc: "What others may rely on: [a CRD, a Namespace](safety-reference.md#crds-and-namespaces), or anything else from `crds/`.",
	Keeps: func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		o, release, run := c.Object, f.Release, f.Run
		if !kube.IsContainer(o.Kind) {
			if c.Proof.Is(facts.ByFlag) && release.CRDFolder.Has(o.Ref) && !run.DeleteCRDs {
				return shared("came from the chart's crds/ folder", optin.CRDs)
			}
			return facts.Objection{}, false
		}
		switch {
		case o.Kind == kube.Namespace && (o.Name == "default" || strings.HasPrefix(o.Name, "kube-")):
			return shared("belongs to Kubernetes", 0)
		case o.Kind == kube.Namespace && o.Name == release.StorageNamespace && run.KeepHistory:
			return shared("holds the history that --keep-history keeps", 0)
		case c.Proof.Is(facts.InManifest | facts.LiftsKeepPolicy):
			return facts.Objection{}, false
		case c.Proof.Is(facts.Shed | facts.ByDeletePolicy): // these need no flag
		case o.Kind == kube.CRD && !run.DeleteCRDs:
			return shared("is for the whole cluster", optin.CRDs)
		case o.Kind == kube.Namespace && o.Name == release.Namespace:
			if !run.DeleteNamespace && len(f.OtherReleasesIn(o)) == 0 && !f.Contents(o).Any() {
				return shared(mayHoldOthers, optin.Namespace)
			}
		case o.Kind == kube.Namespace && !release.CRDFolder.Has(o.Ref) && !run.Disposable:
			return shared(mayHoldOthers, 0)
		case !run.DeleteCRDs:
			return shared(mayHoldOthers, optin.CRDs)
		}
		if others := f.OtherReleasesIn(o); len(others) > 0 {
			return shared("has "+hint.Count(len(others), "other release")+" in it: "+hint.Enumerate(others, 5), 0)
		}
		if contents := f.Contents(o); contents.Any() {
			return shared(contents.String(), 0)
		}
		return facts.Objection{}, false
	},
}

const mayHoldOthers = "may hold other people's objects"

func shared(detail string, liftedBy optin.Flags) (facts.Objection, bool) {
	return facts.Objection{Reason: reason.Shared, Detail: detail, Flags: liftedBy}, true
}
