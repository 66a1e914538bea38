package postrender

import (
	"io"
	"slices"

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
	// expiringJobs are the Jobs to which the result gives the default TTL.
	expiringJobs []string
	podInputs    []podInputs
	readableJobs readableJobs
}

// streamFacts are what an object's edits depend on, but only the whole stream tells.
type streamFacts struct {
	// release is the name on which the workloads' labels agree, or "".
	release string
	awaited jobNames
}

// contradict says whether the document was planned on an assumption that has turned out wrong.
func contradict[T any](facts streamFacts, doc planned[T]) bool {
	return doc.guessed && doc.claim.release() != facts.release ||
		slices.ContainsFunc(doc.expiringJobs, func(name string) bool { return facts.awaited[name] })
}

// plan works out the edits of every document, and has finish turn them into something that can outlive the tree.
//
// The streamFacts are known only at the end of the stream, and to keep the trees until then would take a hundred times
// its size. So each document is planned with the release name that it claims itself, and as if no pod waited for its
// Jobs. The few for which that turns out wrong are planned again.
func plan[T any](r Renderer, in io.Reader, finish func(*manifest.Tree, []editedObject) (T, error)) ([]planned[T], error) {
	if err := r.validate(); err != nil {
		return nil, err
	}
	planWith := func(facts func(own claim) streamFacts) func(*manifest.Tree) (planned[T], error) {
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
				doc.readableJobs = doc.readableJobs.and(jobsReadableBy(o))
				if inputs := podInputsOf(o); len(inputs.texts) > 0 {
					doc.podInputs = append(doc.podInputs, inputs)
				}
			}
			for i, o := range objects {
				if objects[i].edits, err = configured.edits(o.Object, facts(doc.claim)); err != nil {
					return doc, err
				}
				if getsDefaultTTL(objects[i]) {
					doc.expiringJobs = append(doc.expiringJobs, o.Name)
				}
			}
			doc.result, err = finish(tree, objects)
			return doc, err
		}
	}

	assumed := func(own claim) streamFacts { return streamFacts{release: own.release()} }
	docs, err := manifest.Visit(manifest.SelfContained(manifest.Documents(in)), planWith(assumed))
	if err != nil {
		return nil, err
	}
	var agreed claim
	for _, doc := range docs {
		agreed = agreed.and(doc.claim)
	}
	facts := streamFacts{release: agreed.release(), awaited: awaitedJobs(docs)}
	misjudged := func(yield func(manifest.Document, error) bool) {
		for _, doc := range docs {
			if contradict(facts, doc) && !yield(doc.Document, nil) {
				return
			}
		}
	}
	again, err := manifest.Visit(misjudged, planWith(func(claim) streamFacts { return facts }))
	for _, doc := range again {
		docs[doc.Number-1] = doc
	}
	return docs, err
}
