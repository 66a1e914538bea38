package postrender

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

const hookDeletePolicy = "helm.sh/hook-delete-policy"

// edits are all that one object needs.
func (r Renderer) edits(o manifest.Object, stream streamFacts) ([]manifest.Edit, error) {
	w, ok := workloads[o.GroupKind()]
	if !ok && !isHook(o) {
		return nil, nil
	}
	ttl, err := r.ttl(o, w, stream.awaited)
	if err != nil {
		return nil, err
	}
	var edits []manifest.Edit
	set := func(path manifest.Path, fields []manifest.Field) {
		more, failure := o.Set(path, fields...)
		edits, err = append(edits, more...), cmp.Or(err, failure)
	}

	labels := r.labels(o, stream.release)
	set(labelsOf(nil), labels)
	if w.jobTemplate != nil && o.HasMapping(w.jobTemplate...) {
		set(labelsOf(w.jobTemplate), labels)
	}
	if template := below(w.podOwnerSpec, "template"); !r.SkipPodLabels && o.HasMapping(template...) && mayLabelPods(o, w, labels) {
		set(labelsOf(template), labels)
	}
	set(w.podOwnerSpec, ttl)
	return edits, err
}

func (r Renderer) labels(o manifest.Object, inferred string) []manifest.Field {
	// An earlier pass may have been told the name, which is better than inferring it.
	earlier := o.Text("metadata", "labels", track.Release)
	if earlier != "" && !isLabelValue(earlier) {
		earlier = ""
	}
	var labels []manifest.Field
	if name := cmp.Or(r.ReleaseName, earlier, inferred); name != "" {
		labels = append(labels, manifest.String(track.Release, name))
	} else if isWorkload(o) {
		labels = append(labels, manifest.String(track.Workload, workloadID(o)))
	}
	if r.ReleaseNamespace != "" {
		labels = append(labels, manifest.String(track.ReleaseNamespace, r.ReleaseNamespace))
	}
	return labels
}

func mayLabelPods(o manifest.Object, w workload, labels []manifest.Field) bool {
	selector := below(w.podOwnerSpec, "selector")
	switch {
	case w.podOwnerSpec == nil:
		return false
	case slices.ContainsFunc(labels, func(label manifest.Field) bool { return o.Mentions(label.Key, selector...) }):
		return false // the label would decide which pods are the workload's
	case w.isJob():
		return isRecreated(o) // a Job's pod template is immutable
	case w.runsJobs:
		return true
	}
	// Where a selector may be left out, the server makes one of the template's labels.
	return o.Has(selector...)
}

func isHook(o manifest.Object) bool { return o.Annotation(track.HelmHook) != "" }

// isRecreated says whether each run of a hook makes a new object. If not, Helm 4 applies it over the last run's.
func isRecreated(o manifest.Object) bool {
	policy := strings.ToLower(o.Annotation(hookDeletePolicy))
	return isHook(o) && (policy == "" || strings.Contains(policy, "before-hook-creation") || strings.Contains(policy, "hook-succeeded"))
}

func labelsOf(template manifest.Path) manifest.Path { return below(template, "metadata", "labels") }

func below(path manifest.Path, steps ...string) manifest.Path { return slices.Concat(path, steps) }
