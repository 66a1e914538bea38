package manifest

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
)

// resolver replaces each alias with the node that it names. Nothing is copied, so the size of an alias bomb is known
// long before it could go off.
type resolver struct {
	tree    *Tree
	anchors *anchors
}

// anchors are the anchored nodes that have been met. Those that have been resolved to their end have an extent.
type anchors struct {
	byName  map[string]*yaml.Node
	extents map[*yaml.Node]extent
}

func (a *anchors) define(node *yaml.Node) {
	if a.byName == nil {
		a.byName, a.extents = map[string]*yaml.Node{}, map[*yaml.Node]extent{}
	}
	a.byName[node.Anchor] = node
}

// fill gives a placeholder the content of the latest anchor with its name.
func (a *anchors) fill(placeholder *yaml.Node) {
	original := a.byName[placeholder.Anchor]
	*placeholder, a.extents[placeholder] = *original, a.extents[original]
}

// extent is the size and height of a node, were its aliases written out.
type extent struct{ size, height int }

func (r *resolver) resolve(node *yaml.Node, depth int) (extent, error) {
	if depth > MaxDepth {
		return extent{}, r.tree.fault(node, errDepth)
	}
	if node.Anchor != "" {
		r.anchors.define(node)
	}
	total, merges := extent{size: nodeSize + len(node.Value), height: 1}, false
	for i, child := range node.Content {
		visit := r.resolve
		if child.Kind == yaml.AliasNode {
			visit, node.Content[i] = r.follow, child.Alias
		}
		part, err := visit(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{size: total.size + part.size, height: max(total.height, part.height+1)}
		merges = merges || node.Kind == yaml.MappingNode && i%2 == 0 && isMergeKey(child)
	}
	if node.Anchor != "" {
		r.anchors.extents[node] = total
	}
	if merges {
		return total, r.merge(node)
	}
	return total, nil
}

func (r *resolver) follow(alias *yaml.Node, depth int) (extent, error) {
	target, complete := r.anchors.extents[alias.Alias]
	r.tree.aliasSize += target.size
	switch {
	case !complete:
		return extent{}, r.tree.fault(alias, errors.New("invalid YAML: an anchor contains itself"))
	case r.tree.aliasSize > MaxAliasSize:
		return extent{}, r.tree.fault(alias, errAliasSize)
	case depth+target.height-1 > MaxDepth:
		return extent{}, r.tree.fault(alias, errDepth)
	}
	r.markIndirect(alias.Alias)
	return target, nil
}

// merge puts merged fields where their << stood. Helm's parser lets the last of two equal keys win, even when a
// merge comes after a field that is written out, and the first of a list of merges.
func (r *resolver) merge(mapping *yaml.Node) error {
	var content []*yaml.Node
	for key, value := range fields(mapping) {
		if !isMergeKey(key) {
			content = append(content, key, value)
			continue
		}
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		for _, source := range slices.Backward(sources) {
			if source.Kind != yaml.MappingNode {
				return r.tree.fault(key, errors.New("invalid YAML: << takes a mapping or a list of mappings"))
			}
			content = append(content, source.Content...)
		}
	}
	mapping.Content = content
	r.markIndirect(mapping)
	return nil
}

func (r *resolver) markIndirect(node *yaml.Node) {
	if r.tree.indirect == nil {
		r.tree.indirect = map[*yaml.Node]bool{}
	}
	r.tree.indirect[node] = true
}

func isMergeKey(key *yaml.Node) bool { return key.Tag == "!!merge" && key.Value == "<<" }
