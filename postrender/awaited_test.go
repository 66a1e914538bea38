package postrender_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/postrender"
)

const (
	podSpecInDeployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: %s}}}"
	waitsForSeed        = "{initContainers: [{args: [job, seed]}]}"
)

func flowJob(name, annotations, podSpec string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: %s, annotations: {%s}}, spec: {template: {spec: %s}}}", name, annotations, podSpec)
}

func stream(objects ...string) string { return "---\n" + strings.Join(objects, "\n---\n") + "\n" }

// ttls are the TTLs of the Jobs that have one, by name.
func ttls(objects []object) map[string]float64 {
	found := map[string]float64{}
	for _, o := range withItems(objects) {
		if ttl, ok := at(o, "spec")["ttlSecondsAfterFinished"].(float64); ok {
			found[fmt.Sprint(at(o, "metadata")["name"])] = ttl
		}
	}
	return found
}

func TestAJobIsAwaitedOnlyByItsWholeName(t *testing.T) {
	for container, awaited := range map[string]bool{
		`args: [job, seed]`:                                       true,
		`command: [kubectl, wait, job/seed]`:                      true,
		`command: [kubectl, wait, jobs.batch/seed]`:               true,
		`args: [--job=seed]`:                                      true,
		`args: [-l, "job-name in (other,seed)"]`:                  true,
		`env: [{name: JOBS, value: "a,seed"}]`:                    true,
		`args: ["set -e\nuntil ready 'seed'; do sleep 1; done"]`:  true,
		`args: ["wait-for ${JOB:-seed}"]`:                         true,
		`args: ["echo Waiting for seed..."]`:                      true,
		`startupProbe: {exec: {command: [ready, seed]}}`:          true,
		`lifecycle: {postStart: {exec: {command: [wait, seed]}}}`: true,

		`args: [seed-2, re-seed, seeds, seed_db, seed.sh, Seed, --seed]`: false,
		`name: seed, image: seed, env: [{name: seed}]`:                   false,
		`args: null, command: "", env: [null, {value: {}}]`:              false,
	} {
		t.Run(container, func(t *testing.T) {
			want := map[string]float64{"other-job": 86400}
			if !awaited {
				want["seed"] = 86400
			}
			waiter := fmt.Sprintf(podSpecInDeployment, "{containers: [{name: first}, {"+container+"}]}")
			in := stream(flowJob("seed", "", "{}"), waiter, flowJob("other-job", "", "{}"))
			assert.Equal(t, want, ttls(parse(t, render(t, allJobs, in))))
		})
	}
}

func TestAnyKindThatRunsPodsCanAwaitAJob(t *testing.T) {
	for kind, waiter := range map[string]string{
		"Pod":             "{apiVersion: v1, kind: Pod, spec: %s}",
		"CronJob":         "{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: %s}}}}}",
		"Job":             flowJob("next", `helm-tidy/ttl: "off"`, "%s"),
		"hook":            flowJob("next", `helm-tidy/ttl: "off", helm.sh/hook: test`, "%s"),
		"custom resource": "{apiVersion: example.com/v1, kind: Fleet, spec: {groups: [{pod: %s}]}}",
		"by an alias":     "{apiVersion: v1, kind: Pod, x: &shared %s, spec: {<<: *shared}}",
	} {
		t.Run(kind, func(t *testing.T) {
			in := stream(fmt.Sprintf(waiter, waitsForSeed), flowJob("seed", "", "{}"), flowJob("audit", "", "{}"))
			assert.Equal(t, map[string]float64{"audit": 86400}, ttls(parse(t, render(t, allJobs, in))))
		})
	}
}

func TestAJobThatIsNamedCanStillGetATTL(t *testing.T) {
	waiter := fmt.Sprintf(podSpecInDeployment, waitsForSeed)
	for name, tc := range map[string]struct {
		in   string
		want float64
	}{
		"its annotation applies": {stream(flowJob("seed", "helm-tidy/ttl: 1m", "{}"), waiter), 60},
		"it names itself":        {stream(flowJob("seed", "", waitsForSeed)), 86400},
		"no container names it":  {stream(flowJob("seed", "", "{}"), "{apiVersion: v1, kind: ConfigMap, data: {args: seed}}"), 86400},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, map[string]float64{"seed": tc.want}, ttls(parse(t, render(t, allJobs, tc.in))))
		})
	}
}

func TestAnAwaitedJobGetsNoTTLInAnyFormOfOutput(t *testing.T) {
	objects := []string{flowJob("seed", "", "{}"), flowJob("audit", "", "{}"), fmt.Sprintf(podSpecInDeployment, waitsForSeed)}
	want := map[string]float64{"audit": 86400}
	for _, header := range []string{"apiVersion: v1\nkind: List", "apiVersion: config.kubernetes.io/v1\nkind: ResourceList"} {
		out := render(t, allJobs, header+"\nitems:\n- "+strings.Join(objects, "\n- "))
		assert.Equal(t, want, ttls(parse(t, out)), header)
		assert.Equal(t, out, render(t, allJobs, out))
	}
	for _, controller := range []postrender.Controller{postrender.Fleet, postrender.Flux} {
		built, err := kustomize(t, kustomizationFor(t, controller, patches(t, allJobs, controller, stream(objects...))), stream(objects...))
		assert.NoError(t, err)
		assert.Equal(t, want, ttls(built), controller)
	}
}

func TestAHookThatPodsMayWaitForGetsNoDefaultTTL(t *testing.T) {
	const rbac = "{apiVersion: rbac.authorization.k8s.io/v1, "
	role := func(rule string) string { return rbac + "kind: Role, rules: [{" + rule + "}]}" }
	binding := func(ref string) string { return rbac + "kind: RoleBinding, roleRef: {" + ref + "}}" }
	neither, onlyAudit, both := map[string]float64{}, map[string]float64{"audit": 86400}, map[string]float64{"audit": 86400, "seed": 86400}
	for name, tc := range map[string]struct {
		other string
		want  map[string]float64
	}{
		"a container names it":     {fmt.Sprintf(podSpecInDeployment, waitsForSeed), onlyAudit},
		"a role names it":          {role("apiGroups: [batch], resources: [jobs], verbs: [get], resourceNames: [seed]"), onlyAudit},
		"a role reads all Jobs":    {role("apiGroups: ['', batch], resources: [pods, jobs], verbs: [list]"), neither},
		"a role reads everything":  {role("apiGroups: ['*'], resources: ['*'], verbs: ['*']"), neither},
		"a built-in role is bound": {binding("kind: ClusterRole, name: view"), neither},
		"a role reads CronJobs":    {role("apiGroups: [batch], resources: [cronjobs], verbs: [get]"), both},
		"a role only deletes Jobs": {role("apiGroups: [batch], resources: [jobs], verbs: [delete]"), both},
		"a Role is called view":    {binding("kind: Role, name: view"), both},
	} {
		t.Run(name, func(t *testing.T) {
			const hook = "helm.sh/hook: post-install"
			in := stream(flowJob("seed", hook, "{}"), tc.other, flowJob("audit", hook, "{}"))
			assert.Equal(t, tc.want, ttls(parse(t, render(t, shop, in))))
		})
	}
}
