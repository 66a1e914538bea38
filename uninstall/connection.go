package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// connection is what the releases of one call share.
type connection struct {
	Target
	client *cluster.Client
	store  *release.Store

	// A dry run pretends that the releases before this one are gone, as the real run would find.
	pretendReleases sets.Set[string]
	pretendObjects  sets.Set[types.UID]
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
	return &connection{
		Target: target, client: client, store: store,
		pretendReleases: sets.New[string](), pretendObjects: sets.New[types.UID](),
	}, err
}

func (c *connection) progress(progress Progress) {
	if c.Progress != nil {
		c.Progress(progress)
	}
}
