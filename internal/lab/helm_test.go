package lab

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNothingLeadsHelmToTheUsersClustersOrFolders(t *testing.T) {
	for _, name := range []string{"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "HELM_PLUGINS", "HELM_KUBEAPISERVER", "HELM_DATA_HOME"} {
		t.Setenv(name, "the-users-own")
	}
	env := Helm{Path: "/tools/helm", home: "/scratch"}.Environ()
	assert.NotContains(t, strings.Join(env, "\n"), "the-users-own")
	assert.Subset(t, env, []string{
		"KUBECONFIG=/scratch/no-kubeconfig", "KUBECACHEDIR=/scratch/discovery",
		"HELM_DATA_HOME=/scratch/data", "HELM_CACHE_HOME=/scratch/cache", "HELM_CONFIG_HOME=/scratch/config",
	})
}
