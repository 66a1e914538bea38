package spec

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// askedByFlux returns the release that a HelmRelease names, and none if it is for another cluster. Flux shortens a name
// that is too long for Helm; such a release is known by Flux's marks on its objects.
func askedByFlux(object *unstructured.Unstructured) []kube.ReleaseID {
	if remote, _, _ := unstructured.NestedMap(object.Object, "spec", "kubeConfig"); len(remote) > 0 {
		return nil
	}
	target, name := text(object, "spec", "targetNamespace"), object.GetName()
	if target != "" {
		name = target + "-" + name
	}
	return []kube.ReleaseID{{Name: cmp.Or(text(object, "spec", "releaseName"), name), Namespace: cmp.Or(target, object.GetNamespace())}}
}

// askedByK3s returns the release that a HelmChart installs, which always has the HelmChart's name.
func askedByK3s(object *unstructured.Unstructured) []kube.ReleaseID {
	return []kube.ReleaseID{{Name: object.GetName(), Namespace: cmp.Or(text(object, "spec", "targetNamespace"), object.GetNamespace())}}
}

// askedByFleet returns the release that a BundleDeployment installs, and the one that it says it has installed.
// If it names no namespace, the agent's default applies, which could be any.
func askedByFleet(object *unstructured.Unstructured) []kube.ReleaseID {
	option := func(path ...string) string { return text(object, append([]string{"spec", "options"}, path...)...) }
	asked := []kube.ReleaseID{{
		Name: cmp.Or(option("helm", "releaseName"), object.GetName()), Namespace: cmp.Or(option("namespace"), option("defaultNamespace")),
	}}
	if namespace, rest, installed := strings.Cut(text(object, "status", "release"), "/"); installed {
		name, _, _ := strings.Cut(rest, ":")
		asked = append(asked, kube.ReleaseID{Name: name, Namespace: namespace})
	}
	return asked
}
