package cluster

import (
	"context"
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// ListMarked lists, of every kind in the namespace, the objects whose label helm-tidy/left-by meets the selector. The empty
// namespace is the whole cluster. Claims and volumes are read in full. It also returns the listings that failed.
func (c *Client) ListMarked(ctx context.Context, namespace, selector string) (marked []*kube.Object, failures map[kube.Scope]error) {
	var listings []Listing
	for kind, served := range c.Types() {
		if !served.ByName && (served.Namespaced || namespace == "") {
			listings = append(listings, Listing{Scope: kube.Scope{Kind: kind, Namespace: namespace}, Selector: selector, Depth: Depth(kube.IsStorage(kind))})
		}
	}
	failures = map[kube.Scope]error{}
	for i, found := range c.ListEach(ctx, listings) {
		if marked = append(marked, found.Objects...); found.Err != nil {
			failures[listings[i].Scope] = found.Err
		}
	}
	return marked, failures
}

// FindMarked returns the objects, anywhere in the cluster, that have a release's mark. It does not add them to the view.
// Like Look, it returns an error only if the API server could not be reached.
func (v *View) FindMarked(ctx context.Context, release kube.ReleaseID) ([]*kube.Object, error) {
	marked, failures := v.client.ListMarked(ctx, "", track.LeftBy+"="+release.Name)
	v.marksUnread, v.marksFailed = nil, map[kube.Scope]error{}
	for scope, err := range failures {
		switch {
		case v.noteOutage(scope.Kind, err), ctx.Err() != nil:
		case Forbidden(err) || kube.Custom(scope.Kind):
			v.marksUnread = err
		default:
			v.marksFailed[scope] = err
		}
	}
	maps.Copy(v.Lookups, v.marksFailed)
	return slices.DeleteFunc(marked, func(o *kube.Object) bool { return o.Left == nil || !release.LivesIn(o.Left.Release.Namespace) }), v.takeOutage()
}
