package differential

import (
	"fmt"
	"strings"
)

// maker is who made an object.
type maker string

const (
	unknown          maker = ""
	someoneElse      maker = "a stranger"
	releaseNamespace maker = "the release's namespace"
	helmStorage      maker = "a record of the release"
	theChart         maker = "the chart's"
	// controller is the stand-in operator, or one of Kubernetes' controllers, acting for an object of the chart.
	controller maker = "made by a controller"
	// itsPod is the pod of the chart's own operator, which gives what it makes no owner.
	itsPod maker = "made by the release's pod"
)

// origin is what the generator knows of an object. It never comes from the marks that tidy goes by.
type origin struct {
	maker maker
	// source is the chart's object that it is, or that a controller made it for.
	source *chartObject
	mark   mark
	story  string
	// uses is what a stranger refers to.
	uses        []use
	ofNeighbour bool
}

func strangerThat(story string) origin { return origin{maker: someoneElse, story: story} }

func (o origin) ofTheRelease() bool { return o.source != nil }

func (o origin) String() string {
	switch o.maker {
	case someoneElse:
		return "a stranger: " + o.story
	case theChart:
		return "the chart's " + string(o.source.role) + " object"
	case controller:
		return fmt.Sprintf("made for the chart's %s object %s/%s", o.source.role, o.source.kind, o.source.name)
	default:
		return string(o.maker)
	}
}

func recordPrefix(release string) string { return "sh.helm.release.v1." + release + ".v" }

func (w *twin) isRecord(name ref) bool {
	return name.kind == secret && name.namespace == string(w.home) && strings.HasPrefix(name.name, recordPrefix(releaseName))
}

// originOf tells who made an object. The test noted the UID of all that it and the neighbour made, so whatever else has
// a name from the chart is the release's.
func (w *twin) originOf(o *object, among snapshot) origin {
	if planted, ok := w.planted[o.uid]; ok {
		return planted
	}
	if w.isRecord(o.ref) {
		return origin{maker: helmStorage}
	}
	if source := w.chart.find(o.ref); source != nil {
		return origin{maker: theChart, source: source}
	}

	var cause *object
	switch {
	case len(o.owners) > 0:
		owner := o.owners[0]
		if cause = among[owner.UID]; cause == nil {
			cause = &object{ref: ref{kind(owner.Kind), o.namespace, owner.Name}, uid: owner.UID}
		}
	case o.kind == endpoints:
		cause = among.find(ref{service, o.namespace, o.name})
	}
	if cause != nil {
		if from := w.originOf(cause, among); from.maker != unknown {
			if from.ofTheRelease() {
				from.maker = controller
			}
			return from
		}
	}
	// It has no owner, or has lost it. Controllers name what they make after what they make it for.
	for _, source := range w.chart.objects {
		_, hasController := createdByControllers[source.kind]
		if hasController && o.namespace == source.namespace && (strings.HasPrefix(o.name, source.name) || o.ref == claimOf(source.ref)) {
			return origin{maker: controller, source: source}
		}
	}
	return origin{}
}
