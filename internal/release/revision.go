package release

import (
	"fmt"
	"path"
	"slices"
	"strings"

	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// revision is what one record lists. It holds no Secret's values, so it may be cached.
type revision struct {
	Namespace string       `json:"namespace"`
	Manifest  []entry      `json:"manifest,omitempty"`
	Hooks     []storedHook `json:"hooks,omitempty"`
	CRDFolder []entry      `json:"crds,omitempty"`
	// Charts are the names of its chart, and of the subcharts that came from a repository.
	Charts []string `json:"charts,omitempty"`
}

type storedHook struct {
	Objects []entry            `json:"objects"`
	Events  []helm.HookEvent   `json:"events"`
	LastRun helm.HookExecution `json:"lastRun"`
}

// touches returns the namespaces, other than its own, in which the revision has or names an object.
func (r *revision) touches() []string {
	entries, namespaces := slices.Concat(r.Manifest, r.CRDFolder), sets.New[string]()
	for _, hook := range r.Hooks {
		entries = append(entries, hook.Objects...)
	}
	for _, e := range entries {
		if e.Ref.Kind == kube.Namespace {
			namespaces.Insert(e.Ref.Name)
		}
		if namespaces.Insert(e.Ref.Namespace); e.Spec == nil {
			continue
		}
		for _, pointer := range e.Spec.Pointers {
			namespaces.Insert(pointer.Namespace)
		}
		for _, word := range e.Spec.Words {
			namespaces.Insert(word.Namespace)
		}
	}
	return sets.List(namespaces.Delete("", r.Namespace))
}

// revision parses the record's manifests.
func (p parser) revision(r *record) (*revision, error) {
	if r.corrupt != nil {
		return nil, r.corrupt
	}
	corrupt := func(err error) error {
		return fmt.Errorf("revision %d (%s) cannot be decoded: %w", r.revision, r.ref.Qualified(), err)
	}
	manifest, err := p.parse(r.body.Manifest)
	if err != nil {
		return nil, corrupt(err)
	}
	parsed := &revision{Namespace: r.body.Namespace, Manifest: manifest}
	for _, hook := range r.body.Hooks {
		objects, err := p.parse(hook.Manifest)
		if err != nil {
			return nil, corrupt(err)
		}
		parsed.Hooks = append(parsed.Hooks, storedHook{Objects: objects, Events: hook.Events, LastRun: hook.LastRun})
	}
	parsed.Charts = []string{r.body.Chart.Metadata.Name}
	for _, dependency := range r.body.Chart.Metadata.Dependencies {
		// A subchart that is kept in its parent's folder may have a name as common as "crds".
		if dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://") {
			parsed.Charts = append(parsed.Charts, dependency.Name)
		}
	}
	for _, file := range r.body.Chart.Files {
		if isInCRDFolder(file.Name) {
			objects, _ := p.parse(string(file.Data)) // Helm cannot have installed what does not parse
			parsed.CRDFolder = append(parsed.CRDFolder, objects...)
		}
	}
	return parsed, nil
}

func isInCRDFolder(name string) bool {
	return strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}
