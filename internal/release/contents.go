package release

import (
	"fmt"
	"path"
	"slices"
	"strings"

	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// contents gathers what revisions list into a plan.Release.
type contents struct {
	*plan.Release
	types  map[plan.Kind]plan.Type
	parser parser
	wanted func(document string) bool
}

func newContents(r *record, types map[plan.Kind]plan.Type) contents {
	return contents{
		Release: &plan.Release{
			ReleaseID: plan.ReleaseID{Name: r.release, Namespace: r.body.Namespace}, Home: r.ref.Namespace,
			Manifest: map[plan.Ref]plan.Listing{}, Hooks: map[plan.Ref]plan.Hook{}, CRDs: sets.New[plan.Ref](),
			Tracking: sets.New[plan.Tracking](), Instances: sets.New[string](), Records: sets.New[plan.Ref](),
			Written: sets.New[plan.Ref](),
		},
		types: types, parser: parser{}, wanted: func(string) bool { return true },
	}
}

// add takes revisions oldest first, so that the newest one to list an object has the last word.
// reached is the highest revision that the release has had.
func (c contents) add(r *record, latest bool, reached int) error {
	c.Records.Insert(r.ref)
	if r.corrupt != nil {
		return r.corrupt
	}
	corrupt := func(err error) error {
		return fmt.Errorf("revision %d (%s) cannot be decoded: %w", r.revision, r.ref.Qualified(), err)
	}
	entries, err := c.entries(r.body.Manifest, r)
	if err != nil {
		return corrupt(err)
	}
	keep := map[plan.Ref]bool{} // a manifest may list an object twice
	for _, e := range entries {
		keep[e.ref] = keep[e.ref] || e.listing.Keep
		e.listing.Latest, e.listing.Keep = latest, keep[e.ref]
		c.Manifest[e.ref] = e.listing
		if hook, was := c.Hooks[e.ref]; was {
			hook.Keep = false
			c.Hooks[e.ref] = hook
		}
	}
	for _, hook := range r.body.Hooks {
		if entries, err = c.entries(hook.Manifest, r); err != nil {
			return corrupt(err)
		}
		on := func(event helm.HookEvent) bool { return slices.Contains(hook.Events, event) }
		// The first revision, which knew whether the install hooks ran, may have been pruned.
		ran := hook.LastRun.Phase != "" || (reached > 1 && (on(helm.HookPreInstall) || on(helm.HookPostInstall)))
		for _, e := range entries {
			known := c.Hooks[e.ref]
			c.Hooks[e.ref] = plan.Hook{
				Ran: known.Ran || ran, Keep: e.listing.Keep,
				Transient:  slices.Contains(hook.DeletePolicies, helm.HookSucceeded),
				PreDelete:  known.PreDelete || (latest && on(helm.HookPreDelete)),
				PostDelete: known.PostDelete || (latest && on(helm.HookPostDelete)),
			}
		}
	}
	if len(r.body.Chart.Metadata.Dependencies) > 0 {
		c.SubchartsSince = r.body.Info.FirstDeployed.Time
	}
	for _, file := range r.body.Chart.Files {
		if isDefinitionFile(file.Name) {
			entries, _ = c.entries(string(file.Data), r) // Helm cannot have installed what does not parse
			for _, e := range entries {
				if e.ref.Kind == plan.CRD {
					c.CRDs.Insert(e.ref)
				}
			}
		}
	}
	return nil
}

func isDefinitionFile(name string) bool {
	return strings.HasPrefix(name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// entries places each object as Helm does, and notes its labels.
func (c contents) entries(manifest string, r *record) ([]entry, error) {
	entries, err := c.parser.parse(manifest, c.wanted)
	for i := range entries {
		ref := &entries[i].ref
		if served, known := c.types[ref.Kind]; known && !served.Namespaced {
			ref.Namespace = ""
		} else if ref.Namespace == "" {
			ref.Namespace = r.body.Namespace
		}
		for _, written := range entries[i].writes {
			written.Namespace = ref.Namespace
			c.Written.Insert(written)
		}
		for _, set := range entries[i].labelSets {
			if tracking := plan.TrackingOf(set); tracking.Present() {
				c.Tracking.Insert(tracking)
			}
			c.Instances.Insert(set[track.Instance], set[track.LegacyInstance])
		}
	}
	return entries, err
}
