package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/lab"
	"github.com/helm-tidy/helm-tidy/internal/lab/node"
)

// Main runs a package's tests, and then removes what they shared. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "tidy-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	shared.dir = dir
	code := m.Run()
	if err := shared.remove(); err != nil {
		fmt.Fprintln(os.Stderr, "cleaning up:", err)
		code = 1
	}
	os.Exit(code)
}

// fixtures are made on first use, and last until the last test ends.
type fixtures struct {
	dir      string
	helms    memo[lab.HelmVersion, lab.Helm]
	clusters memo[lab.ClusterOptions, *cluster]

	mu      sync.Mutex
	running []*cluster
}

var shared fixtures

func (f *fixtures) remove() error {
	var errs []error
	for _, c := range f.running {
		errs = append(errs, c.stop())
	}
	return errors.Join(append(errs, os.RemoveAll(f.dir))...)
}

// The variables for a matrix run are read while tests run, which is when go test notes them for its cache.

func chooseHelm(has func(Option) bool) (lab.HelmVersion, error) {
	major := cmp.Or(os.Getenv("TIDY_HELM"), "3")
	switch {
	case major != "3" && major != "4":
		return "", fmt.Errorf("TIDY_HELM is %q, but must be 3 or 4; TIDY_HELM3 and TIDY_HELM4 take full versions", major)
	case has(NewestHelm3):
		return lab.Helm3, nil
	case has(Helm4) || major == "4" && !has(Helm3):
		return cmp.Or(lab.HelmVersion(os.Getenv("TIDY_HELM4")), lab.Helm4), nil
	default:
		return cmp.Or(lab.HelmVersion(os.Getenv("TIDY_HELM3")), lab.Helm3), nil
	}
}

func chooseCluster(old, collectorOff bool) lab.ClusterOptions {
	if old {
		// Throttled, because its controllers fight over EndpointSlices as fast as they are let.
		return lab.ClusterOptions{Kubernetes: lab.Kubernetes118, CollectorOff: collectorOff}
	}
	version := cmp.Or(lab.KubernetesVersion(os.Getenv("TIDY_KUBERNETES")), lab.Kubernetes134)
	return lab.ClusterOptions{Kubernetes: version, CollectorOff: collectorOff, Unthrottled: true}
}

// checkout also lists every source folder. go test reuses a result until a file or folder that the test itself opened
// changes, and knows nothing of what the compiler and Helm read on the test's behalf.
var checkout = sync.OnceValues(func() (lab.Checkout, error) {
	root, err := lab.FindCheckout()
	if err != nil {
		return "", err
	}
	skipped := []string{root.Path(".git"), root.Path("bin"), root.Path("dist")}
	return root, filepath.WalkDir(root.Path(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains(skipped, path) {
			return fs.SkipDir
		}
		return err
	})
})

var stagedPlugin = sync.OnceValues(func() (string, error) {
	if shared.dir == "" {
		return "", errors.New("the package's TestMain must call scene.Main")
	}
	root, err := checkout()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(shared.dir, "tidy")
	return dir, root.StagePlugin(context.Background(), dir)
})

func (f *fixtures) helmWithPlugin(version lab.HelmVersion) (lab.Helm, error) {
	return f.helms.get(version, func() (lab.Helm, error) {
		plugin, err := stagedPlugin()
		if err != nil {
			return lab.Helm{}, err
		}
		helm, err := lab.NewHelm(context.Background(), version, filepath.Join(f.dir, "helm-"+string(version)))
		if err != nil {
			return lab.Helm{}, err
		}
		return helm, lab.RunQuietly(context.Background(), helm.Command("plugin", "install", plugin))
	})
}

type cluster struct {
	*lab.Cluster
	kubelet *lab.Kubelet
	node    *node.Node
	// users is held for writing by a test that runs alone, and for reading by the others.
	users sync.RWMutex
}

func startCluster(options lab.ClusterOptions) (*cluster, error) {
	started, err := lab.StartCluster(context.Background(), options)
	if err != nil {
		return nil, err
	}
	c := &cluster{Cluster: started}
	if options.RealNode {
		c.node, err = startNode(started)
	} else {
		c.kubelet, err = started.StartKubelet(context.Background())
	}
	if err != nil {
		return nil, errors.Join(err, started.Stop())
	}
	return c, nil
}

func (c *cluster) stop() error {
	if c.node != nil {
		return errors.Join(c.node.Stop(), c.Stop())
	}
	c.kubelet.Stop()
	return c.Stop()
}

func joinCluster(t *testing.T, options lab.ClusterOptions, own, alone bool) *cluster {
	t.Helper()
	if own {
		c, err := startCluster(options)
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, c.stop()) })
		return c
	}
	c, err := shared.clusters.get(options, func() (*cluster, error) {
		c, err := startCluster(options)
		if err == nil {
			shared.mu.Lock()
			defer shared.mu.Unlock()
			shared.running = append(shared.running, c)
		}
		return c, err
	})
	require.NoError(t, err)
	use := c.users.RLocker()
	if alone {
		use = &c.users
	}
	use.Lock()
	t.Cleanup(use.Unlock)
	return c
}

// memo computes each key's value once, and different keys' at the same time.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[K]func() (V, error){}
	}
	if m.values[key] == nil {
		m.values[key] = sync.OnceValues(compute)
	}
	value := m.values[key]
	m.mu.Unlock()
	return value()
}
