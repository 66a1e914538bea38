package facts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// DoubtAboutAuthor is the test of whether the release wrote an object while it ran. It returns "" if it did, and otherwise
// what is missing. Mounting an object is no sign of having made it, and a field manager that nothing explains is a stranger.
func (f *Facts) DoubtAboutAuthor(o *kube.Object) string {
	release := f.Release
	switch {
	case !release.NoOlder(o):
		return "it is older than the release"
	case !f.WrittenByProgram(o):
		return "it was written by " + cmp.Or(hint.Enumerate(o.Managers, 2), "no known program")
	case f.pointsBackAtRelease(o):
		return ""
	}
	create := kube.Request{Verbs: []string{"create"}, Resource: f.Cluster.TypeOf(o.Kind).Resource, Namespace: o.Namespace, Name: o.Name}
	switch f.May(create, release.Accounts()...) {
	case kube.Unknown:
		return "it cannot be told whether the release's ServiceAccounts may create it"
	case kube.No:
		return "none of the release's ServiceAccounts may create it"
	}
	if maker := f.stayingObjectNamedBy(o); maker != nil {
		return "its annotations name " + maker.String() + ", which stays"
	}
	if f.namedForWriting(o) || release.HasLabelsOf(o) {
		return ""
	}
	for _, manager := range kube.ProgramsOf(o) {
		if !f.isOwnProgram(manager) {
			return "nothing shows that " + manager + " is one of the release's programs"
		}
	}
	return ""
}

// namedForWriting reports whether one of the release's roles names the object with a verb that writes. RBAC cannot limit
// a create to names, so the right to create the kind and to read the name counts too.
func (f *Facts) namedForWriting(o *kube.Object) bool {
	return f.Release.Written.Has(o.Ref) ||
		slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool { return len(d.Rules) > 0 && f.points(d, o) == kube.PointsAt })
}

// genericNames are field managers that any program may have, as Fold gives them.
var genericNames = []string{
	"manager", "controller", "controllermanager", "operator", "gohttpclient", "openapigenerator", "main", "app", "server", "agent",
	"python", "java", "node", "okhttp", "fabric8", "fabric8kubernetesclient", "unknown",
}

// isOwnProgram reports whether the field manager's name is in the image, command, arguments or variable names of one of
// the release's containers.
func (f *Facts) isOwnProgram(manager string) bool {
	name := kube.Fold(manager)
	return len(name) > 2 && !slices.Contains(genericNames, name) && slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool {
		return strings.Contains(d.Programs, name) || strings.Contains(d.Arguments, name)
	})
}

// pointsBackAtRelease reports whether an annotation of the object names the very object of the release that names it, as
// the Secret of a cert-manager Certificate does. That may be a dependent: an Ingress's Certificate is.
func (f *Facts) pointsBackAtRelease(o *kube.Object) bool {
	if slices.ContainsFunc(f.Release.Stored(), func(d kube.Described) bool {
		return !kube.IsWorkload(d.Kind) && o.AnnotationNames(d.Ref) && f.points(d, o) == kube.PointsAt
	}) {
		return true
	}
	return slices.ContainsFunc(f.Cluster.InNamespace(o.Namespace), func(other *kube.Object) bool {
		return kube.Custom(other.Kind) && f.Run.Goes(other.UID) && o.AnnotationNames(other.Ref) && f.Cluster.SpecKnown(other) && f.points(other.Described(), o) == kube.PointsAt
	})
}

// stayingObjectNamedBy returns an object that stays, for which a controller may have made this one.
func (f *Facts) stayingObjectNamedBy(o *kube.Object) *kube.Object {
	for _, other := range f.Cluster.InNamespace(o.Namespace) {
		if (kube.Custom(other.Kind) || other.Kind == kube.Ingress || kube.IsWorkload(other.Kind)) && !f.Run.Goes(other.UID) && o.AnnotationNames(other.Ref) {
			return other
		}
	}
	return nil
}
