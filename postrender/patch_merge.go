package postrender

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// setAside is where a workload's spec is while it is patched. Under its own name, a strategic merge would also
// drop the repeated entries of its lists, such as a second name for a container's port.
const setAside = "helm-tidy-spec"

// mergePatch is a strategic merge, which applies whatever the chart has since added or removed. A JSON patch
// would fail, and so block the upgrade, as soon as the chart gained or lost a mapping on the way to a label.
func mergePatch(o editedObject) string {
	if len(o.edits) == 0 {
		return ""
	}
	// kustomize asks for a kind and a name, and then goes by the target.
	root := &mapping{"apiVersion": literal(`"v1"`), "kind": literal(`"Patch"`), "metadata": &mapping{"name": literal(`"helm-tidy"`)}}
	for _, edit := range o.edits {
		path := slices.Clone(edit.In)
		if len(path) > 0 && path[0] == "spec" && isWorkload(o.Object) {
			path[0] = setAside
		}
		root.set(path, edit.Field)
	}
	return root.text() + "\n"
}

// tree is YAML in flow style.
type tree interface{ text() string }

type (
	literal string
	mapping map[string]tree
)

func (l literal) text() string { return string(l) }

func (m *mapping) text() string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(*m)) {
		entries = append(entries, key+": "+(*m)[key].text())
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (m *mapping) set(path manifest.Path, field manifest.Field) {
	if len(path) == 0 && !field.IsMapping() {
		(*m)[field.Key] = literal(field.JSON())
		return
	}
	key, below, fields := field.Key, manifest.Path(nil), field.Nested()
	if len(path) > 0 {
		key, below, fields = path[0], path[1:], []manifest.Field{field}
	}
	next, ok := (*m)[key].(*mapping)
	if !ok {
		next = &mapping{}
		(*m)[key] = next
	}
	for _, each := range fields {
		next.set(below, each)
	}
}

// withSpecsSetAside puts the patches between two moves for each kind of workload.
func withSpecsSetAside(patches []patch, kinds []target) []patch {
	moves := func(from, to string) (moves []patch) {
		for _, kind := range kinds {
			moves = append(moves, patch{Target: kind, Patch: fmt.Sprintf("- {op: move, from: /%s, path: /%s}\n", from, to)})
		}
		return moves
	}
	return slices.Concat(moves("spec", setAside), patches, moves(setAside, "spec"))
}
