// Package scene is the harness of the end-to-end tests: a namespace on a real control plane, and a real Helm with the
// plugin installed.
//
//	func TestNothingIsLeft(t *testing.T) {
//		s := scene.New(t, scene.CollectorOff)
//		s.Install("shop")
//		s.Settle(3)
//		s.Uninstall("--delete-data").Exits(0).Lists("removed", "descendant", "Pod/shop-db-0")
//		s.HoldsOnly()
//	}
//
// Objects are named as "Kind/name". Every method fails the test if it cannot do its job.
package scene

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/helm-tidy/helm-tidy/internal/lab"
	"github.com/helm-tidy/helm-tidy/internal/lab/node"
)

// Release is the name that Install and Uninstall use.
const Release = "shop"

// patience bounds every wait. It is long because it only ever delays a failure.
const patience = 2 * time.Minute

// Option changes a scene from the default: Helm 3, and a shared, current Kubernetes whose collector works.
type Option int

const (
	// CollectorOff picks a cluster without a garbage collector.
	CollectorOff Option = iota
	// OldKubernetes picks Kubernetes 1.18.2.
	OldKubernetes
	// Helm3 and Helm4 pick that major version, whatever TIDY_HELM says.
	Helm3
	Helm4
	// NewestHelm3 picks that version, whatever TIDY_HELM3 says, for what older ones cannot do.
	NewestHelm3
	// Alone keeps other tests off the shared cluster, for a test that disturbs all of it and then puts it right.
	Alone
	// OwnCluster starts an empty cluster for this test, which takes some seconds. It suits tests of -A.
	OwnCluster
	// NoCluster is for commands that need none. Methods that touch objects cannot be used.
	NoCluster
	// NoPlugin gives Helm an empty home, for the test to install the plugin into.
	NoPlugin
	// RealNode picks a cluster whose pods really run, on a node in an emulated guest. Only e2e/node may use it.
	RealNode
)

// Scene is one test's namespace, and the commands that a user would run in it.
type Scene struct {
	// Namespace is new, and is the default of every command and object.
	Namespace string
	// Group is an API group for this test's CRDs alone. Charts spell it {{ .Release.Namespace }}.example.com.
	Group string
	// Cluster gives the administrator's Config and a typed Client.
	Cluster *lab.Cluster
	// A scene has the stand-in Kubelet or, with RealNode, a Node.
	Kubelet *lab.Kubelet
	Node    *node.Node
	// Account is the administrator that commands run as, and no other test does.
	Account  lab.Account
	Checkout lab.Checkout
	// HelmBinary is the Helm that commands run.
	HelmBinary lab.Helm

	t     *testing.T
	api   *api
	env   []string
	stdin string
	// manager is the field manager of what Create makes. By default it is the test program's name.
	manager string
}

var namespaces atomic.Int32

// New sets the scene. Call it once in a test: it marks the test as parallel, unless that is to run Alone.
func New(t *testing.T, options ...Option) *Scene {
	t.Helper()
	has := func(option Option) bool { return slices.Contains(options, option) }
	if !has(Alone) {
		t.Parallel()
	}
	s := &Scene{t: t, Namespace: fmt.Sprintf("test%d", namespaces.Add(1))}
	s.Group = s.Namespace + groupSuffix

	var err error
	s.Checkout, err = checkout()
	require.NoError(t, err)
	version, err := chooseHelm(has)
	require.NoError(t, err)
	if has(NoPlugin) {
		s.HelmBinary, err = lab.NewHelm(t.Context(), version, t.TempDir())
	} else {
		s.HelmBinary, err = shared.helmWithPlugin(version)
	}
	require.NoError(t, err)
	// A discovery cache of its own, or the scene would not see the types that were added since another filled it.
	s.env = []string{"HELM_NAMESPACE=" + s.Namespace, "KUBECACHEDIR=" + t.TempDir(), "NO_COLOR=", "TERM=xterm"}
	if has(NoCluster) {
		return s
	}

	wanted := chooseCluster(has(OldKubernetes), has(CollectorOff))
	wanted.RealNode = has(RealNode)
	cluster := joinCluster(t, wanted, has(OwnCluster), has(Alone))
	s.Cluster, s.Kubelet, s.Node = cluster.Cluster, cluster.kubelet, cluster.node
	s.api, err = newAPI(s.Cluster, s.Group)
	require.NoError(t, err)
	s.Account, err = s.Cluster.NewAdmin()
	require.NoError(t, err)
	s.createNamespace()
	return s.As(s.Account)
}

// OnEachHelm runs test as two subtests, on Helm 3 and on Helm 4.
func OnEachHelm(t *testing.T, test func(*testing.T, *Scene), options ...Option) {
	t.Helper()
	if !slices.Contains(options, Alone) {
		t.Parallel()
	}
	t.Run("helm3", func(t *testing.T) { test(t, New(t, append(slices.Clip(options), Helm3)...)) })
	t.Run("helm4", func(t *testing.T) { test(t, New(t, append(slices.Clip(options), Helm4)...)) })
}

// Neighbour returns the scene in another new namespace.
func (s *Scene) Neighbour() *Scene {
	s.t.Helper()
	neighbour := s.In(fmt.Sprintf("%s-%d", s.Namespace, namespaces.Add(1)))
	neighbour.createNamespace()
	return neighbour
}

// In returns the scene in a namespace that it does not create.
func (s *Scene) In(namespace string) *Scene {
	moved := s.WithEnv("HELM_NAMESPACE=" + namespace)
	moved.Namespace = namespace
	return moved
}

// WithEnv returns the scene with more NAME=value variables for its commands.
func (s *Scene) WithEnv(variables ...string) *Scene {
	changed := *s
	changed.env = slices.Concat(s.env, variables)
	return &changed
}

// WithStdin returns the scene with that input for its commands.
func (s *Scene) WithStdin(input string) *Scene {
	changed := *s
	changed.stdin = input
	return &changed
}

// By returns the scene with the objects that it creates written by that field manager, as if that program had made them.
func (s *Scene) By(manager string) *Scene {
	changed := *s
	changed.manager = manager
	return &changed
}

// As returns the scene with its commands run as another account: a ServiceAccount, or an edited copy of Account.
func (s *Scene) As(account lab.Account) *Scene {
	s.t.Helper()
	changed := s.WithEnv("KUBECONFIG=" + s.Kubeconfig(account))
	changed.Account = account
	return changed
}

// Kubeconfig writes a kubeconfig for the account and returns its path.
func (s *Scene) Kubeconfig(account lab.Account) string {
	s.t.Helper()
	path := filepath.Join(s.t.TempDir(), "kubeconfig")
	require.NoError(s.t, account.WriteKubeconfig(path))
	return path
}

// Until waits for a condition. Unlike require.Eventually it polls on the test's goroutine, so ready may fail the test.
func (s *Scene) Until(what string, ready func() bool) {
	s.t.Helper()
	err := wait.PollUntilContextTimeout(s.t.Context(), 100*time.Millisecond, patience, true,
		func(context.Context) (bool, error) { return ready(), nil })
	require.NoError(s.t, err, "gave up waiting for %s", what)
}

func (s *Scene) createNamespace() {
	s.t.Helper()
	labels := map[string]string{corev1.LabelMetadataName: s.Namespace} // the server adds it only from 1.21 on
	_, err := s.Cluster.Client.CoreV1().Namespaces().Create(s.t.Context(),
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace, Labels: labels}}, metav1.CreateOptions{})
	require.NoError(s.t, err)
	s.Until("the default ServiceAccount, without which no pod is admitted", func() bool {
		account := s.Find("ServiceAccount/default")
		// Before 1.24, admission also waits for the account's token.
		return account != nil && (s.Cluster.Kubernetes() != lab.Kubernetes118 || account.Object["secrets"] != nil)
	})
}
