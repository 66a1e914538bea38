package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// The login outlasts the 15 seconds in which a cluster has to answer. It only sleeps, while other tests run.
func TestALoginThatWaitsForTheUserIsNotTakenForAnUnreachableCluster(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "")))

	const apiVersion = "client.authentication.k8s.io/v1"
	credential := fmt.Sprintf(`{"apiVersion": %q, "kind": "ExecCredential", "status": {"token": %q}}`, apiVersion, s.Account.Token)
	path := s.Kubeconfig(s.Account)
	kubeconfig, err := clientcmd.LoadFromFile(path)
	require.NoError(t, err)
	for _, user := range kubeconfig.AuthInfos {
		*user = clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
			APIVersion: apiVersion, InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
			Command: "/bin/sh", Args: []string{"-c", `sleep 16; echo "$0"`, credential},
		}}
	}
	require.NoError(t, clientcmd.WriteToFile(*kubeconfig, path))

	s.WithEnv("KUBECONFIG="+path).Uninstall().Exits(0).Lists("removed", "manifest", "ConfigMap/settings")
	s.HoldsOnly()
}
