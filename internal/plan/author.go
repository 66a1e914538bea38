package plan

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// doubtAboutAuthor is the test of whether the release wrote an object while it ran. It returns "" if it did, and otherwise
// what is missing. Mounting an object is no sign of having made it, and a field manager that nothing explains is a stranger.
func doubtAboutAuthor(v view, o *Object) string {
	release := v.release()
	switch {
	case !release.noOlder(o):
		return "it is older than the release"
	case !writtenByProgram(v, o):
		return "it was written by " + cmp.Or(Enumerate(o.Managers, 2), "no known program")
	case pointsBackAtRelease(v, o):
		return ""
	}
	create := request{verbs: []string{"create"}, resource: v.typeOf(o.Kind).Resource, namespace: o.Namespace, name: o.Name}
	switch v.may(create, release.accounts()...) {
	case Unknown:
		return "it cannot be told whether the release's ServiceAccounts may create it"
	case No:
		return "none of the release's ServiceAccounts may create it"
	}
	if maker := stayingObjectNamedBy(v, o); maker != nil {
		return "its annotations name " + maker.String() + ", which stays"
	}
	if namedForWriting(v, o) || release.labels(o) {
		return ""
	}
	for _, manager := range programsOf(o) {
		if !isOwnProgram(v, manager) {
			return "nothing shows that " + manager + " is one of the release's programs"
		}
	}
	return ""
}

// namedForWriting reports whether one of the release's roles names the object with a verb that writes. RBAC cannot limit
// a create to names, so the right to create the kind and to read the name counts too.
func namedForWriting(v view, o *Object) bool {
	return v.release().Written.Has(o.Ref) ||
		slices.ContainsFunc(v.stored(), func(d described) bool { return len(d.Rules) > 0 && points(v, d, o) == pointsAt })
}

// labels reports whether the object is in the release's namespace, and has its instance label or a workload's whole selector.
func (r *Inventory) labels(o *Object) bool {
	return o.Namespace == r.Namespace && (instanceOf(o) == r.Name || r.hasSelectorOf(o))
}

func (r *Inventory) hasSelectorOf(o *Object) bool {
	for ref, listing := range r.Manifest {
		if ref.Kind == Service || ref.Namespace != o.Namespace || listing.Selector == nil {
			continue
		}
		// A selector that only rules labels out matches an object that has none.
		if listing.Selector.Matches(o.Labels) && !listing.Selector.Matches(labels.Set{}) {
			return true
		}
	}
	return false
}

// genericNames are field managers that any program may have, as Fold gives them.
var genericNames = []string{
	"manager", "controller", "controllermanager", "operator", "gohttpclient", "openapigenerator", "main", "app", "server", "agent",
	"python", "java", "node", "okhttp", "fabric8", "fabric8kubernetesclient", "unknown",
}

// isOwnProgram reports whether the field manager's name is in the image, command, arguments or variable names of one of
// the release's containers.
func isOwnProgram(v view, manager string) bool {
	name := Fold(manager)
	return len(name) > 2 && !slices.Contains(genericNames, name) && slices.ContainsFunc(v.stored(), func(d described) bool {
		return strings.Contains(d.Programs, name) || strings.Contains(d.Arguments, name)
	})
}

// pointsBackAtRelease reports whether an annotation of the object names the very object of the release that names it, as
// the Secret of a cert-manager Certificate does. That may be a dependent: an Ingress's Certificate is.
func pointsBackAtRelease(v view, o *Object) bool {
	if slices.ContainsFunc(v.stored(), func(d described) bool {
		return !isWorkload(d.Kind) && o.annotationNames(d.Ref) && points(v, d, o) == pointsAt
	}) {
		return true
	}
	return slices.ContainsFunc(v.inNamespace(o.Namespace), func(other *Object) bool {
		return Custom(other.Kind) && v.goes(other.UID) && o.annotationNames(other.Ref) && v.specKnown(other) && points(v, other.described(), o) == pointsAt
	})
}

func (o *Object) annotationNames(ref Ref) bool {
	return ref != o.Ref && (slices.Contains(o.NamesInAnnotations, ref.Namespace+"/"+ref.Name) ||
		(slices.Contains(o.NamesInAnnotations, ref.Name) && (ref.Namespace == o.Namespace || ref.Namespace == "")))
}

// stayingObjectNamedBy returns an object that stays, for which a controller may have made this one.
func stayingObjectNamedBy(v view, o *Object) *Object {
	for _, other := range v.inNamespace(o.Namespace) {
		if (Custom(other.Kind) || other.Kind == Ingress || isWorkload(other.Kind)) && !v.goes(other.UID) && o.annotationNames(other.Ref) {
			return other
		}
	}
	return nil
}
