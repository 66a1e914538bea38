package scene

import (
	"context"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/helm-tidy/helm-tidy/internal/lab"
	"github.com/helm-tidy/helm-tidy/internal/lab/node"
)

// imageArchive holds the project's image, under the name that the chart has by default.
var imageArchive = sync.OnceValues(func() (string, error) {
	root, err := checkout()
	if err != nil {
		return "", err
	}
	archive := filepath.Join(shared.dir, "helm-tidy.tar")
	return archive, lab.RunQuietly(context.Background(), exec.Command(root.Path("scripts", "image"), "save", archive, "amd64"))
})

func startNode(cluster *lab.Cluster) (*node.Node, error) {
	archive, err := imageArchive()
	if err != nil {
		return nil, err
	}
	return node.Start(context.Background(), cluster, archive)
}
