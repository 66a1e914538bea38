package cluster

import (
	"cmp"
	"errors"
	"maps"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Gap is a part of the cluster that could not be read.
type Gap struct {
	Resource  string // plural.group, or group/version if discovery failed
	Namespace string
	Err       error

	kind *kube.Kind // the group alone, if discovery failed
}

// Hides reports whether the gap is why a listing is incomplete.
func (g Gap) Hides(scope kube.Scope) bool {
	if g.kind == nil || g.kind.Group != scope.Kind.Group {
		return false
	}
	return g.kind.Kind == "" || (g.kind.Kind == scope.Kind.Kind && (g.Namespace == "" || g.Namespace == scope.Namespace))
}

// OfCustomKind reports whether a CRD or an aggregated API serves what could not be read.
func (g Gap) OfCustomKind() bool { return g.kind != nil && kube.Custom(*g.kind) }

// Gaps returns all that could not be read, in no order.
func (v *View) Gaps() []Gap {
	var gaps []Gap
	for version, err := range v.client.Undiscovered() {
		gaps = append(gaps, Gap{Resource: version, Err: err, kind: new(schema.FromAPIVersionAndKind(version, "").GroupKind())})
	}
	for kind, err := range v.unserved {
		if !errors.Is(err, errUndiscovered) {
			gaps = append(gaps, Gap{Resource: cmp.Or(v.TypeOf(kind).Resource, kind.String()), Err: err, kind: &kind})
		}
	}
	if v.marksUnread != nil {
		gaps = append(gaps, Gap{Resource: "marked objects outside the namespace", Err: v.marksUnread})
	}
	failures := maps.Clone(v.Lookups)
	maps.Copy(failures, v.Failures)
	for scope, err := range failures {
		if served, ok := v.Types[scope.Kind]; ok {
			gaps = append(gaps, Gap{Resource: served.Resource, Namespace: scope.Namespace, Err: err, kind: &scope.Kind})
		}
	}
	return gaps
}
