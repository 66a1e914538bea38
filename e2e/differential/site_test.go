package differential

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// patience bounds every wait. It is long because it only ever delays a failure.
const patience = 2 * time.Minute

// site is the cluster and the tools that a batch of draws shares.
type site struct {
	cluster  *lab.Cluster
	dynamic  dynamic.Interface
	metadata metadata.Interface
	helms    map[scene.Option]lab.Helm
	kubectl  string
	dir      string
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := &site{dir: t.TempDir(), helms: map[scene.Option]lab.Helm{
		scene.Helm3: scene.HelmWithPlugin(t, scene.Helm3),
		scene.Helm4: scene.HelmWithPlugin(t, scene.Helm4),
	}}
	s.cluster = scene.StartClusterWithoutCollector(t)
	var err error
	s.dynamic, err = dynamic.NewForConfig(s.cluster.Config())
	require.NoError(t, err)
	s.metadata, err = metadata.NewForConfig(s.cluster.Config())
	require.NoError(t, err)
	_, err = s.create(t.Context(), "", blueprint{ref: ref{kind: crd, name: "gadgets." + gadgetGroup}}, kubectl)
	require.NoError(t, err)
	_, err = s.create(t.Context(), "", blueprint{ref: ref{kind: namespace, name: stateNamespace}}, kubectl)
	require.NoError(t, err)
	s.kubectl, err = lab.KubernetesClient.Program(t.Context(), "kubectl")
	require.NoError(t, err)
	return s
}

// create creates an object, and returns a reference by which others can name it as their owner.
func (s *site) create(ctx context.Context, h home, b blueprint, manager fieldManager) (metav1.OwnerReference, error) {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(b.yaml(h)), object); err != nil {
		return metav1.OwnerReference{}, err
	}
	var created *unstructured.Unstructured
	err := until(ctx, func() (awaited string, err error) {
		client := s.dynamic.Resource(h.resource(b.kind)).Namespace(b.namespace)
		created, err = client.Create(ctx, object, metav1.CreateOptions{FieldManager: string(manager)})
		if apierrors.IsNotFound(err) {
			return "its kind to be served", nil
		}
		return "", err
	})
	if err != nil {
		return metav1.OwnerReference{}, fmt.Errorf("creating %s: %w", b.ref, err)
	}
	return metav1.OwnerReference{
		APIVersion: created.GetAPIVersion(), Kind: created.GetKind(), Name: created.GetName(), UID: created.GetUID(),
		BlockOwnerDeletion: new(true),
	}, nil
}

// until polls until check no longer names something to wait for.
func until(ctx context.Context, check func() (awaited string, err error)) error {
	var awaited string
	pace := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 1.5, Steps: 6}.DelayFunc()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := pace.Until(ctx, true, true, func(context.Context) (done bool, err error) {
		awaited, err = check()
		return awaited == "", err
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("gave up waiting for %s: %w", awaited, err)
	}
	return err
}
