package doctor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

func TestCommandsNameTheClusterThatWasChosen(t *testing.T) {
	for name, c := range map[string]struct {
		target        uninstall.Target
		kubectl, helm string
	}{
		"current context": {uninstall.Target{Context: "prod"}, "", ""},
		"other context":   {uninstall.Target{Context: "my prod", PinContext: true}, " --context 'my prod'", " --kube-context 'my prod'"},
		"server":          {uninstall.Target{Server: "https://127.0.0.1:6443"}, " --server https://127.0.0.1:6443", " --kube-apiserver https://127.0.0.1:6443"},
		"kubeconfig":      {uninstall.Target{Kubeconfig: "staging"}, " --kubeconfig staging", " --kubeconfig staging"},
	} {
		t.Run(name, func(t *testing.T) {
			e := &examination{Target: c.target}
			assert.Equal(t, "kubectl get pods -n demo"+c.kubectl, e.kubectlLine("get pods", "demo", ""))
			assert.Equal(t, "helm tidy sweep -n demo"+c.helm, e.tidy("sweep", "demo"))
		})
	}
}
