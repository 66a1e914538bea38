package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

func TestTheChartsRolesReadWhatShowsThatAnObjectIsUnused(t *testing.T) {
	s := scene.New(t)
	may := func(account, verb, resource, namespace string) bool {
		parsed := schema.ParseGroupResource(resource)
		review, err := s.Cluster.Client.AuthorizationV1().SubjectAccessReviews().Create(t.Context(), &authorizationv1.SubjectAccessReview{
			Spec: authorizationv1.SubjectAccessReviewSpec{
				User:               "system:serviceaccount:" + s.Namespace + ":" + account,
				ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: parsed.Group, Resource: parsed.Resource, Namespace: namespace},
			},
		}, metav1.CreateOptions{})
		require.NoError(t, err)
		return review.Status.Allowed
	}
	namespaced := []string{
		"pods", "replicationcontrollers", "persistentvolumeclaims", "serviceaccounts", "deployments.apps", "replicasets.apps", "statefulsets.apps",
		"daemonsets.apps", "jobs.batch", "cronjobs.batch", "rolebindings.rbac.authorization.k8s.io", "ingresses.networking.k8s.io",
	}
	for _, tc := range []struct {
		scope, namespace string
		resources        []string
	}{
		{"namespace", s.Namespace, namespaced},
		{"cluster", metav1.NamespaceAll, append([]string{"clusterrolebindings.rbac.authorization.k8s.io"}, namespaced...)},
	} {
		installSweeper(t, s, "--set=watcher.enabled=true,watcher.replicas=0,scope="+tc.scope)
		for _, account := range []string{"sweeper", "sweeper-watcher"} {
			s.Until("the role to apply", func() bool { return may(account, "list", "pods", tc.namespace) })
			for _, resource := range tc.resources {
				assert.True(t, may(account, "get", resource, tc.namespace) && may(account, "list", resource, tc.namespace), "%s: %s on %s", tc.scope, account, resource)
			}
			assert.False(t, may(account, "delete", "ingresses.networking.k8s.io", tc.namespace), account)
		}
	}
	s.Helm("uninstall", "sweeper").Exits(0)
}

func TestTheWatcherMayPatchExactlyWhatItMayDelete(t *testing.T) {
	s := scene.New(t, scene.NoCluster)
	granted := func(values, verb string) (resources []string) {
		rendered := s.Helm("template", s.Checkout.Path("deploy", "sweeper"), "--kube-version="+string(lab.Kubernetes134),
			"--show-only=templates/watcher-rbac.yaml", "--set=watcher.enabled=true,"+values).Exits(0).Stdout
		for document := range strings.SplitSeq(rendered, "---\n") {
			var role rbacv1.Role
			require.NoError(t, yaml.Unmarshal([]byte(document), &role))
			for _, rule := range role.Rules {
				if slices.Contains(rule.Verbs, verb) {
					resources = append(resources, rule.Resources...)
				}
			}
		}
		return resources
	}
	for values, farthest := range map[string]string{
		"scope=namespace":                             "persistentvolumeclaims",
		"rbac.beyondAdmin=true":                       "controllerrevisions",
		"scope=cluster":                               "endpointslices",
		"scope=cluster,watcher.trustedNamespaces={a}": "clusterroles",
	} {
		patched := granted(values, "patch")
		assert.Contains(t, patched, farthest, values)
		assert.Equal(t, granted(values, "delete"), patched, values)
		assert.Empty(t, granted(values+",dryRun=true", "patch"), values)
	}
}
