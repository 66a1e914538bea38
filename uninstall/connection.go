package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// connection is what the releases of one call share.
type connection struct {
	Target
	client    *cluster.Client
	store     *release.Store
	pretended *pretended
	backlog   *engine.Backlog
}

// in returns the connection for the records of another namespace.
func (c *connection) in(namespace string) *connection {
	moved := *c
	moved.Namespace, moved.store = namespace, c.store.In(namespace)
	return &moved
}

// pretended is what a dry run takes to be gone, as the real run would find it after the earlier releases.
type pretended struct {
	mu           sync.Mutex
	goneReleases []kube.ReleaseID // by the namespace of their records
	goneObjects  []types.UID
}

func (p *pretended) add(release kube.ReleaseID, objects []types.UID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.goneReleases, p.goneObjects = append(p.goneReleases, release), append(p.goneObjects, objects...)
}

func (p *pretended) releases() sets.Set[kube.ReleaseID] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return sets.New(p.goneReleases...)
}

func (p *pretended) objects() sets.Set[types.UID] {
	p.mu.Lock()
	defer p.mu.Unlock()
	return sets.New(p.goneObjects...)
}

// serialized returns the target with its callbacks made safe for releases that go at the same time.
func serialized(target Target) Target {
	mu := &sync.Mutex{}
	if progress := target.Progress; progress != nil {
		target.Progress = func(p Progress) {
			mu.Lock()
			defer mu.Unlock()
			progress(p)
		}
	}
	if target.HookLog != nil {
		target.HookLog = lockedWriter{mu, target.HookLog}
	}
	return target
}

type lockedWriter struct {
	mu  *sync.Mutex
	out io.Writer
}

func (w lockedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(text)
}

func connect(ctx context.Context, target Target) (*connection, error) {
	if target.Config == nil {
		return nil, errors.New("the target has no Config")
	}
	target.Namespace = cmp.Or(target.Namespace, metav1.NamespaceDefault)
	client, err := cluster.Connect(ctx, target.Config)
	if err != nil && target.Context != "" {
		return nil, fmt.Errorf("context %q: %w", target.Context, err)
	} else if err != nil {
		return nil, err
	}
	store, err := release.Open(client, target.Namespace, target.Driver, target.CacheDir)
	return &connection{Target: serialized(target), client: client, store: store, pretended: &pretended{}, backlog: &engine.Backlog{}}, err
}

func (c *connection) progress(progress Progress) {
	if c.Progress != nil {
		c.Progress(progress)
	}
}
