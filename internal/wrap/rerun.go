package wrap

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

type job struct{ Namespace, Name string }

var jobKind = schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}

func (h *Handoff) warnOfReruns(messages io.Writer, rendered io.Reader) error {
	jobs, err := plainJobs(rendered, h.Renderer.ReleaseNamespace)
	for _, j := range jobs {
		if slices.Contains(h.Installed.GoneJobs, j) {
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
			if o.GroupKind() == jobKind.GroupKind() && o.Annotation(track.HelmHook) == "" {
				found = append(found, job{cmp.Or(o.Namespace, namespace), o.Name})
			}
		}
		return found, nil
	})
	return slices.Concat(jobs...), err
}
