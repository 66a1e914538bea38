package facts

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ServiceGoes reports whether the Service is the task's, and is going or gone.
func (f *Facts) ServiceGoes(ref kube.Ref) bool {
	if live := f.Cluster.ByName(ref); live != nil {
		return f.Run.Goes(live.UID)
	}
	_, traced := f.Run.TraceByName(ref)
	ours := traced || (f.Release.Lists(ref) && f.Others.ThatLists(ref) == nil)
	return ours && f.Cluster.Complete(ref.Namespace, kube.Service)
}

// DeadBackends returns those of the Services that a webhook configuration or APIService calls that go with the release.
func (f *Facts) DeadBackends(o *kube.Object) []kube.Ref {
	return slices.DeleteFunc(slices.Clone(o.Backends), func(service kube.Ref) bool { return !f.ServiceGoes(service) })
}
