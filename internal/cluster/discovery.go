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

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// resource is a served kind.
type resource struct {
	namespaced bool
	byName     bool                          // see plan.Type
	versions   []schema.GroupVersionResource // the preferred one first
	working    atomic.Int32                  // the version that last answered
}

func (r *resource) version() schema.GroupVersionResource { return r.versions[r.working.Load()] }

// Discover asks again which kinds are served. It uses no cache on disk: a stale one hides kinds.
func (c *Client) Discover(ctx context.Context) error {
	if c.shared != nil {
		return c.shared.discover(ctx, c.discover)
	}
	return c.discover(ctx)
}

func (c *Client) discover(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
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

	served := map[plan.Kind]*resource{}
	for _, list := range byPreference(groups, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return fmt.Errorf("discovery: %w", err)
		}
		for _, r := range list.APIResources {
			// What cannot be deleted (metrics, reviews) is not stored.
			kind := plan.KindOf(list.GroupVersion, r.Kind)
			if strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "delete") {
				continue
			}
			if served[kind] == nil {
				// Events are many, and expire by themselves.
				isEvent := r.Kind == "Event" && !plan.Custom(kind)
				served[kind] = &resource{namespaced: r.Namespaced, byName: isEvent || !slices.Contains(r.Verbs, "list")}
			}
			served[kind].versions = append(served[kind].versions, version.WithResource(r.Name))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.served, c.undiscovered = served, undiscovered
	maps.Copy(c.known, served)
	return nil
}

// learn adds a kind that is not served to those that are known.
func (c *Client) learn(kind plan.Kind, r *resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.served[kind] == nil {
		c.known[kind] = r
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

// Types returns the served kinds.
func (c *Client) Types() map[plan.Kind]plan.Type {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return typesOf(c.served)
}

// KnownTypes is Types with the kinds that are not served now, but whose scope and resource have been learnt.
func (c *Client) KnownTypes() map[plan.Kind]plan.Type {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return typesOf(c.known)
}

func typesOf(resources map[plan.Kind]*resource) map[plan.Kind]plan.Type {
	types := make(map[plan.Kind]plan.Type, len(resources))
	for kind, r := range resources {
		types[kind] = plan.Type{Namespaced: r.namespaced, ByName: r.byName, Resource: r.versions[0].GroupResource().String()}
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

func (c *Client) resource(kind plan.Kind) (*resource, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if r := c.served[kind]; r != nil {
		return r, nil
	}
	return nil, fmt.Errorf("%s is %w", kind, ErrNotServed)
}
