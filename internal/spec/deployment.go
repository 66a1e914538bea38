package spec

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Helm takes no longer name, so Flux cuts one that is longer and ends it with a hash.
const (
	longestReleaseName = 53
	fluxKeeps          = 40
)

// askedByFlux returns the release that a HelmRelease installs.
func askedByFlux(object *unstructured.Unstructured) []plan.ReleaseID {
	target, name := text(object, "spec", "targetNamespace"), object.GetName()
	if target != "" {
		name = target + "-" + name
	}
	name = cmp.Or(text(object, "spec", "releaseName"), name)
	if len(name) > longestReleaseName {
		name = fmt.Sprintf("%s-%.6x", name[:fluxKeeps], sha256.Sum256([]byte(name)))
	}
	return []plan.ReleaseID{{Name: name, Namespace: cmp.Or(target, object.GetNamespace())}}
}

// askedByFleet returns the release that a BundleDeployment installs, and the one that it says it has installed.
// If it names no namespace, the agent's default applies, which could be any.
func askedByFleet(object *unstructured.Unstructured) []plan.ReleaseID {
	option := func(path ...string) string { return text(object, append([]string{"spec", "options"}, path...)...) }
	asked := []plan.ReleaseID{{
		Name: cmp.Or(option("helm", "releaseName"), object.GetName()), Namespace: cmp.Or(option("namespace"), option("defaultNamespace")),
	}}
	if namespace, rest, installed := strings.Cut(text(object, "status", "release"), "/"); installed {
		name, _, _ := strings.Cut(rest, ":")
		asked = append(asked, plan.ReleaseID{Name: name, Namespace: namespace})
	}
	return asked
}
