package plan

import (
	"slices"
	"time"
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

// mayBeFromSubchart reports whether only the chart itself could tell if the CRD is the release's, because
// Helm does not record the files of subcharts.
func mayBeFromSubchart(v view, o *Object) bool {
	release := v.release()
	_, annotated := o.HelmRelease()
	return o.Kind == CRD && release.HasSubcharts && release.SubchartCRDs == nil && !annotated && !release.Lists(o.Ref) && createdByInstall(v, o)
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
