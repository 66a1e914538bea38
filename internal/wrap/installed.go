package wrap

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/helm-tidy/helm-tidy/postrender"
)

// installed is what an upgrade's warnings need to know of the release as it is now.
type installed struct {
	// GoneJobs are in the manifest but no longer in the cluster.
	GoneJobs []job
	// Running are the workloads that have pods, and whose tracking labels the upgrade may change.
	Running []rollingWorkload
}

// readInstalled serves only warnings, so what cannot be found out is left out: Helm is about to report a missing
// release or cluster in its own words.
func (c Command) readInstalled(ctx context.Context, h helm, renderer postrender.Renderer, globals []option) installed {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	line := commandLine{options: globals, arguments: []string{renderer.ReleaseName}}
	stored, err := h.output(ctx, append([]string{"get", "manifest"}, line.words()...)...)
	if err != nil {
		return installed{}
	}
	jobs, err := plainJobs(bytes.NewReader(stored), renderer.ReleaseNamespace)
	if err != nil {
		return installed{}
	}
	workloads, err := rollingWorkloads(bytes.NewReader(stored), renderer.ReleaseNamespace)
	if err != nil {
		return installed{}
	}
	config, err := c.Settings.RESTClientGetter().ToRESTConfig()
	if err != nil {
		return installed{}
	}
	config.QPS = cmp.Or(config.QPS, 50) // client-go's default is 5
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return installed{}
	}
	get := func(kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
		resource, _ := meta.UnsafeGuessKindToResource(kind) // the plurals of all these kinds are regular
		return client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	}
	return installed{
		GoneJobs: slices.DeleteFunc(jobs, func(j job) bool {
			_, err := get(jobKind, j.Namespace, j.Name)
			return !apierrors.IsNotFound(err)
		}),
		Running: slices.DeleteFunc(workloads, func(w rollingWorkload) bool {
			if w.Labels == podLabelsFrom(renderer) {
				return true
			}
			live, err := get(w.Kind, w.Namespace, w.Name)
			return err != nil || !hasPods(live)
		}),
	}
}

func hasPods(workload *unstructured.Unstructured) bool {
	replicas, _, _ := unstructured.NestedInt64(workload.Object, "status", "replicas")
	daemons, _, _ := unstructured.NestedInt64(workload.Object, "status", "currentNumberScheduled")
	return replicas+daemons > 0
}
