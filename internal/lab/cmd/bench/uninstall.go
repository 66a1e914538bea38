package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	deployments    = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}
	replicaSets    = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "replicasets"}
	pods           = schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	services       = schema.GroupVersionResource{Version: "v1", Resource: "services"}
	endpoints      = schema.GroupVersionResource{Version: "v1", Resource: "endpoints"}
	endpointSlices = schema.GroupVersionResource{Group: "discovery.k8s.io", Version: "v1", Resource: "endpointslices"}

	ownersFirst = []schema.GroupVersionResource{deployments, services, replicaSets, endpointSlices, endpoints, pods}
)

type size struct{ deployments, replicas int }

// A way to uninstall is Helm's arguments, or floor.
const (
	plain      = "uninstall"
	foreground = "uninstall --wait --cascade foreground"
	tidy       = "tidy uninstall"
	eager      = "tidy uninstall --gc-wait 0"
	floor      = "floor"
)

func (b *bench) small(ctx context.Context) error {
	return b.compare(ctx, size{3, 3}, 0, 9, foreground, plain, tidy, eager, floor)
}

func (b *bench) large(ctx context.Context) error {
	return b.compare(ctx, size{100, 10}, 0, 1, plain, foreground, tidy, eager, floor)
}

func (b *bench) remote(ctx context.Context) error {
	return b.compare(ctx, size{100, 10}, 30*time.Millisecond, 1, plain, tidy)
}

// compare prints a table whose last column is against the first way.
func (b *bench) compare(ctx context.Context, size size, delay time.Duration, runs int, ways ...string) error {
	fmt.Printf("\n## %d Deployments × %d pods, %s added to each request, median of %d\n\n", size.deployments, size.replicas, delay, runs)
	fmt.Print("| Way | Nothing left, s | Command ends, s | Requests | Nothing left, against the first |\n|---|--:|--:|--:|--:|\n")
	var first time.Duration
	for _, way := range ways {
		m, err := b.uninstall(ctx, size, delay, runs, way)
		if err != nil {
			return fmt.Errorf("%s: %w", way, err)
		}
		if first == 0 {
			first = m.empty
		}
		if way != floor {
			way = "`helm " + way + "`"
		}
		fmt.Printf("| %s | %.2f | %.2f | %d | %.1f× |\n", way, m.empty.Seconds(), m.time.Seconds(), m.requests, first.Seconds()/m.empty.Seconds())
	}
	return nil
}

func (b *bench) uninstall(ctx context.Context, size size, delay time.Duration, runs int, way string) (measurement, error) {
	all := make([]measurement, runs)
	for i := range all {
		namespace, err := b.install(ctx, size)
		if err != nil {
			return measurement{}, err
		}
		if all[i], err = b.uninstallOnce(ctx, namespace, delay, way); err != nil {
			return measurement{}, err
		}
	}
	return median(all), nil
}

func (b *bench) uninstallOnce(ctx context.Context, namespace string, delay time.Duration, way string) (measurement, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	census, err := b.takeCensus(ctx, namespace)
	if err != nil {
		return measurement{}, err
	}
	m, err := b.measure(ctx, delay, func(kubeconfig string) error {
		if way == floor {
			return deleteDirectly(ctx, kubeconfig, namespace)
		}
		return b.helm(ctx, kubeconfig, append(strings.Fields(way), "shop", "-n", namespace)...)
	})
	if err != nil {
		return measurement{}, err
	}
	emptied, err := census.emptied(ctx)
	m.empty = emptied.Sub(m.started)
	return m, err
}

// install returns when the pods are there and the controllers have nothing more to write.
func (b *bench) install(ctx context.Context, size size) (string, error) {
	b.namespaces++
	namespace := fmt.Sprintf("bench%d", b.namespaces)
	_, err := b.measure(ctx, 0, func(kubeconfig string) error {
		return b.helm(ctx, kubeconfig, "install", "shop", b.Checkout.Chart("slow-collector"), "-n", namespace, "--create-namespace",
			"--set", fmt.Sprintf("deployments=%d,replicas=%d", size.deployments, size.replicas))
	})
	if err != nil {
		return "", err
	}
	return namespace, b.settle(ctx, namespace, size.deployments*size.replicas)
}

func (b *bench) settle(ctx context.Context, namespace string, podCount int) error {
	var before []string
	return until(ctx, "the release to settle", time.Second, func(ctx context.Context) (bool, error) {
		var versions []string
		count := 0
		for _, resource := range ownersFirst {
			list, err := b.metadata.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{})
			if err != nil {
				return false, err
			}
			for _, item := range list.Items {
				versions = append(versions, item.ResourceVersion)
			}
			count = len(list.Items)
		}
		settled := count == podCount && slices.Equal(versions, before)
		before = versions
		return settled, nil
	})
}

// deleteDirectly is the floor: no process to start, no record, no checks, and no proof.
func deleteDirectly(ctx context.Context, kubeconfig, namespace string) error {
	client, err := metadataClient(kubeconfig)
	if err != nil {
		return err
	}
	for _, resource := range ownersFirst {
		objects := client.Resource(resource).Namespace(namespace)
		list, err := objects.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		err = concurrently(32, len(list.Items), func(i int) error {
			err := objects.Delete(ctx, list.Items[i].Name, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)})
			if apierrors.IsNotFound(err) {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
