package scene

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

const groupSuffix = ".example.com"

// api finds a cluster's types by kind alone. It leaves out other tests' groups, so that every test can have a Widget.
type api struct {
	dynamic   dynamic.Interface
	metadata  metadata.Interface
	discovery discovery.DiscoveryInterface
	group     string

	mu sync.Mutex
	// kinds never forgets, so that a kind whose CRD has gone can be told from a misspelt one.
	kinds map[string]resource
}

type resource struct {
	schema.GroupVersionResource
	kind       string
	namespaced bool
}

func newAPI(config *rest.Config, group string) (a *api, err error) {
	a = &api{group: group, kinds: map[string]resource{}}
	if a.dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if a.metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	a.discovery, err = discovery.NewDiscoveryClientForConfig(config)
	return a, err
}

// discover returns every listable kind, once.
func (a *api) discover() ([]resource, error) {
	lists, err := a.discovery.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) { // tests break aggregated APIs on purpose
		return nil, err
	}
	var found []resource
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, err
		}
		foreign := strings.HasSuffix(version.Group, groupSuffix) && !strings.HasSuffix("."+version.Group, "."+a.group)
		if alias := version.Group == "events.k8s.io" || version.Group == "extensions"; foreign || alias {
			continue
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") {
				found = append(found, resource{version.WithResource(r.Name), r.Kind, r.Namespaced})
			}
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, r := range slices.Backward(found) { // built-in groups come first, and win
		a.kinds[r.kind] = r
	}
	return found, nil
}

func (a *api) known(kind string) (resource, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	r, ok := a.kinds[kind]
	return r, ok
}

func (a *api) client(r resource, namespace string) dynamic.ResourceInterface {
	if !r.namespaced {
		namespace = ""
	}
	return a.dynamic.Resource(r.GroupVersionResource).Namespace(namespace)
}
