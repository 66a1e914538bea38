// Package chartregistry serves one chart as an OCI registry does, with as much of the protocol as a pull needs.
package chartregistry

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

const manifestType = "application/vnd.oci.image.manifest.v1+json"

// Registry is an http.Handler. Add every version before it is served.
type Registry struct {
	*http.ServeMux
	chart    string
	versions []string
}

// New returns a registry that has no version of the chart yet.
func New(chart string) *Registry {
	r := &Registry{ServeMux: http.NewServeMux(), chart: chart}
	r.HandleFunc("/v2/"+chart+"/tags/list", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": r.versions}) // the client may have gone
	})
	return r
}

// Add publishes a packaged chart under its version.
func (r *Registry) Add(version string, archive []byte) {
	config := fmt.Appendf(nil, `{"apiVersion": "v2", "name": %q, "version": %q}`, r.chart, version)
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType,
		r.addBlob("application/vnd.cncf.helm.config.v1+json", config), r.addBlob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
	r.serve("manifests/"+version, manifestType, manifest)
	r.serve("manifests/"+digest(manifest), manifestType, manifest)
	r.versions = append(r.versions, version)
}

// addBlob returns the blob's descriptor.
func (r *Registry) addBlob(mediaType string, content []byte) string {
	r.serve("blobs/"+digest(content), mediaType, content)
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest(content), len(content))
}

func (r *Registry) serve(path, mediaType string, content []byte) {
	r.HandleFunc("/v2/"+r.chart+"/"+path, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Docker-Content-Digest", digest(content))
		http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(content))
	})
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
