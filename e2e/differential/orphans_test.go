package differential

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// This file is about pods that someone has orphaned on purpose, and whose release then lost its records. They have the
// post-renderer's labels and no owner, just as leftovers do.

func (d *draw) drawOrphans(r dice) {
	if d.history.has(loseRecords) && d.postRendered && r.chance(70) {
		d.orphaned = d.add(&chartObject{ref: d.home.ref(deployment, "shop-worker"), role: inManifest})
	}
}

// orphanPods does the collector's part of `kubectl delete --cascade=orphan` too, since that is off while a twin is built.
func (w *twin) orphanPods(ctx context.Context) error {
	if w.orphaned == nil {
		return nil
	}
	now, err := w.snapshotOf(ctx, deployment, replicaSet)
	owner := now.find(w.orphaned.ref)
	if err != nil || owner == nil { // the install may have failed first
		return err
	}
	if err := w.clientFor(owner.ref).Delete(ctx, owner.name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	for _, o := range now.dependentsOf(owner) {
		patch := []byte(`{"metadata":{"ownerReferences":null}}`)
		if _, err := w.clientFor(o.ref).Patch(ctx, o.name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "kube-controller-manager"}); err != nil {
			return err
		}
	}
	return nil
}

func (e *evidence) isDeliberateOrphan(o *object) bool {
	return o.kind == replicaSet && e.orphaned != nil && e.origin(o).source == e.orphaned && len(o.owners) == 0
}
