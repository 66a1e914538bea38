package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Controller is a GitOps controller that takes kustomize patches because it cannot run a post-renderer.
type Controller string

const (
	// Fleet takes a kustomization.yaml, to which it adds the resources.
	Fleet Controller = "fleet"
	// Flux takes the postRenderers field of a HelmRelease's spec.
	Flux Controller = "flux"
)

type kustomization struct {
	APIVersion string  `yaml:"apiVersion,omitempty"`
	Kind       string  `yaml:"kind,omitempty"`
	Patches    []patch `yaml:"patches"`
}

type helmReleaseSpec struct {
	PostRenderers []fluxPostRenderer `yaml:"postRenderers"`
}

type fluxPostRenderer struct {
	Kustomize kustomization `yaml:"kustomize"`
}

type patch struct {
	Target target `yaml:"target"`
	Patch  string `yaml:"patch"`
}

// objectPatch is the patch of one object, and what is known of that.
type objectPatch struct {
	patch
	shown      string
	ofWorkload bool
}

// target selects objects. To kustomize, all but the annotation selector are regular expressions.
type target struct {
	Group              string `yaml:"group,omitempty"`
	Kind               string `yaml:"kind"`
	Name               string `yaml:"name,omitempty"`
	Namespace          string `yaml:"namespace,omitempty"`
	AnnotationSelector string `yaml:"annotationSelector,omitempty"`
}

// Patches reads rendered manifests and writes the edits that Render would make, as kustomize patches for the controller.
func (r Renderer) Patches(out io.Writer, in io.Reader, controller Controller) error {
	if controller != Fleet && controller != Flux {
		return fmt.Errorf("cannot write patches for %q: give %s or %s", string(controller), Fleet, Flux)
	}
	docs, err := plan(r, in, patchesOf)
	if err != nil {
		return err
	}
	var all []objectPatch
	for _, doc := range docs {
		all = append(all, doc.result...)
	}
	if len(all) == 0 {
		return errors.New("the input holds no objects: pipe the output of `helm template` into this command")
	}

	twin := findTwin(all)
	if twin != "" && controller == Fleet {
		return fmt.Errorf("the chart renders %s twice, perhaps as a hook and as a plain object. Fleet cannot apply any kustomization to such a chart: "+
			"rename one of the two, or do without patches, which the watcher does not need", twin)
	}
	var kinds []target
	for _, p := range all {
		if kind := (target{Group: p.Target.Group, Kind: p.Target.Kind}); p.ofWorkload && p.Patch != "" && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if patches := withSpecsSetAside(loosen(all), kinds); controller == Fleet {
		err = encoder.Encode(kustomization{APIVersion: "kustomize.config.k8s.io/v1beta1", Kind: "Kustomization", Patches: patches})
	} else {
		var spec yaml.Node
		if err := spec.Encode(helmReleaseSpec{[]fluxPostRenderer{{kustomization{Patches: patches}}}}); err != nil {
			return err
		}
		if twin != "" { // the field itself would be refused by an older Flux, which does not need it
			spec.Content[1].Content[0].HeadComment = "The chart renders " + twin + " twice. If your Flux has spec.postRenderStrategy, set it to separate."
		}
		err = encoder.Encode(&spec)
	}
	return cmp.Or(err, encoder.Close())
}

// patchesOf has an empty patch for each object that needs no edit, since no other's target may match it.
func patchesOf(_ *manifest.Tree, objects []editedObject) ([]objectPatch, error) {
	patches := make([]objectPatch, len(objects))
	for i, o := range objects {
		if o.Name == "" && len(o.edits) > 0 {
			return nil, o.Fault(manifest.Path{"metadata"}, errors.New("kustomize cannot patch an object that has no name"))
		}
		patches[i].shown, patches[i].ofWorkload = strconv.Quote(o.Kind+"/"+o.Name), isWorkload(o.Object) && o.Has("spec")
		patches[i].patch = patch{Patch: mergePatch(o), Target: target{
			Group:     cmp.Or(regexp.QuoteMeta(o.Group), coreGroup),
			Kind:      regexp.QuoteMeta(o.Kind),
			Name:      regexp.QuoteMeta(o.Name),
			Namespace: regexp.QuoteMeta(cmp.Or(o.Namespace, "default")),
		}}
		if isHook(o.Object) {
			patches[i].Target.AnnotationSelector = track.HelmHook
		}
	}
	return patches, nil
}

// coreGroup matches the empty group alone. An empty pattern would match any.
const coreGroup = "^$"

// loosen drops the empty patches, and from the others' targets what is not needed to tell objects apart. Above all
// that is the namespace, which may not be the one that the manifests were rendered for.
func loosen(all []objectPatch) []patch {
	type namesakes struct{ groups, namespaces map[string]bool }
	byName := map[target]namesakes{}
	for _, p := range all {
		key := target{Kind: p.Target.Kind, Name: p.Target.Name}
		if _, seen := byName[key]; !seen {
			byName[key] = namesakes{map[string]bool{}, map[string]bool{}}
		}
		byName[key].groups[p.Target.Group], byName[key].namespaces[p.Target.Namespace] = true, true
	}
	patches, written := []patch{}, map[patch]bool{}
	for _, p := range all {
		others := byName[target{Kind: p.Target.Kind, Name: p.Target.Name}]
		if len(others.namespaces) == 1 {
			p.Target.Namespace = ""
		}
		if len(others.groups) == 1 && p.Target.Group == coreGroup {
			p.Target.Group = ""
		}
		if p.Patch != "" && !written[p.patch] {
			patches, written[p.patch] = append(patches, p.patch), true
		}
	}
	return patches
}

// findTwin returns a name that two objects have, if there is one. Fleet and Flux give kustomize the hooks and the
// manifest together, and kustomize refuses such a pair whatever the patches are.
func findTwin(all []objectPatch) string {
	seen := map[target]bool{}
	for _, p := range all {
		id := p.Target
		if id.AnnotationSelector = ""; seen[id] && id.Name != "" {
			return p.shown
		}
		seen[id] = true
	}
	return ""
}
