// Package postrender labels a release's workloads and hooks so that helm tidy can find them later, and gives its Jobs
// a time to live.
//
// A [Renderer] is a post-renderer for the SDKs of Helm 3 and 4, and a KRM function. Its output is deterministic and
// idempotent. Documents that need no edit pass byte for byte; in the others only the edits change meaning.
package postrender

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// Renderer edits rendered manifests. The zero value is ready to use.
type Renderer struct {
	// ReleaseName is the value of the helm-tidy/release label. If it is empty, the name on which the workloads'
	// app.kubernetes.io/instance or release labels agree is used. Failing that, each gets a helm-tidy/workload label.
	ReleaseName string
	// ReleaseNamespace, if set, is the value of the helm-tidy/release-namespace label.
	ReleaseNamespace string
	// JobTTL is for Jobs that have no ttlSecondsAfterFinished and no helm-tidy/ttl annotation. It is not given to a
	// Job that pods may wait for, to a Job with a resource policy, or to a CronJob that sets a history limit.
	JobTTL TTL
	// JobTTLScope says which Jobs get JobTTL. The zero value means TransientJobs.
	JobTTLScope Scope
	// SkipPodLabels leaves pod templates alone, so that adopting an existing release restarts nothing.
	SkipPodLabels bool
}

// Run implements Helm's PostRenderer.
func (r Renderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	var out bytes.Buffer
	out.Grow(rendered.Len() + rendered.Len()/8)
	if err := r.Render(&out, bytes.NewReader(rendered.Bytes())); err != nil {
		return nil, err
	}
	return &out, nil
}

// noManifests stands in for blank output, which Helm 4 refuses even from a chart that renders nothing.
const noManifests = "# no manifests\n"

// Render copies a stream of manifests, or a KRM ResourceList, with the edits made. On bad input it writes nothing:
// Helm would take the missing objects as ones to delete.
func (r Renderer) Render(out io.Writer, in io.Reader) error {
	docs, err := plan(r, in, func(tree *manifest.Tree, objects []editedObject) (manifest.Change, error) {
		var edits []manifest.Edit
		for _, o := range objects {
			edits = append(edits, o.edits...)
		}
		return tree.Apply(edits)
	})
	if err != nil {
		return err
	}

	// A bufio.Writer keeps its first error for Flush.
	buffered := bufio.NewWriterSize(out, 64<<10)
	if !slices.ContainsFunc(docs, func(d planned[manifest.Change]) bool { return len(bytes.TrimSpace(d.Text)) > 0 }) {
		_, _ = buffered.WriteString(noManifests)
		docs = nil
	}
	for _, doc := range docs {
		_ = doc.Write(buffered, doc.result)
	}
	if err := buffered.Flush(); err != nil {
		return fmt.Errorf("writing the manifests: %w", err)
	}
	return nil
}
