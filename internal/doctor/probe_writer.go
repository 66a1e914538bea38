package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const probePrefix = "helm-tidy-probe-"

// probeWriter is all that doctor can write with. It handles only the ConfigMaps of a probe.
type probeWriter struct{ client *cluster.Client }

func (w probeWriter) configMaps(ref kube.Ref) (typedcorev1.ConfigMapInterface, error) {
	if !strings.HasPrefix(ref.Name, probePrefix) {
		return nil, fmt.Errorf("%s is not a probe's", ref)
	}
	core, err := typedcorev1.NewForConfig(w.client.Config())
	if err != nil {
		return nil, err
	}
	return core.ConfigMaps(ref.Namespace), nil
}

// abandon creates the two, and deletes the owner.
func (w probeWriter) abandon(ctx context.Context, owner, dependent kube.Ref) error {
	configMaps, err := w.configMaps(owner)
	if err != nil {
		return err
	}
	create := func(name string, owners ...metav1.OwnerReference) (*corev1.ConfigMap, error) {
		return configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, OwnerReferences: owners}}, metav1.CreateOptions{})
	}
	created, err := create(owner.Name)
	if err != nil {
		return err
	}
	if _, err := create(dependent.Name, metav1.OwnerReference{APIVersion: "v1", Kind: owner.Kind.Kind, Name: owner.Name, UID: created.UID}); err != nil {
		return err
	}
	return w.remove(ctx, owner)
}

func (w probeWriter) remove(ctx context.Context, ref kube.Ref) error {
	configMaps, err := w.configMaps(ref)
	if err != nil {
		return err
	}
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return errors.Is(err, cluster.ErrChanged) }, func() error {
		o, err := w.client.Get(ctx, ref, cluster.Metadata)
		if o == nil {
			return err
		}
		if err := cluster.Conditional(configMaps.Delete(ctx, o.Name, metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: &metav1.Preconditions{UID: &o.UID, ResourceVersion: &o.ResourceVersion},
		})); !errors.Is(err, cluster.ErrGone) {
			return err
		}
		return nil
	})
}
