package postrender_test

import (
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/helm-tidy/helm-tidy/postrender"
)

// A Renderer goes wherever Helm's SDK takes a PostRenderer.
func Example() {
	seed := &chart.Chart{
		Metadata: &chart.Metadata{APIVersion: "v2", Name: "seed", Version: "1.0.0"},
		Templates: []*chart.File{{
			Name: "templates/job.yaml",
			Data: []byte("apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: seed\nspec:\n  backoffLimit: 0\n"),
		}},
	}

	install := action.NewInstall(&action.Configuration{Log: log.Printf})
	install.ReleaseName, install.DryRun, install.ClientOnly = "shop", true, true
	install.PostRenderer = postrender.Renderer{
		ReleaseName: install.ReleaseName, JobTTL: postrender.After(time.Hour), JobTTLScope: postrender.AllJobs,
	}

	release, err := install.Run(seed, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(release.Manifest)
	// Output:
	// ---
	// # Source: seed/templates/job.yaml
	// apiVersion: batch/v1
	// kind: Job
	// metadata:
	//   labels:
	//     helm-tidy/release: "shop"
	//   name: seed
	// spec:
	//   ttlSecondsAfterFinished: 3600
	//   backoffLimit: 0
}

func ExampleRenderer_Patches() {
	manifests := strings.NewReader("apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: web}}\n")

	if err := (postrender.Renderer{ReleaseName: "shop"}).Patches(os.Stdout, manifests, postrender.Flux); err != nil {
		log.Fatal(err)
	}
	// Output:
	// postRenderers:
	//   - kustomize:
	//       patches:
	//         - target:
	//             kind: Pod
	//             name: web
	//           patch: |
	//             {apiVersion: "v1", kind: "Patch", metadata: {labels: {helm-tidy/release: "shop"}, name: "helm-tidy"}}
}
