// Package helmrelease puts tidy's patches into a file that holds a Flux HelmRelease.
package helmrelease

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-tidy/helm-tidy/internal/redact"
)

// UpdateFile is Update on a file. It leaves the file as it was if there is an error.
func UpdateFile(path, release string, spec []byte) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("--update: %w", err)
	}
	if content, err = Update(content, release, spec); err != nil {
		return fmt.Errorf("--update %s: %w", path, err)
	}
	return os.WriteFile(path, content, 0) // it exists, and keeps its mode
}

// Update returns the file with the postRenderers of spec in place of those that tidy made earlier. The
// user's own stay, and so do comments. If the file has several HelmReleases, release says which.
func Update(file []byte, release string, spec []byte) ([]byte, error) {
	var patches yaml.Node
	if err := yaml.Unmarshal(spec, &patches); err != nil {
		return nil, err
	}
	var documents, specs []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(file)); ; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, errors.New(redact.Message(err.Error()))
		}
		documents = append(documents, document)
	}
	releases := slices.DeleteFunc(slices.Clone(documents), func(d *yaml.Node) bool { return at(d.Content[0], "kind").Value != "HelmRelease" })
	for _, document := range releases {
		root := document.Content[0]
		name := at(root, "spec", "releaseName").Value
		if len(releases) == 1 || name == release || (name == "" && at(root, "metadata", "name").Value == release) {
			specs = append(specs, at(root, "spec"))
		}
	}
	switch {
	case len(releases) == 0:
		return nil, errors.New("the file has no HelmRelease")
	case len(specs) != 1:
		return nil, fmt.Errorf("the file has %d HelmReleases, and --release-name must be the release of exactly one", len(releases))
	case specs[0].Kind != yaml.MappingNode:
		return nil, errors.New("the HelmRelease has no spec")
	}
	replacePostRenderers(specs[0], at(patches.Content[0], key).Content)

	var updated bytes.Buffer
	encoder := yaml.NewEncoder(&updated)
	encoder.SetIndent(2)
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return updated.Bytes(), err
}

const key = "postRenderers"

// replacePostRenderers also mends a spec that has the key more than once, as appending the patches twice leaves it.
func replacePostRenderers(spec *yaml.Node, ours []*yaml.Node) {
	name, list := &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.SequenceNode}
	var rest []*yaml.Node
	for field := range slices.Chunk(spec.Content, 2) {
		if field[0].Value != key {
			rest = append(rest, field...)
			continue
		}
		if name.HeadComment == "" {
			name = field[0]
		}
		list.Content = append(list.Content, slices.DeleteFunc(resolved(field[1]).Content, madeByTidy)...)
	}
	list.Content, spec.Style = append(list.Content, ours...), 0
	spec.Content = append(rest, name, list)
}

// madeByTidy reports whether a post-renderer holds nothing but patches that name tidy.
func madeByTidy(renderer *yaml.Node) bool {
	return len(at(renderer, "kustomize").Content) == 2 && at(renderer, "kustomize", "patches").Kind == yaml.SequenceNode &&
		!slices.ContainsFunc(at(renderer, "kustomize", "patches").Content, func(patch *yaml.Node) bool {
			return !strings.Contains(at(patch, "patch").Value, "helm-tidy")
		})
}

// at returns an empty node if there is none at the path.
func at(node *yaml.Node, path ...string) *yaml.Node {
	if node = resolved(node); len(path) == 0 {
		return node
	}
	if node.Kind == yaml.MappingNode {
		for field := range slices.Chunk(node.Content, 2) {
			if field[0].Value == path[0] {
				return at(field[1], path[1:]...)
			}
		}
	}
	return &yaml.Node{}
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		copied := *node.Alias
		copied.Content = slices.Clone(copied.Content)
		return &copied
	}
	return node
}
