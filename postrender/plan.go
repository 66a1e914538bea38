package postrender

import (
	"io"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

type editedObject struct {
	manifest.Object

	edits []manifest.Edit
}

// planned is a document with what its edits came to.
type planned[T any] struct {
	manifest.Document

	result T
	// claim is what its own workloads say that the release is called.
	claim claim
	// guessed says that the result holds only if the whole stream comes to the same name.
	guessed bool
}

// plan works out the edits of every document, and has finish turn them into something that can outlive the tree.
//
// An inferred release name is known only at the end of the stream, and to keep the trees until then would take a
// hundred times its size. So each document is planned with the name that it claims itself, and the few for which that
// turns out wrong are planned again.
func plan[T any](r Renderer, in io.Reader, finish func(*manifest.Tree, []editedObject) (T, error)) ([]planned[T], error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	planWith := func(inferred func(own claim) string) func(*manifest.Tree) (planned[T], error) {
		return func(tree *manifest.Tree) (planned[T], error) {
			doc := planned[T]{Document: tree.Document}
			configured, err := r.withFunctionConfig(tree.Root())
			if err != nil {
				return doc, err
			}
			var objects []editedObject
			for _, o := range tree.Objects() {
				objects = append(objects, editedObject{Object: o})
				doc.claim = doc.claim.and(claimOf(o))
				doc.guessed = doc.guessed || configured.ReleaseName == "" && (isWorkload(o) || isHook(o))
			}
			for i, o := range objects {
				if objects[i].edits, err = configured.edits(o.Object, inferred(doc.claim)); err != nil {
					return doc, err
				}
			}
			doc.result, err = finish(tree, objects)
			return doc, err
		}
	}

	docs, err := manifest.Visit(manifest.Documents(in), planWith(claim.release))
	if err != nil {
		return nil, err
	}
	var agreed claim
	for _, doc := range docs {
		agreed = agreed.and(doc.claim)
	}
	misjudged := func(yield func(manifest.Document, error) bool) {
		for _, doc := range docs {
			if doc.guessed && doc.claim.release() != agreed.release() && !yield(doc.Document, nil) {
				return
			}
		}
	}
	again, err := manifest.Visit(misjudged, planWith(func(claim) string { return agreed.release() }))
	for _, doc := range again {
		docs[doc.Number-1] = doc
	}
	return docs, err
}
