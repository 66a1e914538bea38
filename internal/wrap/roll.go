package wrap

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/escape"
	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
	"github.com/helm-tidy/helm-tidy/postrender"
)

// rollingKinds replace their pods when the pod template changes. A ReplicaSet or a CronJob does not.
var rollingKinds = []string{"Deployment", "StatefulSet", "DaemonSet", "Rollout", "DeploymentConfig", "CloneSet"}

// podLabels are the tracking labels of a pod template.
type podLabels struct{ Release, ReleaseNamespace, Workload string }

func podLabelsFrom(renderer postrender.Renderer) podLabels {
	if renderer.SkipPodLabels {
		return podLabels{}
	}
	return podLabels{Release: renderer.ReleaseName, ReleaseNamespace: renderer.ReleaseNamespace}
}

// rollingWorkload is a workload of a manifest that replaces its pods when their template changes.
type rollingWorkload struct {
	Kind            schema.GroupVersionKind
	Namespace, Name string
	Labels          podLabels
	// Rest is a digest of the pod template without those labels.
	Rest [sha256.Size]byte
}

func rollingWorkloads(manifests io.Reader, namespace string) ([]rollingWorkload, error) {
	workloads, err := manifest.Visit(manifest.Documents(manifests), func(tree *manifest.Tree) (found []rollingWorkload, _ error) {
		for _, o := range tree.Objects() {
			if !rolls(o) {
				continue
			}
			template := o.Scalars("spec", "template")
			take := func(label string) string {
				path := "metadata labels " + label
				defer delete(template, path)
				return template[path]
			}
			labels := podLabels{take(track.Release), take(track.ReleaseNamespace), take(track.Workload)}
			found = append(found, rollingWorkload{
				Kind: o.GroupVersionKind, Namespace: cmp.Or(o.Namespace, namespace), Name: o.Name,
				Labels: labels, Rest: sha256.Sum256(fmt.Appendf(nil, "%q", template)), // fmt sorts a map's keys
			})
		}
		return found, nil
	})
	return slices.Concat(workloads...), err
}

func rolls(o manifest.Object) bool {
	return slices.Contains(rollingKinds, o.Kind) && o.Annotation(track.HelmHook) == "" &&
		o.Text("spec", "updateStrategy", "type") != "OnDelete" && o.Text("spec", "paused") != "true" && o.Text("spec", "replicas") != "0"
}

// rollsOnlyForLabels leaves out a workload whose template changes in another way too, since that rolls in any case.
func (w rollingWorkload) rollsOnlyForLabels(before rollingWorkload) bool {
	return w.Kind.GroupKind() == before.Kind.GroupKind() && w.Namespace == before.Namespace && w.Name == before.Name &&
		w.Rest == before.Rest && w.Labels != before.Labels
}

func (h *Handoff) warnOfRolls(messages io.Writer, rendered io.Reader) error {
	workloads, err := rollingWorkloads(rendered, h.Renderer.ReleaseNamespace)
	var rolled []string
	wasLabelled := false
	for _, w := range workloads {
		if i := slices.IndexFunc(h.Installed.Running, w.rollsOnlyForLabels); i >= 0 {
			rolled = append(rolled, escape.Line(w.Kind.Kind+"/"+w.Name))
			wasLabelled = wasLabelled || h.Installed.Running[i].Labels != podLabels{}
		}
	}
	switch names := strings.Join(rolled, ", "); {
	case len(rolled) == 0:
	case wasLabelled:
		fmt.Fprintf(messages, "Warning: this upgrade changes the tracking labels that an earlier one gave the pods, which will roll the pods of %s.\n", names)
	default:
		fmt.Fprintf(messages, "Warning: this upgrade adds the tracking labels, which will roll the pods of %s.\n"+
			"To adopt a release without restarting its pods, use --pod-labels=false.\n", names)
	}
	return err
}
