package spec

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

func read(t *testing.T, kind plan.Kind, document string) *plan.Spec {
	t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte(document), &object.Object))
	return Read(kind, object)
}

func deploymentWith(pod string) string { return "{spec: {template: {spec: {" + pod + "}}}}" }

func TestWhichFieldsPointAtAnObject(t *testing.T) {
	pointer := func(kind plan.Kind, useOnly bool) []plan.Pointer {
		return []plan.Pointer{{Ref: plan.Ref{Kind: kind, Name: "x"}, UseOnly: useOnly}}
	}
	for pod, want := range map[string][]plan.Pointer{
		"volumes: [{secret: {secretName: x}}]":                            pointer(plan.Secret, false),
		"volumes: [{projected: {sources: [{secret: {name: x}}]}}]":        pointer(plan.Secret, false),
		"volumes: [{configMap: {name: x}}]":                               pointer(plan.ConfigMap, false),
		"volumes: [{persistentVolumeClaim: {claimName: x}}]":              pointer(plan.Claim, false),
		"containers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]":   pointer(plan.Secret, false),
		"initContainers: [{envFrom: [{configMapRef: {name: x}}]}]":        pointer(plan.ConfigMap, false),
		"imagePullSecrets: [{name: x}]":                                   pointer(plan.Secret, true),
		"volumes: [{csi: {nodePublishSecretRef: {name: x}}}]":             pointer(plan.Secret, true),
		"containers: [{name: x, env: [{name: x, value: x}]}]":             nil,
		"volumes: [{secret: {secretName: 'Not a name'}}, {secret: 7}, 8]": nil,
	} {
		assert.Equal(t, want, read(t, plan.Deployment, deploymentWith(pod)).Pointers, pod)
	}
}

func TestAnArgumentIsSplitIntoWholeWords(t *testing.T) {
	bare := func(name string) plan.Word { return plan.NewWord("", name) }
	for argument, want := range map[string][]plan.Word{
		"--secret-name=tls":             {bare("tls")},
		"--service=kube-system/kubelet": {plan.NewWord("kube-system", "kubelet")},
		"--lock=$(POD_NAMESPACE)/lock":  {bare("lock")},
		"--secrets=a,b":                 {bare("a"), bare("b")},
		"run  web-tls; exit":            {bare("run"), bare("web-tls"), bare("exit")},
		"job/migrate":                   {plan.NewWord("job", "migrate"), bare("migrate")},
		"jobs.batch/migrate":            {bare("migrate")},
		"--config=/etc/tls":             nil,
		"--url=https://tls":             nil,
		"--tls":                         nil,
	} {
		assert.Equal(t, want, read(t, plan.Deployment, deploymentWith("containers: [{args: ['"+argument+"']}]")).Words, argument)
	}
}

func TestASpecHoldsNoPassword(t *testing.T) {
	for kind, document := range map[plan.Kind]string{
		plan.Secret:     "{stringData: {secretName: correct-horse}}",
		plan.Deployment: deploymentWith("containers: [{args: [--password=correct-horse], env: [{name: PASSWORD, value: correct-horse}]}]"),
	} {
		stored, err := json.Marshal(read(t, kind, document))
		require.NoError(t, err)
		assert.NotContains(t, string(stored), "correct-horse", kind)
	}
}

func TestWhoAWorkloadsPodsRunAs(t *testing.T) {
	assert.Equal(t, "default", read(t, plan.Deployment, deploymentWith("containers: []")).Account)
	assert.Equal(t, "bot", read(t, plan.Pod, "{spec: {serviceAccountName: bot, containers: []}}").Account)
	assert.Equal(t, "bot", read(t, plan.CronJob, "{spec: {jobTemplate: "+deploymentWith("serviceAccount: bot, containers: []")+"}}").Account)
	assert.Empty(t, read(t, plan.Service, "{spec: {ports: []}}").Account)
}

func TestWhichReleaseAHelmReleaseAsksFor(t *testing.T) {
	asked := func(spec string) plan.ReleaseID {
		return read(t, plan.FluxHelmRelease, "{metadata: {name: shop, namespace: flux}, spec: {"+spec+"}}").AsksFor[0]
	}
	assert.Equal(t, plan.ReleaseID{Name: "shop", Namespace: "flux"}, asked(""))
	assert.Equal(t, plan.ReleaseID{Name: "demo-shop", Namespace: "demo"}, asked("targetNamespace: demo"))
	assert.Equal(t, plan.ReleaseID{Name: "store", Namespace: "demo"}, asked("targetNamespace: demo, releaseName: store"))
	assert.Empty(t, read(t, plan.FluxHelmRelease, "{metadata: {name: shop}, spec: {kubeConfig: {secretRef: {name: edge}}}}").AsksFor)
}

func TestWhichReleasesABundleDeploymentAsksFor(t *testing.T) {
	asked := func(rest string) []plan.ReleaseID {
		return read(t, plan.FleetBundleDeployment, "{metadata: {name: shop}, "+rest+"}").AsksFor
	}
	assert.Equal(t, []plan.ReleaseID{{Name: "shop"}}, asked(""))
	assert.Equal(t, []plan.ReleaseID{{Name: "store", Namespace: "demo"}, {Name: "old", Namespace: "before"}},
		asked("spec: {options: {defaultNamespace: demo, helm: {releaseName: store}}}, status: {release: 'before/old:3'}"))
}

func TestWhenAClaimCountsAsBound(t *testing.T) {
	for document, want := range map[string]plan.Storage{
		"{spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Pending}}":                        {Size: "1Gi"},
		"{spec: {volumeName: disk, resources: {requests: {storage: 1Gi}}}, status: {phase: Pending}}":      {Bound: true, Size: "1Gi"},
		"{spec: {resources: {requests: {storage: 1Gi}}}, status: {phase: Lost, capacity: {storage: 8Gi}}}": {Bound: true, Size: "8Gi"},
	} {
		assert.Equal(t, &want, read(t, plan.Claim, document).Storage, document)
	}
}

func TestAContainersProgramsAreItsImageItsArgumentsAndTheNamesOfItsVariables(t *testing.T) {
	s := read(t, plan.Deployment, deploymentWith("containers: [{image: 'example/Spilo:16', command: [/bin/run-it], env: [{name: PATRONI_SCOPE, value: db}]}]"))
	assert.Equal(t, []string{"patroniscope examplespilo16 ", "binrunit "}, []string{s.Programs, s.Arguments})
}
