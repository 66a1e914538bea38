package plan

import (
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/track"
)

// createdByInstall reports whether Helm created the object just before it stamped one of the release's
// revisions. It does that with a chart's crds/ folders and with --create-namespace, and then waits up
// to a minute for the CRDs to be served.
func createdByInstall(v view, o *Object) bool {
	return writtenByHelm(v, o) && slices.ContainsFunc(v.release().Stamped, func(stamped time.Time) bool {
		before := stamped.Sub(o.Created)
		return before > -2*time.Second && before <= time.Minute
	})
}

// isUnrecordedCRD reports whether only the chart itself could tell if the CRD is the release's, because
// Helm does not record the files of subcharts.
func isUnrecordedCRD(v view, o *Object) bool {
	release := v.release()
	_, annotated := o.HelmRelease()
	return o.Kind == CRD && release.HasSubcharts && release.SubchartCRDs == nil && !annotated && !release.Lists(o.Ref) &&
		!o.annotated(track.HelmHook) && hasHelmAsManager(v, o)
}

// mayBeFromSubchart narrows that to the CRDs that the release has objects of, or that one of its roles names.
func mayBeFromSubchart(v view, o *Object) bool {
	_, group, _ := strings.Cut(o.Name, ".")
	return isUnrecordedCRD(v, o) && slices.ContainsFunc(v.stored(), func(d described) bool {
		return v.typeOf(d.Kind).Resource == o.Name ||
			slices.ContainsFunc(d.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.APIGroups, group) && covers(rule, o.Name)
			})
	})
}

// NeedsChart reports whether CRDs may be the release's that a run cannot remove without the chart.
func (p *Plan) NeedsChart() bool {
	return slices.ContainsFunc(p.planner.byScope[Scope{Kind: CRD}], func(o *Object) bool {
		return isUnrecordedCRD(p.planner, o) && (p.planner.DeleteCRDs || p.Verdict(o.UID) != nil)
	})
}

// otherWithSameSubchart returns another release that would have installed this object from a subchart's
// crds/ folder, had it not been there already. Its record does not say so, but it names its charts.
func otherWithSameSubchart(v view, o *Object) *Inventory {
	charts := v.release().SubchartCRDs[o.Ref]
	if len(charts) == 0 {
		return nil
	}
	for _, other := range v.otherReleases() {
		if other.Charts.HasAny(charts...) {
			return other
		}
	}
	return nil
}
