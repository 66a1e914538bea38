package release

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
)

// revision is what one record lists. It holds no Secret's values, so it may be cached.
type revision struct {
	Namespace      string       `json:"namespace"`
	Manifest       []entry      `json:"manifest,omitempty"`
	Hooks          []storedHook `json:"hooks,omitempty"`
	CRDFolder      []entry      `json:"crds,omitempty"`
	SubchartsSince time.Time    `json:"subchartsSince,omitzero"`
}

type storedHook struct {
	Objects []entry            `json:"objects"`
	Events  []helm.HookEvent   `json:"events"`
	LastRun helm.HookExecution `json:"lastRun"`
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
	if len(r.body.Chart.Metadata.Dependencies) > 0 {
		parsed.SubchartsSince = r.body.Info.FirstDeployed.Time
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
