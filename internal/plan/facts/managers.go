package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Signs is what the release's annotated objects tell about the program that installed it.
type Signs struct {
	managers sets.Set[string] // the field managers that wrote Helm's annotations
	// withAnnotations tells whether Helm's annotations are on any of the release's objects. Helm before 3.2 wrote none.
	withAnnotations kube.Fact
	marks           sets.Set[kube.Mark] // the Flux or Fleet deployment that applies them
}

// Signs adds to what earlier plans saw, because those objects are the first to go.
func (f *Facts) Signs() Signs {
	if f.signs != nil {
		return *f.signs
	}
	f.signs = &Signs{managers: f.Cluster.world.signsSeen.managers.Clone(), marks: f.Cluster.world.signsSeen.marks.Clone(), withAnnotations: kube.Known(f.Cluster.world.signsSeen.withAnnotations == kube.Yes)}
	for ref, listing := range f.Release.Manifest {
		o := f.Cluster.ByName(ref)
		if o == nil && listing.Latest && !f.Cluster.Listed(ref.Scope()) && !f.Cluster.Served()[ref.Kind].ByName {
			f.signs.withAnnotations = f.signs.withAnnotations.Or(kube.Unknown)
		}
		if o == nil || !f.Release.AnnotatedOn(o) {
			continue
		}
		f.signs.withAnnotations = kube.Yes
		if !strings.HasPrefix(o.AnnotatedBy, "kubectl") { // people annotate an object by hand to have Helm adopt it
			f.signs.managers.Insert(o.AnnotatedBy)
		}
		for _, mark := range o.DeployerMarks() {
			if mark.Meaning == kube.NamesDeployment {
				f.signs.marks.Insert(mark.Mark)
			}
		}
	}
	return *f.signs
}

// HasHelmAsManager is writtenByHelm for the proofs that have no stored name to go by, and so take nothing on trust.
func (f *Facts) HasHelmAsManager(o *kube.Object) bool {
	return len(o.Managers) > 0 && f.WrittenByHelm(o)
}

// WrittenByHelm reports whether Helm is among the object's field managers, or it has none to tell by.
func (f *Facts) WrittenByHelm(o *kube.Object) bool {
	return len(o.Managers) == 0 || slices.ContainsFunc(o.Managers, func(manager string) bool { return f.isHelm(manager) })
}

// isHelm goes by the name of the program that Helm is built into: helm, Flux's helm-controller, terraform-provider-helm,
// Fleet's agent, or whichever wrote the release's record or the annotations on its other objects.
func (f *Facts) isHelm(manager string) bool {
	name := strings.ToLower(manager)
	return strings.Contains(name, "helm") || name == "fleetagent" || name == "fleet-agent" ||
		f.Release.Managers.Has(manager) || f.Signs().managers.Has(manager)
}

// WrittenByProgram reports whether a program is among the object's field managers, and no supplier is. A
// Secret that someone applied with kubectl is theirs, even if an operator has annotated it since.
func (f *Facts) WrittenByProgram(o *kube.Object) bool {
	return kube.HasProgram(o) && !slices.ContainsFunc(o.Managers, func(name string) bool { return kube.WriterOf(name) == kube.Supplier || f.isHelm(name) })
}

// SuppliedByOthers reports whether a supplier other than Helm is among the object's field managers.
func (f *Facts) SuppliedByOthers(o *kube.Object) bool {
	return slices.ContainsFunc(o.Managers, func(name string) bool { return kube.WriterOf(name) == kube.Supplier && !f.isHelm(name) })
}

// IsOwnDeployment reports whether the release's live objects have had this mark of Flux or Fleet.
func (f *Facts) IsOwnDeployment(mark kube.Mark) bool { return f.Signs().marks.Has(mark) }
