package main

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

const (
	unrelatedCRDs = 200
	crdRuns       = 9
)

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

func (b *bench) crds(ctx context.Context) error {
	without, err := b.uninstall(ctx, size{3, 3}, 0, crdRuns, tidy)
	if err != nil {
		return err
	}
	if err := b.define(ctx); err != nil {
		return err
	}
	with, err := b.uninstall(ctx, size{3, 3}, 0, crdRuns, tidy)
	if err != nil {
		return err
	}
	listing, err := b.listEverything(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("\n## %d unrelated CRDs, 3 × 3, median of %d\n\n| Work | Seconds | Requests |\n|---|--:|--:|\n", unrelatedCRDs, crdRuns)
	fmt.Printf("| `helm tidy uninstall` without them | %.2f | %d |\n", without.time.Seconds(), without.requests)
	fmt.Printf("| with them | %.2f | %d |\n", with.time.Seconds(), with.requests)
	fmt.Printf("| one metadata listing of all types, 16 at a time | %.2f | %d |\n", listing.time.Seconds(), listing.requests)
	fmt.Printf("\nThey add %.1f listings.\n", (with.time-without.time).Seconds()/listing.time.Seconds())
	return b.dynamic.Resource(definitions).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{})
}

func (b *bench) create(ctx context.Context, resource schema.GroupVersionResource, namespace, manifest string) (*unstructured.Unstructured, error) {
	var object unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(manifest), &object); err != nil {
		return nil, err
	}
	return b.dynamic.Resource(resource).Namespace(namespace).Create(ctx, &object, metav1.CreateOptions{})
}

func (b *bench) define(ctx context.Context) error {
	before, err := b.Cluster.Resources()
	if err != nil {
		return err
	}
	err = concurrently(4, unrelatedCRDs, func(i int) error {
		_, err := b.create(ctx, definitions, "", fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kind%[1]ds.group%[2]d.example.com}
spec:
  group: group%[2]d.example.com
  scope: Namespaced
  names: {kind: Kind%[1]d, plural: kind%[1]ds}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`, i, i/10))
		return err
	})
	if err != nil {
		return err
	}
	err = until(ctx, "the CRDs to be served", time.Second, func(context.Context) (bool, error) {
		resources, err := b.Cluster.Resources()
		return len(resources) == len(before)+unrelatedCRDs, err
	})
	if err != nil {
		return err
	}
	// The collector would otherwise pause to take in the new types in the middle of a measurement.
	return b.Cluster.RestartControllers(ctx)
}

func (b *bench) listEverything(ctx context.Context) (measurement, error) {
	resources, err := b.Cluster.Resources()
	if err != nil {
		return measurement{}, err
	}
	var all []measurement
	for range crdRuns {
		m, err := b.measure(ctx, 0, func(kubeconfig string) error {
			client, err := metadataClient(kubeconfig)
			if err != nil {
				return err
			}
			return concurrently(16, len(resources), func(i int) error {
				namespace := map[bool]string{true: metav1.NamespaceDefault}[resources[i].Namespaced]
				_, err := client.Resource(resources[i].GroupVersionResource).Namespace(namespace).List(ctx, metav1.ListOptions{Limit: 500})
				return err
			})
		})
		if err != nil {
			return measurement{}, err
		}
		all = append(all, m)
	}
	return median(all), nil
}
