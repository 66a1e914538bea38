package uninstall

import (
	"context"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// Releases returns the names of the releases that have a record in the target's namespace.
func Releases(ctx context.Context, target Target) ([]string, error) {
	c, err := connect(ctx, target)
	if err != nil {
		return nil, err
	}
	listed, err := c.store.List(ctx, c.Namespace)
	names := make([]string, len(listed))
	for i, release := range listed {
		names[i] = release.Name
	}
	return names, err
}

// place reads NAME or NAMESPACE/NAME.
func place(name, usualNamespace string) kube.ReleaseID {
	if namespace, name, qualified := strings.Cut(name, "/"); qualified {
		return kube.ReleaseID{Name: name, Namespace: namespace}
	}
	return kube.ReleaseID{Name: name, Namespace: usualNamespace}
}

func validateName(name string) error {
	id := place(name, metav1.NamespaceDefault)
	if len(validation.IsDNS1123Label(id.Namespace)) > 0 {
		return fmt.Errorf("%q is not a release name: give NAME or NAMESPACE/NAME, where %q is no namespace's name", name, id.Namespace)
	}
	err := release.ValidateName(id.Name)
	if err != nil && id.Name != name {
		return fmt.Errorf("in %q, %w", name, err)
	}
	return err
}
