package scene

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/dynamic"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

const groupSuffix = ".example.com"

// api finds a cluster's types by kind alone. It leaves out other tests' groups, so that every test can have a Widget.
type api struct {
	cluster *lab.Cluster
	dynamic dynamic.Interface
	group   string

	mu sync.Mutex
	// kinds never forgets, so that a kind whose CRD has gone can be told from a misspelt one.
	kinds map[string]lab.Resource
}

func newAPI(cluster *lab.Cluster, group string) (*api, error) {
	client, err := dynamic.NewForConfig(cluster.Config())
	return &api{cluster: cluster, dynamic: client, group: group, kinds: map[string]lab.Resource{}}, err
}

func (a *api) discover() ([]lab.Resource, error) {
	resources, err := a.cluster.Resources()
	resources = slices.DeleteFunc(resources, func(r lab.Resource) bool {
		return strings.HasSuffix(r.Group, groupSuffix) && !strings.HasSuffix("."+r.Group, "."+a.group)
	})
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range slices.Backward(resources) { // so that a built-in kind wins over its namesake
		a.kinds[r.Kind] = r
	}
	return resources, err
}

func (a *api) known(kind string) (lab.Resource, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r, ok := a.kinds[kind]
	return r, ok
}

func (a *api) client(r lab.Resource, namespace string) dynamic.ResourceInterface {
	if !r.Namespaced {
		namespace = ""
	}
	return a.dynamic.Resource(r.GroupVersionResource).Namespace(namespace)
}
