package lab

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/metadata"
)

// Resource is a type that the cluster serves.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// Resources returns every listable type once, built-in ones first. It leaves out aggregated APIs that do not answer.
func (c *Cluster) Resources() ([]Resource, error) {
	lists, err := c.Client.Discovery().ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}
	var resources []Resource
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, err
		}
		if version.Group == "events.k8s.io" || version.Group == "extensions" {
			continue // they serve other groups' objects a second time
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") {
				resources = append(resources, Resource{version.WithResource(r.Name), r.Kind, r.Namespaced})
			}
		}
	}
	return resources, nil
}

// Contents is what a namespace holds, by "Kind/name".
type Contents map[string]Identity

// Identity tells an object from another of the same name, and from itself once deleted.
type Identity struct {
	UID         types.UID
	Terminating bool
}

// Refs returns the objects, sorted: all of them, or those that start with one of the prefixes, such as "Pod/".
func (c Contents) Refs(prefixes ...string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c)), func(ref string) bool {
		return len(prefixes) > 0 && !slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(ref, p) })
	})
}

// Contents lists those types in a namespace, leaving out Events and what Kubernetes puts in every namespace.
// It shares no code with the product, whose results it is there to check.
func (c *Cluster) Contents(ctx context.Context, namespace string, resources []Resource) (Contents, error) {
	client, err := metadata.NewForConfig(c.Config())
	if err != nil {
		return nil, err
	}
	contents := Contents{}
	var mu sync.Mutex
	var lists errgroup.Group
	lists.SetLimit(8)
	for _, r := range resources {
		if !r.Namespaced || r.Kind == "Event" {
			continue
		}
		lists.Go(func() error {
			list, err := client.Resource(r.GroupVersionResource).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if apierrors.IsNotFound(err) { // its CRD has just gone
				return nil
			}
			if err != nil {
				return fmt.Errorf("listing %s: %w", r.GroupResource(), err)
			}
			mu.Lock()
			defer mu.Unlock()
			for _, item := range list.Items {
				if ref := r.Kind + "/" + item.Name; !inEveryNamespace(ref) {
					contents[ref] = Identity{UID: item.UID, Terminating: item.DeletionTimestamp != nil}
				}
			}
			return nil
		})
	}
	return contents, lists.Wait()
}

func inEveryNamespace(ref string) bool {
	return ref == "ServiceAccount/default" || ref == "ConfigMap/kube-root-ca.crt" || strings.HasPrefix(ref, "Secret/default-token-")
}
