package release

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/spec"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// document is the part of a stored object that the rules use.
type document struct {
	APIVersion looseText       `json:"apiVersion"`
	Kind       looseText       `json:"kind"`
	Metadata   documentMeta    `json:"metadata"`
	Items      json.RawMessage `json:"items"`
	Spec       json.RawMessage `json:"spec"`
	Rules      json.RawMessage `json:"rules"`

	whole unstructured.Unstructured
}

// UnmarshalJSON also keeps the whole object, for the package spec to read. The schema of a CRD is large, and of no use to it.
func (d *document) UnmarshalJSON(raw []byte) error {
	type fields document
	if err := json.Unmarshal(raw, (*fields)(d)); err != nil || string(d.Kind) == kube.CRD.Kind {
		return err
	}
	return json.Unmarshal(raw, &d.whole.Object)
}

type documentMeta struct {
	Name         looseText   `json:"name"`
	Namespace    looseText   `json:"namespace"`
	Labels       looseLabels `json:"labels"`
	Annotations  looseLabels `json:"annotations"`
	GenerateName looseText   `json:"generateName"`
}

// looseText also takes a number or a boolean, as Helm does when it reads `name: 2024`.
type looseText string

func (t *looseText) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(t)) != nil {
		*t = looseText(raw)
	}
	return nil
}

// looseLabels empties the values that are not strings: a failed revision may store what the server refused.
type looseLabels labels.Set

func (l *looseLabels) UnmarshalJSON(raw []byte) error {
	var values map[string]json.RawMessage
	*l = looseLabels{}
	if json.Unmarshal(raw, &values) == nil {
		for key, value := range values {
			var text string
			_ = json.Unmarshal(value, &text)
			(*l)[key] = text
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
	Replicas looseText `json:"replicas"`
	Ordinals struct {
		Start looseText `json:"start"`
	} `json:"ordinals"`
	Retention struct {
		WhenDeleted looseText `json:"whenDeleted"`
	} `json:"persistentVolumeClaimRetentionPolicy"`
	VolumeClaimTemplates []struct {
		Metadata documentMeta `json:"metadata"`
	} `json:"volumeClaimTemplates"`
}

// entry is what the rules use of one stored object.
type entry struct {
	Ref kube.Ref `json:"ref"` // the namespace as written
	// Generated is true if the object has no name, and Ref has its generateName instead.
	Generated bool `json:"generated,omitempty"`
	ListItem  bool `json:"listItem,omitempty"`
	Keep      bool `json:"keep,omitempty"`

	Selector  *metav1.LabelSelector `json:"selector,omitempty"`
	Set       *kube.ClaimSet        `json:"set,omitempty"`
	Tracking  []kube.Tracking       `json:"tracking,omitempty"`  // its own labels' and its templates'
	Instances []string              `json:"instances,omitempty"` // likewise
	Marks     []kube.Mark           `json:"marks,omitempty"`
	Spec      *kube.Spec            `json:"spec,omitempty"`
	Writes    []kube.Ref            `json:"writes,omitempty"` // of a Role, in its namespace
}

// parser remembers documents, because most are the same in every revision.
type parser map[string][]entry

// errNotYAML stands in for the parser's error, which may quote a Secret.
var errNotYAML = errors.New("its manifest is not valid YAML")

func (p parser) parse(manifest string) ([]entry, error) {
	var entries []entry
	for _, text := range documents(manifest) {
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

// documents cuts a manifest where Helm's SplitManifests does. Its regular expression would take a quarter of a record's decoding.
func documents(manifest string) (texts []string) {
	for rest := strings.TrimPrefix(strings.TrimSpace(manifest), "---"); rest != ""; {
		var text string
		text, rest, _ = strings.Cut(strings.TrimLeft(rest, " \t\n\f\r"), "\n---")
		if text = strings.TrimSpace(text); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (d document) entries(keep bool) []entry {
	if _, has := d.Metadata.Annotations[track.HelmResourcePolicy]; has {
		keep = true
	}
	var items []document
	kind, isList := strings.CutSuffix(string(d.Kind), "List")
	if isList && json.Unmarshal(d.Items, &items) == nil {
		var entries []entry
		for _, item := range items {
			if item.Kind == "" { // as in a ConfigMapList
				item.APIVersion, item.Kind = d.APIVersion, looseText(kind)
			}
			for _, e := range item.entries(keep) {
				e.ListItem = true
				entries = append(entries, e)
			}
		}
		return entries
	}
	name := cmp.Or(d.Metadata.Name, d.Metadata.GenerateName)
	if d.Kind == "" || name == "" {
		return nil
	}
	e := entry{
		Ref:       kube.Ref{Kind: kube.KindOf(string(d.APIVersion), string(d.Kind)), Namespace: string(d.Metadata.Namespace), Name: string(name)},
		Generated: d.Metadata.Name == "", Keep: keep, Marks: kube.MarksOf(d.Metadata.Labels, d.Metadata.Annotations),
	}
	e.readLabels(d.Metadata.Labels)
	e.Spec = spec.Read(e.Ref.Kind, &d.whole)
	if d.Kind == "Role" {
		e.Writes = writtenBy(d.Rules)
	}
	var workload workloadSpec
	if e.Ref.Kind != kube.CRD && json.Unmarshal(d.Spec, &workload) == nil { // other shapes of spec say nothing to the rules
		e.read(workload)
	}
	return []entry{e}
}

func (e *entry) read(workload workloadSpec) {
	e.readLabels(workload.Template.Metadata.Labels)
	if job := workload.JobTemplate; job != nil {
		e.readLabels(job.Metadata.Labels)
		e.readLabels(job.Spec.Template.Metadata.Labels)
	}
	var selector metav1.LabelSelector
	switch e.Ref.Kind {
	case kube.Service, kube.ReplicationController:
		_ = json.Unmarshal(workload.Selector, &selector.MatchLabels) // no selector is no lead
	case kube.Deployment, kube.ReplicaSet, kube.StatefulSet, kube.DaemonSet, kube.Job:
		_ = json.Unmarshal(workload.Selector, &selector)
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		e.Selector = &selector
	}
	if e.Ref.Kind == kube.StatefulSet {
		e.Set = &kube.ClaimSet{Labels: selector.MatchLabels, Disposable: workload.Retention.WhenDeleted == "Delete"}
		e.Set.Replicas, _ = strconv.Atoi(cmp.Or(string(workload.Replicas), "1")) // what is no number counts as zero
		e.Set.Start, _ = strconv.Atoi(string(workload.Ordinals.Start))
		for _, template := range workload.VolumeClaimTemplates {
			e.Set.Templates = append(e.Set.Templates, string(template.Metadata.Name))
		}
	}
}

func (e *entry) readLabels(set looseLabels) {
	if tracking := kube.TrackingOf(labels.Set(set)); tracking.Present() && !slices.Contains(e.Tracking, tracking) {
		e.Tracking = append(e.Tracking, tracking)
	}
	for _, instance := range []string{set[track.Instance], set[track.LegacyInstance]} {
		if instance != "" && !slices.Contains(e.Instances, instance) {
			e.Instances = append(e.Instances, instance)
		}
	}
}
