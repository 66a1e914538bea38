package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// resource is a served kind.
type resource struct {
	namespaced bool
	byName     bool                          // see kube.Type
	versions   []schema.GroupVersionResource // the preferred one first
	working    atomic.Int32                  // the version that last answered
}

func (r *resource) version() schema.GroupVersionResource { return r.versions[r.working.Load()] }

// Discover asks again which kinds are served. It uses no cache on disk: a stale one hides kinds.
func (c *Client) Discover(ctx context.Context) error {
	if m := memberOf(ctx); m != nil {
		return m.ask(ctx, c, []Listing{{discovery: true}})[0].Err
	}
	return c.discover(ctx)
}

func (c *Client) discover(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, RequestTimeout)
	defer cancel()
	groups, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	undiscovered := map[string]error{}
	if partial, ok := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); ok && ctx.Err() == nil {
		for version, cause := range partial.Groups {
			if _, stale := errors.AsType[discovery.StaleGroupVersionError](cause); stale {
				cause = errors.New("service unavailable")
			}
			undiscovered[version.String()] = cause
		}
	} else if err != nil {
		return err
	}

	served := map[kube.Kind]*resource{}
	for _, list := range byPreference(groups, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return fmt.Errorf("discovery: %w", err)
		}
		for _, r := range list.APIResources {
			// What cannot be deleted (metrics, reviews) is not stored.
			kind := kube.KindOf(list.GroupVersion, r.Kind)
			if strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "delete") {
				continue
			}
			if served[kind] == nil {
				// Events are many, and expire by themselves.
				isEvent := r.Kind == "Event" && !kube.Custom(kind)
				served[kind] = &resource{namespaced: r.Namespaced, byName: isEvent || !slices.Contains(r.Verbs, "list")}
			}
			served[kind].versions = append(served[kind].versions, version.WithResource(r.Name))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.served, c.undiscovered = served, undiscovered
	maps.Copy(c.known, served)
	c.types, c.knownTypes = typesOf(c.served), typesOf(c.known)
	return nil
}

// learn adds a kind that is not served to those that are known.
func (c *Client) learn(kind kube.Kind, r *resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.served[kind] == nil {
		c.known[kind] = r
		c.knownTypes = typesOf(c.known)
	}
}

// byPreference puts each group's preferred version first, and the extensions group, which doubles others, last.
func byPreference(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) []*metav1.APIResourceList {
	rank := map[string]int{}
	for _, group := range groups {
		if group.Name != "extensions" {
			for _, version := range group.Versions {
				rank[version.GroupVersion] = -1
			}
			rank[group.PreferredVersion.GroupVersion] = -2
		}
	}
	slices.SortStableFunc(lists, func(a, b *metav1.APIResourceList) int { return rank[a.GroupVersion] - rank[b.GroupVersion] })
	return lists
}

// Types returns the served kinds. The caller must not change the map.
func (c *Client) Types() map[kube.Kind]kube.Type {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.types
}

// KnownTypes is Types with the kinds that are not served now, but whose scope and resource have been learnt.
func (c *Client) KnownTypes() map[kube.Kind]kube.Type {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.knownTypes
}

func typesOf(resources map[kube.Kind]*resource) map[kube.Kind]kube.Type {
	types := make(map[kube.Kind]kube.Type, len(resources))
	for kind, r := range resources {
		types[kind] = kube.Type{Namespaced: r.namespaced, ByName: r.byName, Resource: r.versions[0].GroupResource().String()}
	}
	return types
}

// Undiscovered returns the group versions that did not say what they serve, with the errors.
func (c *Client) Undiscovered() map[string]error {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return maps.Clone(c.undiscovered)
}

// UndiscoveredGroups returns the groups of which a version did not say what it serves.
func (c *Client) UndiscoveredGroups() sets.Set[string] {
	groups := sets.New[string]()
	for version := range c.Undiscovered() {
		groups.Insert(schema.FromAPIVersionAndKind(version, "").Group)
	}
	return groups
}

// ErrNotServed means that discovery does not list the kind.
var ErrNotServed = errors.New("not served")

func (c *Client) resource(kind kube.Kind) (*resource, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if r := c.served[kind]; r != nil {
		return r, nil
	}
	return nil, fmt.Errorf("%s is %w", kind, ErrNotServed)
}

// Resource returns where a kind is served: under the version that last answered or, if that is served, the wanted apiVersion.
func (c *Client) Resource(kind kube.Kind, wanted string) (schema.GroupVersionResource, error) {
	r, err := c.resource(kind)
	if err != nil {
		return schema.GroupVersionResource{}, err
	}
	if i := slices.IndexFunc(r.versions, func(served schema.GroupVersionResource) bool { return served.GroupVersion().String() == wanted }); i >= 0 {
		return r.versions[i], nil
	}
	return r.version(), nil
}
