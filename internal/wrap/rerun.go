package wrap

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	batchv1 "k8s.io/client-go/kubernetes/typed/batch/v1"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

type job struct{ Namespace, Name string }

// goneJobs are those that Helm will create again if the chart still has them. This serves only a warning, so what
// cannot be found out is left out: Helm is about to report a missing release or cluster in its own words.
func (c Command) goneJobs(ctx context.Context, h helm, release string, globals []option) []job {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	get := commandLine{options: globals, arguments: []string{release}}
	installed, err := h.output(ctx, append([]string{"get", "manifest"}, get.words()...)...)
	if err != nil {
		return nil
	}
	jobs, err := plainJobs(bytes.NewReader(installed), c.Settings.Namespace())
	if err != nil || len(jobs) == 0 {
		return nil
	}
	config, err := c.Settings.RESTClientGetter().ToRESTConfig()
	if err != nil {
		return nil
	}
	config.QPS = cmp.Or(config.QPS, 50) // client-go's default is 5
	client, err := batchv1.NewForConfig(config)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(jobs, func(j job) bool {
		_, err := client.Jobs(j.Namespace).Get(ctx, j.Name, metav1.GetOptions{})
		return !apierrors.IsNotFound(err)
	})
}

func (h *Handoff) warnOfReruns(messages io.Writer, rendered io.Reader) error {
	jobs, err := plainJobs(rendered, h.Renderer.ReleaseNamespace)
	for _, j := range jobs {
		if slices.Contains(h.GoneJobs, j) {
			fmt.Fprintf(messages, "Warning: Job/%s in namespace %s is gone, by its TTL or by hand, so this upgrade runs it again.\n"+
				"To keep such Jobs, leave out --job-ttl-scope all, or annotate them with %s: \"off\".\n", escape.Line(j.Name), escape.Line(j.Namespace), track.TTL)
		}
	}
	return err
}

// plainJobs leaves out hooks, which are meant to run again.
func plainJobs(manifests io.Reader, namespace string) ([]job, error) {
	jobs, err := manifest.Visit(manifest.Documents(manifests), func(tree *manifest.Tree) (found []job, _ error) {
		for _, o := range tree.Objects() {
			if o.Group == "batch" && o.Kind == "Job" && o.Annotation(track.HelmHook) == "" {
				found = append(found, job{cmp.Or(o.Namespace, namespace), o.Name})
			}
		}
		return found, nil
	})
	return slices.Concat(jobs...), err
}
