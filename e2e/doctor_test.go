package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// doctor sees the whole cluster's APIServices and CRDs, so a test that expects a certain exit code runs alone.

// diagnosis is the documented output. It is not the product's own type, so that a renamed field fails the tests.
type diagnosis struct {
	Kind       string    `json:"kind"`
	Healthy    bool      `json:"healthy"`
	Findings   []finding `json:"findings"`
	NotChecked []struct {
		Resource string `json:"resource"`
	} `json:"notChecked"`
	Probe *struct {
		Collected bool `json:"collected"`
	} `json:"probe"`
	Error string `json:"error"`
}

type finding struct {
	Problem string `json:"problem"`
	Objects []struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"objects"`
	Cause    string   `json:"cause"`
	Commands []string `json:"commands"`
}

func diagnose(t *testing.T, s *scene.Scene, code int, flags ...string) diagnosis {
	t.Helper()
	return parseDiagnosis(t, s.Tidy(append([]string{"doctor", "-o", "json"}, flags...)...).Exits(code))
}

func parseDiagnosis(t *testing.T, result scene.Result) diagnosis {
	t.Helper()
	var d diagnosis
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &d), result)
	require.Equal(t, "Diagnosis", d.Kind)
	require.NotNil(t, d.Findings)
	require.Equal(t, result.Code == 0, d.Healthy)
	return d
}

// about returns the finding of that problem for the object.
func (d diagnosis) about(t *testing.T, problem, ref string) finding {
	t.Helper()
	for _, f := range d.Findings {
		for _, o := range f.Objects {
			if f.Problem == problem && o.Kind+"/"+o.Name == ref {
				return f
			}
		}
	}
	require.Failf(t, "a finding is missing", "no %s for %s in %+v", problem, ref, d)
	return finding{}
}

// withKubectl puts kubectl on the PATH, beside the scene's helm.
func withKubectl(t *testing.T, s *scene.Scene) *scene.Scene {
	t.Helper()
	kubectl, err := lab.KubernetesClient.Program(t.Context(), "kubectl")
	require.NoError(t, err)
	return withPrograms(s, kubectl)
}

func withPrograms(s *scene.Scene, programs ...string) *scene.Scene {
	path := []string{filepath.Dir(s.HelmBinary.Path)}
	for _, program := range programs {
		path = append(path, filepath.Dir(program))
	}
	return s.WithEnv("PATH=" + strings.Join(append(path, os.Getenv("PATH")), string(os.PathListSeparator)))
}

// takeCure pastes the findings' commands into a shell.
func takeCure(t *testing.T, s *scene.Scene, findings ...finding) {
	t.Helper()
	for _, f := range findings {
		require.NotEmpty(t, f.Commands)
		withKubectl(t, s).Run("sh", "-ec", strings.Join(f.Commands, "\n")).Exits(0)
	}
}

func leaveTerminating(s *scene.Scene, name string, owners ...*scene.Object) {
	s.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+", finalizers: [example.com/one, example.com/two]}}", owners...)
	s.Delete("ConfigMap/"+name, metav1.DeletePropagationBackground)
}

func TestDoctorPassesAHealthyNamespaceDespiteYoungOrDistantTrouble(t *testing.T) {
	s := scene.New(t, scene.Alone)
	elsewhere := s.Neighbour()
	leaveTerminating(elsewhere, "stuck")
	s.Create(absentWebhook("elsewhere", elsewhere.Namespace, "Fail"))
	s.Create(absentWebhook("lenient", s.Namespace, "Ignore"))
	s.Create("{apiVersion: v1, kind: Pod, metadata: {name: graceful}, spec: {nodeName: dead, terminationGracePeriodSeconds: 3600, containers: [{name: main, image: app}]}}",
		s.Create(configMapNamed("patient", "")))
	s.Delete("Pod/graceful", metav1.DeletePropagationBackground)
	s.Delete("ConfigMap/patient", metav1.DeletePropagationForeground)
	mark := s.Mark()

	s.Tidy("doctor", "--min-age=0s").Exits(0).Says("is healthy", "failurePolicy is Ignore", "Pod/graceful").Omits("ConfigMap/stuck")
	leaveTerminating(s, "young")
	s.Tidy("doctor", "--min-age=1h").Exits(0).Says("ConfigMap/young")
	assert.Empty(t, s.Writes(mark))

	everywhere := diagnose(t, s, 2, "-A", "--min-age=0s")
	everywhere.about(t, "finalizer", "ConfigMap/stuck")
	everywhere.about(t, "admission-webhook", "ValidatingWebhookConfiguration/"+s.Namespace+"-elsewhere")

	before := s.Contents()
	assert.True(t, diagnose(t, s, 0, "--probe", "--gc-wait=90s", "--min-age=1h").Probe.Collected)
	s.HoldsOnly(before.Refs()...)
}

func TestTheProbeSeesADeadCollectorAndCleansUp(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	mark := s.Mark()

	s.Tidy("doctor", "--probe", "--gc-wait=1s").Exits(2).Says("The garbage collector did not remove the probe", "helm tidy sweep -n "+s.Namespace)

	s.HoldsOnly()
	deletes := slices.DeleteFunc(s.Writes(mark), func(r lab.Request) bool { return r.Verb != "delete" })
	require.Len(t, deletes, 2)
	for _, request := range deletes {
		require.NotNil(t, request.DeleteOptions.Preconditions, request)
		assert.NotNil(t, request.DeleteOptions.Preconditions.UID, request)
		assert.NotNil(t, request.DeleteOptions.Preconditions.ResourceVersion, request)
		assert.NotNil(t, request.DeleteOptions.PropagationPolicy, request)
	}
}

func TestTheProbeCleansUpOnCtrlC(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	doctor := s.Start(s.Binary(), "doctor", "--probe", "--gc-wait=1h", "-o", "json")
	s.Until("the probe to be made", func() bool { return len(s.Contents().Refs("ConfigMap/helm-tidy-probe-")) > 0 })

	doctor.Interrupt()

	assert.Contains(t, parseDiagnosis(t, doctor.Wait().Exits(1)).Error, "interrupted")
	s.HoldsOnly()
}

func TestDoctorFindsWhatTheCollectorOwes(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Install("orphaned-pods")
	s.Settle(2)
	s.Helm("uninstall", scene.Release).Exits(0)
	replicaSet := s.Settle(2).Refs("ReplicaSet/")[0]
	s.Create(configMapNamed("half-deleted", ""))
	s.Delete("ConfigMap/half-deleted", metav1.DeletePropagationForeground)
	s.Create(configMapNamed("owned", ""), s.Create(configMapNamed("owner", "")))

	d := diagnose(t, s, 2, "--gc-wait=1s")

	d.about(t, "foreground", "ConfigMap/half-deleted")
	owed := d.about(t, "owed", replicaSet)
	assert.Len(t, owed.Objects, 1)
	takeCure(t, s, owed)
	s.HoldsOnly("ConfigMap/owner", "ConfigMap/owned")
}

func TestDoctorFindsServicesThatHangThoughTheCollectorWorks(t *testing.T) {
	s := scene.New(t, scene.OldKubernetes, scene.Alone)
	services := s.Helm("template", scene.Release, s.Chart("foreground-services")).Exits(0).Stdout
	var d diagnosis
	s.Until("a Service to hang, which takes losing a race", func() bool {
		// A Service hangs only once the collector has taken its first EndpointSlice, which may be after doctor's first look.
		if len(s.List("Service")) == 0 {
			s.Create(services)
			for _, ref := range s.Settle(0).Refs("Service/") {
				s.Delete(ref, metav1.DeletePropagationForeground)
			}
		}
		d = parseDiagnosis(t, s.Tidy("doctor", "--gc-wait=3s", "-o", "json"))
		return slices.ContainsFunc(d.Findings, func(f finding) bool { return f.Problem == "foreground" })
	})

	takeCure(t, s, slices.DeleteFunc(d.Findings, func(f finding) bool { return f.Problem != "foreground" })...)

	assert.Empty(t, s.List("Service"))
}

func TestDoctorDoesNotReportWhatGoesWhileItWatches(t *testing.T) {
	s := scene.New(t, scene.CollectorOff)
	s.Create(configMapNamed("in-passing", ""), goneOwner(s, "owner"))
	doctor := s.StartTidy("doctor", "--gc-wait=1h", "-o", "json")
	s.Until("doctor to watch", func() bool { return strings.Contains(doctor.Output(), "watching 1 object") })

	s.Delete("ConfigMap/in-passing", metav1.DeletePropagationBackground)

	assert.Empty(t, parseDiagnosis(t, doctor.Wait().Omits("in-passing")).Error)
}

func TestDoctorNamesWhatHoldsEachStuckObject(t *testing.T) {
	s := scene.New(t)
	leaveTerminating(s, "held", s.Create(configMapNamed("parent", "")))
	leaveTerminating(s, "held-too")
	s.Delete("ConfigMap/parent", metav1.DeletePropagationForeground)
	s.Create(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: reader}
spec:
  nodeName: slow
  containers: [{name: main, image: app}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Pod
metadata: {name: stranded}
spec: {nodeName: dead, terminationGracePeriodSeconds: 1, containers: [{name: main, image: app}]}
`)
	s.Delete("Pod/stranded", metav1.DeletePropagationBackground)
	s.Delete("PersistentVolumeClaim/data", metav1.DeletePropagationBackground)
	var result scene.Result
	s.Until("the pod's grace period to end", func() bool {
		result = s.Tidy("doctor", "--min-age=0s", "-o", "json")
		return strings.Contains(result.Stdout, "node-unreachable")
	})

	d := parseDiagnosis(t, result.Exits(2))
	finalizer := d.about(t, "finalizer", "ConfigMap/held")
	pod, claim := d.about(t, "node-unreachable", "Pod/stranded"), d.about(t, "in-use", "PersistentVolumeClaim/data")
	assert.Contains(t, finalizer.Cause, "example.com/one, example.com/two")
	assert.Len(t, finalizer.Objects, 2)
	assert.Contains(t, pod.Cause, "node dead")
	assert.Contains(t, claim.Cause, "Pod/reader")
	assert.Contains(t, d.about(t, "waiting", "ConfigMap/parent").Cause, "ConfigMap/held")

	takeCure(t, s, finalizer, pod, claim)
	s.AwaitGone("ConfigMap/held", "ConfigMap/held-too", "ConfigMap/parent", "Pod/stranded", "PersistentVolumeClaim/data")
}

func TestDoctorNamesWhatHoldsANamespace(t *testing.T) {
	s := scene.New(t)
	namespace := "Namespace/" + s.Namespace
	s.Patch(namespace, "{metadata: {finalizers: [example.com/tenant]}}")
	live, err := s.Cluster.Client.CoreV1().Namespaces().Get(t.Context(), s.Namespace, metav1.GetOptions{})
	require.NoError(t, err)
	live.Spec.Finalizers = append(live.Spec.Finalizers, "example.com/billing")
	_, err = s.Cluster.Client.CoreV1().Namespaces().Finalize(t.Context(), live, metav1.UpdateOptions{})
	require.NoError(t, err)
	leaveTerminating(s, "held")
	s.Delete(namespace, metav1.DeletePropagationBackground)
	s.AwaitGone("ServiceAccount/default", "ConfigMap/kube-root-ca.crt")

	d := diagnose(t, s, 2, "--min-age=0s", "--probe")

	assert.Contains(t, d.about(t, "waiting", namespace).Cause, "ConfigMap/held")
	assert.Nil(t, d.Probe, "a terminating namespace takes no new object")
	takeCure(t, s, d.about(t, "finalizer", "ConfigMap/held"))
	s.Until("the namespace controller to finish", func() bool { return !strings.Contains(fmt.Sprint(s.Get(namespace).Object["spec"]), "kubernetes") })

	d = diagnose(t, s, 2, "--min-age=0s")
	finalizers := slices.DeleteFunc(d.Findings, func(f finding) bool { return f.Problem != "finalizer" })
	require.Len(t, finalizers, 2, "one in the metadata, and one in the spec")
	takeCure(t, s, finalizers...)
	s.AwaitGone(namespace)
}

// absentWebhook guards the deletion of ConfigMaps in one namespace, through a Service that nothing serves.
func absentWebhook(name, namespace, failurePolicy string) string {
	return fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: $NAMESPACE-%s}
webhooks:
  - name: guard.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: %s
    clientConfig: {service: {namespace: $NAMESPACE, name: guard}}
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}
    rules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps]}]
  - name: idle.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {service: {namespace: $NAMESPACE, name: guard}}
`, name, failurePolicy, namespace)
}

func TestDoctorFindsAPIsAndWebhooksWithNoBackend(t *testing.T) {
	s := scene.New(t, scene.OwnCluster)
	s.Create("{apiVersion: v1, kind: Service, metadata: {name: guard}, spec: {selector: {app: guard}, ports: [{port: 443}]}}")
	configuration := scene.Ref(s.Create(absentWebhook("guard", s.Namespace, "Fail")))
	definition := scene.Ref(s.DefineWidgets())
	s.Create("{apiVersion: $GROUP/v1, kind: Widget, metadata: {name: old}}")
	s.Patch(definition, `
spec:
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: $NAMESPACE, name: converter}}}
`)
	api := scene.Ref(s.Create(`
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.$GROUP}
spec: {group: metrics.$GROUP, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {namespace: $NAMESPACE, name: metrics}}
`))
	s.Until("the APIService to be judged", func() bool { return strings.Contains(fmt.Sprint(s.Get(api).Object["status"]), "ServiceNotFound") })
	mark := s.Mark()

	d := diagnose(t, s, 2, "--probe")

	unavailable, conversion := d.about(t, "unavailable-api", api), d.about(t, "conversion-webhook", definition)
	admission := d.about(t, "admission-webhook", configuration)
	assert.Contains(t, unavailable.Cause, "Service/metrics in "+s.Namespace+" does not exist")
	assert.Contains(t, conversion.Cause, "Service/converter in "+s.Namespace+" does not exist")
	assert.Contains(t, admission.Cause, "Service/guard in "+s.Namespace+" has no ready endpoint")
	assert.Empty(t, s.Writes(mark), "the webhook would have kept the probe from being removed")

	takeCure(t, s, unavailable, conversion, admission)
	s.Until("the cures to take effect", func() bool { return s.Tidy("doctor").Code == 0 })
	assert.Len(t, s.Get(configuration).Object["webhooks"], 1, "only the dead webhook should go")
	s.Intact("Widget/old")

	// No endpoint gives this one away: it answers, with a certificate that the API server does not trust.
	converter := httptest.NewUnstartedServer(http.NotFoundHandler())
	converter.Config.ErrorLog = log.New(io.Discard, "", 0)
	converter.StartTLS()
	defer converter.Close()
	s.Patch(definition, `{spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "`+converter.URL+`"}}}}}`)
	var result scene.Result
	s.Until("the API server to call the webhook", func() bool {
		result = s.Tidy("doctor", "-o", "json")
		return result.Code == 2
	})
	assert.Contains(t, parseDiagnosis(t, result).about(t, "conversion-webhook", definition).Cause, "certificate")
}

func TestDoctorDoesNotTakeAPartialViewForAHealthyOne(t *testing.T) {
	s := scene.New(t, scene.Alone)
	s.Create(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: narrow}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: narrow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: narrow}
subjects: [{kind: ServiceAccount, name: default, namespace: $NAMESPACE}]
`)
	narrow := s.As(s.ServiceAccount("default"))
	mark := s.Mark()

	assert.NotEmpty(t, diagnose(t, narrow, 3).NotChecked)
	s.Until("the role to allow a create", func() bool {
		return strings.Contains(narrow.Tidy("doctor", "--probe").Exits(3).Says("is not proved healthy").Stdout, "you may not delete ConfigMaps")
	})
	assert.Empty(t, narrow.Writes(mark))
}

func TestDoctorRefusesBadInput(t *testing.T) {
	s := scene.New(t)
	mark := s.Mark()
	for flag, message := range map[string]string{
		"--namespace=absent": `namespace "absent" not found`, "--min-age=-1s": "--min-age", "--gc-wait=0s": "--gc-wait",
		"--timeout=-1s": "--timeout", "--kube-context=absent": `context "absent"`,
	} {
		assert.Contains(t, diagnose(t, s, 1, "--probe", flag).Error, message)
	}
	s.Tidy("doctor", "--probe", "--min-age=soon").Exits(1).Says("--min-age")
	s.Tidy("doctor", "-o", "yaml", "-n", "absent").Exits(1).Says("kind: Diagnosis", "findings: []")
	assert.Empty(t, s.Writes(mark))
}
