package release

import (
	"context"
	"errors"
	"strconv"

	helm "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const (
	dataKey        = "release"
	recordPageSize = 50 // a record may be a megabyte
)

// kubeDriver reads Helm's Secrets or ConfigMaps. Helm's own drivers will not do: they skip a corrupt
// record in silence, or panic on it, or log it whole, and they write without preconditions.
type kubeDriver struct {
	client *cluster.Client
	core   typedcorev1.CoreV1Interface
	kind   kube.Kind
	// notOlderThan, if set, is the resourceVersion from which on the server may answer a read of whole records from its cache.
	notOlderThan string
}

func newKubeDrivers(client *cluster.Client) (secrets, configMaps kubeDriver, err error) {
	core, err := typedcorev1.NewForConfig(client.Config())
	return kubeDriver{client: client, core: core, kind: kube.Secret}, kubeDriver{client: client, core: core, kind: kube.ConfigMap}, err
}

func (d kubeDriver) stamp(namespace, name string, uid types.UID, resourceVersion string, set map[string]string) stamp {
	revision, _ := strconv.Atoi(set["version"]) // a record with no revision sorts first
	return stamp{
		ref: kube.Ref{Kind: d.kind, Namespace: namespace, Name: name},
		uid: string(uid), resourceVersion: resourceVersion, release: set["name"], revision: revision, status: helm.Status(set["status"]),
	}
}

func (d kubeDriver) heads(ctx context.Context, namespace, release string) ([]*record, error) {
	objects, err := d.client.List(ctx, cluster.Listing{Scope: kube.Scope{Kind: d.kind, Namespace: namespace}, Selector: all().String(), Release: release})
	heads := make([]*record, len(objects))
	for i, o := range objects {
		heads[i] = &record{stamp: d.stamp(o.Namespace, o.Name, o.UID, o.ResourceVersion, o.Labels), labels: o.Labels}
	}
	return heads, err
}

func (d kubeDriver) record(m metav1.ObjectMeta, stored []byte) *record {
	raw, err := unpack(stored)
	r := newRecord(d.stamp(m.Namespace, m.Name, m.UID, m.ResourceVersion, m.Labels), m.Labels, raw, err)
	r.created, r.manager = m.CreationTimestamp.Time, creatorOf(m)
	return r
}

func (d kubeDriver) records(ctx context.Context, namespace string, selector labels.Selector, trim func(*record)) ([]*record, error) {
	options := metav1.ListOptions{LabelSelector: selector.String(), Limit: recordPageSize}
	if d.notOlderThan != "" {
		options.ResourceVersion, options.ResourceVersionMatch = d.notOlderThan, metav1.ResourceVersionMatchNotOlderThan
	}
	return cluster.Pages(ctx, options, func(ctx context.Context, options metav1.ListOptions) (page []*record, next string, err error) {
		add := func(m metav1.ObjectMeta, stored []byte) {
			r := d.record(m, stored)
			trim(r)
			page = append(page, r)
		}
		if d.kind == kube.ConfigMap {
			list, err := d.core.ConfigMaps(namespace).List(ctx, options)
			if err != nil {
				return nil, "", err
			}
			for _, item := range list.Items {
				add(item.ObjectMeta, []byte(item.Data[dataKey]))
			}
			return page, list.Continue, nil
		}
		list, err := d.core.Secrets(namespace).List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		for _, item := range list.Items {
			add(item.ObjectMeta, item.Data[dataKey])
		}
		return page, list.Continue, nil
	})
}

// update replaces the object as Helm does, and so needs no right that Helm does not.
func (d kubeDriver) update(ctx context.Context, r *record, raw []byte) error {
	stored, err := r.pack(raw)
	if err != nil {
		return err
	}
	m := metav1.ObjectMeta{
		Name: r.ref.Name, Namespace: r.ref.Namespace, UID: types.UID(r.uid), ResourceVersion: r.resourceVersion, Labels: r.statusLabels(),
	}
	var written metav1.Object
	if d.kind == kube.ConfigMap {
		configMap := &corev1.ConfigMap{ObjectMeta: m, Data: map[string]string{dataKey: string(stored)}}
		written, err = d.core.ConfigMaps(m.Namespace).Update(ctx, configMap, metav1.UpdateOptions{})
	} else {
		secret := &corev1.Secret{ObjectMeta: m, Type: "helm.sh/release.v1", Data: map[string][]byte{dataKey: stored}}
		written, err = d.core.Secrets(m.Namespace).Update(ctx, secret, metav1.UpdateOptions{})
	}
	switch {
	case apierrors.IsConflict(err):
		return cluster.ErrChanged
	case apierrors.IsNotFound(err):
		return cluster.ErrGone
	case err == nil:
		r.resourceVersion = written.GetResourceVersion()
	}
	return err
}

func (d kubeDriver) delete(ctx context.Context, r *record) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	remove := d.core.Secrets(r.ref.Namespace).Delete
	if d.kind == kube.ConfigMap {
		remove = d.core.ConfigMaps(r.ref.Namespace).Delete
	}
	if err := cluster.Conditional(remove(ctx, r.ref.Name, metav1.DeleteOptions{
		PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: &metav1.Preconditions{UID: new(types.UID(r.uid)), ResourceVersion: &r.resourceVersion},
	})); !errors.Is(err, cluster.ErrGone) {
		return err
	}
	return nil
}
