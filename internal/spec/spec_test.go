package spec

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

func read(t *testing.T, kind kube.Kind, document string) *kube.Spec {
	t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(document), &object.Object))
	return Read(kind, object)
}

func deploymentWith(pod string) string { return "{spec: {template: {spec: {" + pod + "}}}}" }

func TestWhichFieldsPointAtAnObject(t *testing.T) {
	pointer := func(kind kube.Kind, useOnly bool) []kube.Pointer {
		return []kube.Pointer{{Ref: kube.Ref{Kind: kind, Name: "x"}, UseOnly: useOnly}}
	}
	for pod, want := range map[string][]kube.Pointer{
		"volumes: [{secret: {secretName: x}}]":                            pointer(kube.Secret, false),
		"volumes: [{projected: {sources: [{secret: {name: x}}]}}]":        pointer(kube.Secret, false),
		"volumes: [{configMap: {name: x}}]":                               pointer(kube.ConfigMap, false),
		"volumes: [{persistentVolumeClaim: {claimName: x}}]":              pointer(kube.Claim, false),
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]":   pointer(kube.Secret, false),
		"initContainers: [{envFrom: [{configMapRef: {name: x}}]}]":        pointer(kube.ConfigMap, false),
		"imagePullSecrets: [{name: x}]":                                   pointer(kube.Secret, true),
		"volumes: [{csi: {nodePublishSecretRef: {name: x}}}]":             pointer(kube.Secret, true),
		"containers: [{name: x, env: [{name: x, value: x}]}]":             nil,
		"volumes: [{secret: {secretName: 'Not a name'}}, {secret: 7}, 8]": nil,
	} {
		assert.Equal(t, want, read(t, kube.Deployment, deploymentWith(pod)).Pointers, pod)
	}
}

func TestAnArgumentIsSplitIntoWholeWords(t *testing.T) {
	bare := func(name string) kube.Word { return kube.NewWord("", name) }
	for argument, want := range map[string][]kube.Word{
		"--secret-name=tls":             {bare("tls")},
		"--service=kube-system/kubelet": {kube.NewWord("kube-system", "kubelet")},
		"--lock=$(POD_NAMESPACE)/lock":  {bare("lock")},
		"--secrets=a,b":                 {bare("a"), bare("b")},
		"run  web-tls; exit":            {bare("run"), bare("web-tls"), bare("exit")},
		"job/migrate":                   {kube.NewWord("job", "migrate"), bare("migrate")},
		"jobs.batch/migrate":            {bare("migrate")},
		"--config=/etc/tls":             nil,
		"--url=https://tls":             nil,
		"--tls":                         nil,
	} {
		assert.Equal(t, want, read(t, kube.Deployment, deploymentWith("containers: [{args: ['"+argument+"']}]")).Words, argument)
	}
}

func TestASpecHoldsNoPassword(t *testing.T) {
	for kind, document := range map[kube.Kind]string{
		kube.Secret:     "{stringData: {secretName: correct-horse}}",
		kube.Deployment: deploymentWith("containers: [{args: [--password=correct-horse], env: [{name: PASSWORD, value: correct-horse}]}]"),
	} {
		stored, err := json.Marshal(read(t, kind, document))
		require.NoError(t, err)
		assert.NotContains(t, string(stored), "correct-horse", kind)
	}
}

func TestWhoAWorkloadsPodsRunAs(t *testing.T) {
	assert.Equal(t, "default", read(t, kube.Deployment, deploymentWith("containers: []")).Account)
	assert.Equal(t, "bot", read(t, kube.Pod, "{spec: {serviceAccountName: bot, containers: []}}").Account)
	assert.Equal(t, "bot", read(t, kube.CronJob, "{spec: {jobTemplate: "+deploymentWith("serviceAccount: bot, containers: []")+"}}").Account)
	assert.Empty(t, read(t, kube.Service, "{spec: {ports: []}}").Account)
}

func TestWhichReleaseAHelmReleaseAsksFor(t *testing.T) {
	asked := func(spec string) kube.ReleaseID {
		return read(t, kube.FluxHelmRelease, "{metadata: {name: shop, namespace: flux}, spec: {"+spec+"}}").AsksFor[0]
	}
	assert.Equal(t, kube.ReleaseID{Name: "shop", Namespace: "flux"}, asked(""))
	assert.Equal(t, kube.ReleaseID{Name: "demo-shop", Namespace: "demo"}, asked("targetNamespace: demo"))
	assert.Equal(t, kube.ReleaseID{Name: "store", Namespace: "demo"}, asked("targetNamespace: demo, releaseName: store"))
	assert.Empty(t, read(t, kube.FluxHelmRelease, "{metadata: {name: shop}, spec: {kubeConfig: {secretRef: {name: edge}}}}").AsksFor)
}

func TestWhichReleasesABundleDeploymentAsksFor(t *testing.T) {
	asked := func(rest string) []kube.ReleaseID {
		return read(t, kube.FleetBundleDeployment, "{metadata: {name: shop}, "+rest+"}").AsksFor
	}
	assert.Equal(t, []kube.ReleaseID{{Name: "shop"}}, asked(""))
	assert.Equal(t, []kube.ReleaseID{{Name: "store", Namespace: "demo"}, {Name: "old", Namespace: "before"}},
		asked("spec: {options: {defaultNamespace: demo, helm: {releaseName: store}}}, status: {release: 'before/old:3'}"))
}

func TestWhenAClaimCountsAsBound(t *testing.T) {
	for document, want := range map[string]kube.Storage{
		"{spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Pending}}":                        {Size: "1Gi"},
		"{spec: {volumeName: disk, resources: {requests: {storage: 1Gi}}}, status: {phase: Pending}}":      {Bound: true, Size: "1Gi"},
		"{spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Lost, capacity: {storage: 8Gi}}}": {Bound: true, Size: "8Gi"},
	} {
		assert.Equal(t, &want, read(t, kube.Claim, document).Storage, document)
	}
}

func TestAContainersProgramsAreItsImageItsArgumentsAndTheNamesOfItsVariables(t *testing.T) {
	s := read(t, kube.Deployment, deploymentWith("containers: [{image: 'example/Spilo:16', command: [/bin/run-it], env: [{name: PATRONI_SCOPE, value: db}]}]"))
	assert.Equal(t, []string{"patroniscope examplespilo16 ", "binrunit "}, []string{s.Programs, s.Arguments})
}
