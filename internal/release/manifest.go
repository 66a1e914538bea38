package release

import (
	"encoding/json"
	"errors"
	"strings"

	"helm.sh/helm/v3/pkg/releaseutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// document is the part of a stored object that the rules use.
type document struct {
	APIVersion string          `json:"apiVersion"`
	Kind       string          `json:"kind"`
	Metadata   documentMeta    `json:"metadata"`
	Items      json.RawMessage `json:"items"`
	Spec       json.RawMessage `json:"spec"`
	Rules      json.RawMessage `json:"rules"`
}

type documentMeta struct {
	Name        string                     `json:"name"`
	Namespace   string                     `json:"namespace"`
	Labels      looseLabels                `json:"labels"`
	Annotations map[string]json.RawMessage `json:"annotations"`
}

// looseLabels drops the values that are not strings: a failed revision may store what the server refused.
type looseLabels labels.Set

func (l *looseLabels) UnmarshalJSON(raw []byte) error {
	var values map[string]json.RawMessage
	*l = looseLabels{}
	if json.Unmarshal(raw, &values) == nil {
		for key, value := range values {
			var text string
			if json.Unmarshal(value, &text) == nil {
				(*l)[key] = text
			}
		}
	}
	return nil
}

type workloadSpec struct {
	Selector json.RawMessage `json:"selector"`
	Template struct {
		Metadata documentMeta `json:"metadata"`
	} `json:"template"`
	JobTemplate *struct {
		Metadata documentMeta `json:"metadata"`
		Spec     workloadSpec `json:"spec"`
	} `json:"jobTemplate"`
	VolumeClaimTemplates []struct {
		Metadata documentMeta `json:"metadata"`
	} `json:"volumeClaimTemplates"`
}

// entry is one stored object.
type entry struct {
	ref       plan.Ref // the namespace as written
	listing   plan.Listing
	labelSets []labels.Set // its own and its templates'
	writes    []plan.Ref   // of a Role, in its namespace
}

// parser remembers documents, because most are the same in every revision.
type parser map[string][]entry

// errNotYAML stands in for the parser's error, which may quote a Secret.
var errNotYAML = errors.New("its manifest is not valid YAML")

// parse returns the objects in the documents that wanted accepts.
func (p parser) parse(manifest string, wanted func(document string) bool) ([]entry, error) {
	var entries []entry
	for _, text := range releaseutil.SplitManifests(manifest) {
		if !wanted(text) {
			continue
		}
		if _, known := p[text]; !known {
			var d document
			if yaml.Unmarshal([]byte(text), &d) != nil {
				return nil, errNotYAML
			}
			p[text] = d.entries(false)
		}
		entries = append(entries, p[text]...)
	}
	return entries, nil
}

func (d document) entries(keep bool) []entry {
	if _, has := d.Metadata.Annotations[track.HelmResourcePolicy]; has {
		keep = true
	}
	var items []document
	if strings.HasSuffix(d.Kind, "List") && json.Unmarshal(d.Items, &items) == nil {
		var entries []entry
		for _, item := range items {
			if item.Kind == "" { // as in a ConfigMapList
				item.APIVersion, item.Kind = d.APIVersion, strings.TrimSuffix(d.Kind, "List")
			}
			entries = append(entries, item.entries(keep)...)
		}
		return entries
	}
	if d.Kind == "" || d.Metadata.Name == "" {
		return nil
	}
	e := entry{
		ref:       plan.Ref{Kind: plan.KindOf(d.APIVersion, d.Kind), Namespace: d.Metadata.Namespace, Name: d.Metadata.Name},
		listing:   plan.Listing{Keep: keep},
		labelSets: []labels.Set{labels.Set(d.Metadata.Labels)},
	}
	if d.Kind == "Role" {
		e.writes = writtenBy(d.Rules)
	}
	var spec workloadSpec
	if e.ref.Kind != plan.CRD && json.Unmarshal(d.Spec, &spec) == nil { // other shapes of spec say nothing to the rules
		e.read(spec)
	}
	return []entry{e}
}

func (e *entry) read(spec workloadSpec) {
	e.labelSets = append(e.labelSets, labels.Set(spec.Template.Metadata.Labels))
	if job := spec.JobTemplate; job != nil {
		e.labelSets = append(e.labelSets, labels.Set(job.Metadata.Labels), labels.Set(job.Spec.Template.Metadata.Labels))
	}
	var selector metav1.LabelSelector
	switch e.ref.Kind {
	case plan.Service, plan.ReplicationController:
		_ = json.Unmarshal(spec.Selector, &selector.MatchLabels) // no selector is no lead
	case plan.Deployment, plan.ReplicaSet, plan.StatefulSet, plan.DaemonSet, plan.Job:
		_ = json.Unmarshal(spec.Selector, &selector)
	}
	if parsed, err := metav1.LabelSelectorAsSelector(&selector); err == nil && !parsed.Empty() {
		e.listing.Selector = parsed
	}
	if e.ref.Kind == plan.StatefulSet {
		e.listing.Set = &plan.ClaimSet{Labels: selector.MatchLabels}
		for _, template := range spec.VolumeClaimTemplates {
			e.listing.Set.Templates = append(e.listing.Set.Templates, template.Metadata.Name)
		}
	}
}

// DeleteRank returns a kind's place in the order in which Helm deletes. Unknown kinds are last.
func DeleteRank(kind plan.Kind) int {
	for rank, name := range releaseutil.UninstallOrder {
		if name == kind.Kind {
			return rank
		}
	}
	return len(releaseutil.UninstallOrder)
}
