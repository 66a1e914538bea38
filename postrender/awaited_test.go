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
			assert.Equal(t, want, ttls(parse(t, render(t, shop, in))))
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
			assert.Equal(t, map[string]float64{"audit": 86400}, ttls(parse(t, render(t, postrender.Renderer{}, in))))
		})
	}
}

func TestBeingNamedSparesOnlyAPlainJobFromTheDefault(t *testing.T) {
	waiter := fmt.Sprintf(podSpecInDeployment, waitsForSeed)
	for name, tc := range map[string]struct {
		in   string
		want float64
	}{
		"its annotation applies": {stream(flowJob("seed", "helm-tidy/ttl: 1m", "{}"), waiter), 60},
		"a hook":                 {stream(flowJob("seed", "helm.sh/hook: pre-install", "{}"), waiter), 86400},
		"it names itself":        {stream(flowJob("seed", "", waitsForSeed)), 86400},
		"no container names it":  {stream(flowJob("seed", "", "{}"), "{apiVersion: v1, kind: ConfigMap, data: {args: seed}}"), 86400},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, map[string]float64{"seed": tc.want}, ttls(parse(t, render(t, shop, tc.in))))
		})
	}
}

func TestAnAwaitedJobGetsNoTTLInAnyFormOfOutput(t *testing.T) {
	objects := []string{flowJob("seed", "", "{}"), flowJob("audit", "", "{}"), fmt.Sprintf(podSpecInDeployment, waitsForSeed)}
	want := map[string]float64{"audit": 86400}
	for _, header := range []string{"apiVersion: v1\nkind: List", "apiVersion: config.kubernetes.io/v1\nkind: ResourceList"} {
		out := render(t, shop, header+"\nitems:\n- "+strings.Join(objects, "\n- "))
		assert.Equal(t, want, ttls(parse(t, out)), header)
		assert.Equal(t, out, render(t, shop, out))
	}
	allJobs := postrender.Renderer{ReleaseName: "shop", JobTTLScope: postrender.AllJobs}
	for _, controller := range []postrender.Controller{postrender.Fleet, postrender.Flux} {
		built, err := kustomize(t, kustomizationFor(t, controller, patches(t, allJobs, controller, stream(objects...))), stream(objects...))
		assert.NoError(t, err)
		assert.Equal(t, want, ttls(built), controller)
	}
}
