package facts

import (
	"slices"
	"strings"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// InstalledFromCRDFolder reports whether Helm created the object from the chart's crds/. It skips one that exists already.
func (f *Facts) InstalledFromCRDFolder(o *kube.Object) bool {
	if !f.Release.CRDFolder.Has(o.Ref) {
		return false
	}
	_, ofSubchart := f.Release.SubchartCRDs[o.Ref]
	// An object with no fields, such as an empty ConfigMap, has no field manager whoever made it. Only its age can tell.
	fieldless := len(o.Managers) == 0 && o.Kind != kube.CRD
	return f.WrittenByHelm(o) && ((!ofSubchart && !fieldless) || f.CreatedByInstall(o))
}

// CreatedByInstall reports whether Helm created the object just before it stamped one of the release's
// revisions. It does that with a chart's crds/ folders and with --create-namespace, and then waits up
// to a minute for the CRDs to be served.
func (f *Facts) CreatedByInstall(o *kube.Object) bool {
	return f.WrittenByHelm(o) && slices.ContainsFunc(f.Release.Stamped, func(stamped time.Time) bool {
		before := stamped.Sub(o.Created)
		return before > -2*time.Second && before <= time.Minute
	})
}

// IsUnrecordedCRD reports whether only the chart itself could tell if the CRD is the release's, because
// Helm does not record the files of subcharts.
func (f *Facts) IsUnrecordedCRD(o *kube.Object) bool {
	release := f.Release
	_, annotated := o.HelmRelease()
	return o.Kind == kube.CRD && release.HasSubcharts && release.SubchartCRDs == nil && !annotated && !release.Lists(o.Ref) &&
		!o.Annotated(track.HelmHook) && f.HasHelmAsManager(o)
}

// MayBeFromSubchart narrows that to the CRDs that the release has objects of, or that one of its roles names.
func (f *Facts) MayBeFromSubchart(o *kube.Object) bool {
	_, group, _ := strings.Cut(o.Name, ".")
	return f.IsUnrecordedCRD(o) && slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool {
		return f.Cluster.TypeOf(d.Kind).Resource == o.Name ||
			slices.ContainsFunc(d.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.APIGroups, group) && kube.Covers(rule, o.Name)
			})
	})
}

// otherWithSameSubchart returns another release that would have installed this object from a subchart's
// crds/ folder, had it not been there already. Its record does not say so, but it names its charts.
func (f *Facts) otherWithSameSubchart(o *kube.Object) *inventory.Inventory {
	charts := f.Release.SubchartCRDs[o.Ref]
	if len(charts) == 0 {
		return nil
	}
	for _, other := range f.Others.All() {
		if other.Charts.HasAny(charts...) {
			return other
		}
	}
	return nil
}
