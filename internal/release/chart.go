package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/registry"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// ChartSource is where a release's chart can be had: a folder, an archive, repo/name, a URL or an OCI reference.
type ChartSource struct {
	Ref       string
	PlainHTTP bool
	Settings  *cli.EnvSettings
}

// Locate returns the chart's path, and downloads it first if it is remote. version applies only to such a chart.
func (s ChartSource) Locate(version string) (string, error) {
	options := []registry.ClientOption{registry.ClientOptCredentialsFile(s.Settings.RegistryConfig), registry.ClientOptWriter(io.Discard)}
	if s.PlainHTTP {
		options = append(options, registry.ClientOptPlainHTTP())
	}
	client, err := registry.NewClient(options...)
	if err != nil {
		return "", err
	}
	// Only an Install can give ChartPathOptions its registry client. It is never run.
	locator := action.NewInstall(&action.Configuration{RegistryClient: client})
	locator.Version, locator.PlainHTTP = version, s.PlainHTTP
	return locator.LocateChart(s.Ref, s.Settings)
}

// ErrOtherChart means that a chart does not have the name of the release's.
var ErrOtherChart = errors.New("not the release's chart")

// UseChart adds to the inventory what the crds/ folders of the release's subcharts hold, because Helm
// does not record the files of subcharts. A subchart counts if the values of any stored revision enable it.
func (h *History) UseChart(source ChartSource) error {
	recorded := h.latest().body.Chart.Metadata
	path, err := source.Locate(recorded.Version)
	if err != nil {
		return fmt.Errorf("version %s cannot be found: %w", recorded.Version, err)
	}
	inventory, seen := inventoryBuilder{Inventory: h.Inventory, types: h.store.client.Types()}, map[string]bool{}
	found := map[kube.Ref][]string{}
	for _, r := range h.records {
		if values := string(r.body.Config); r.corrupt == nil && !seen[values] {
			seen[values] = true
			loaded, err := h.loadChart(path, r)
			if err != nil {
				return err
			}
			for _, subchart := range loaded.Dependencies() {
				for _, e := range crdFolderOf(subchart) {
					if ref := inventory.place(e); !h.CRDFolder.Has(ref) || found[ref] != nil { // unless the chart's own crds/ has it too
						found[inventory.addToCRDFolder(e)] = []string{recorded.Name, subchart.Name()}
					}
				}
			}
		}
	}
	for ref, charts := range found {
		if !h.Charts.Has(charts[1]) { // see revision.Charts
			found[ref] = charts[:1]
		}
	}
	h.SubchartCRDs = found
	return nil
}

// loadChart returns the chart with only those subcharts that the revision's values enable.
func (h *History) loadChart(path string, r *record) (*chart.Chart, error) {
	loaded, err := loader.Load(path)
	if err != nil {
		return nil, fmt.Errorf("it cannot be loaded: %w", err)
	}
	recorded := h.latest().body.Chart.Metadata
	mismatch := fmt.Errorf("it is %s %s, but release %q is of %s %s", loaded.Name(), loaded.Metadata.Version, h.Name, recorded.Name, recorded.Version)
	switch {
	case loaded.Name() != recorded.Name:
		return nil, fmt.Errorf("%w: %w", ErrOtherChart, mismatch)
	case !sameVersion(loaded.Metadata.Version, recorded.Version):
		return nil, mismatch
	}
	if err := action.CheckDependencies(loaded, loaded.Metadata.Dependencies); err != nil {
		return nil, fmt.Errorf("a subchart is missing; run `helm dependency build` on it: %w", err)
	}
	var values chartutil.Values
	if len(r.body.Config) > 0 && json.Unmarshal(r.body.Config, &values) != nil {
		return nil, fmt.Errorf("the values of revision %d cannot be decoded", r.revision)
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return nil, fmt.Errorf("its subcharts cannot be worked out: %w", err)
	}
	return loaded, nil
}

// sameVersion lets the record have build metadata that the chart lacks, because Flux adds a digest there.
func sameVersion(given, recorded string) bool {
	return given == recorded || strings.HasPrefix(recorded, given+"+")
}

func crdFolderOf(subchart *chart.Chart) []entry {
	var entries []entry
	for _, file := range subchart.CRDObjects() {
		objects, _ := parser{}.parse(string(file.File.Data)) // Helm cannot have installed what does not parse
		entries = append(entries, objects...)
	}
	return entries
}
