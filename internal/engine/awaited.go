package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// awaiting knows, for an object that is being deleted, which others have to go first.
type awaiting struct {
	Terminating []*kube.Object
	dependents  map[types.UID][]*kube.Object
	inside      map[kube.Ref][]*kube.Object // of a Namespace or a CRD; for a claim, the pods that mount it
}

func newAwaiting(world *facts.World) *awaiting {
	c := &awaiting{dependents: map[types.UID][]*kube.Object{}, inside: map[kube.Ref][]*kube.Object{}}
	for _, o := range slices.SortedFunc(world.Objects(), func(a, b *kube.Object) int { return a.Compare(b.Ref) }) {
		if o.Deleting() {
			c.Terminating = append(c.Terminating, o)
		}
		for _, owner := range o.Owners {
			c.dependents[owner.UID] = append(c.dependents[owner.UID], o)
		}
		holders := []kube.Ref{{Kind: kube.Namespace, Name: o.Namespace}, {Kind: kube.CRD, Name: world.Types[o.Kind].Resource}}
		for _, claim := range o.Mounts {
			holders = append(holders, kube.Ref{Kind: kube.Claim, Namespace: o.Namespace, Name: claim})
		}
		for _, holder := range holders {
			c.inside[holder] = append(c.inside[holder], o)
		}
	}
	return c
}

func (c *awaiting) directly(o *kube.Object) []*kube.Object {
	switch {
	case !o.Deleting():
		return nil
	case o.Foreground():
		return slices.Concat(c.dependents[o.UID], c.inside[o.Ref])
	}
	return c.inside[o.Ref]
}

// Awaited follows the waiting down to the objects that wait for no other.
func (c *awaiting) Awaited(o *kube.Object) []*kube.Object {
	var leaves []*kube.Object
	seen := sets.New(o.UID)
	for queue := slices.Clone(c.directly(o)); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen.Has(next.UID) {
			seen.Insert(next.UID)
			if queue = append(queue, c.directly(next)...); len(c.directly(next)) == 0 {
				leaves = append(leaves, next)
			}
		}
	}
	return leaves
}
