package cluster

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// AwaitChange watches one object, and returns nil when it has been deleted or its spec has changed. A BundleDeployment
// names a release in its status too, so any change to one counts.
func (c *Client) AwaitChange(ctx context.Context, o *kube.Object) error {
	r, err := c.resource(o.Kind)
	if err != nil {
		return err
	}
	// Without this check, the watch would try again in silence for ever.
	if allowed, err := c.May(ctx, "watch", o.Scope()); err != nil {
		return err
	} else if !allowed {
		return fmt.Errorf("the user may not watch %s", o.Qualified())
	}
	client := c.metadata.Resource(r.version()).Namespace(o.Namespace)
	source := oneByName(o.Name, client.List, client.Watch)
	_, err = watchtools.UntilWithSync(ctx, source, &metav1.PartialObjectMetadata{}, vanished, func(event watch.Event) (bool, error) {
		live, ok := event.Object.(*metav1.PartialObjectMetadata)
		if !ok {
			return false, nil
		}
		changed := live.Generation != o.Generation || (o.Kind == kube.FleetBundleDeployment && live.ResourceVersion != o.ResourceVersion)
		return changed || event.Type == watch.Deleted || live.UID != o.UID || live.DeletionTimestamp != nil, nil
	})
	return err
}
