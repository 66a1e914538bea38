package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// drawStack returns the templates of a few releases that share hooks, use each other's objects, and keep data.
func drawStack(seed uint64) (names []string, templates map[string]string) {
	random := rand.New(rand.NewPCG(seed, 0))
	names, templates = []string{"api", "web", "jobs", "cache"}, map[string]string{}
	random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	hook := func(kind, name, event string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {helm.sh/hook: %s}}}", kind, name, event)
	}
	for _, name := range names {
		documents := []string{hook("ServiceAccount", name+"-bot", "pre-install"), hook("ConfigMap", name+"-setup", "pre-install")}
		pod := "containers: [{name: main, image: app}]"
		switch other := names[random.IntN(len(names))]; random.IntN(4) {
		case 0:
			pod += ", serviceAccountName: " + other + "-bot"
		case 1:
			pod += ", volumes: [{name: setup, configMap: {name: " + other + "-setup}}]"
		case 2:
			pod = "containers: [{name: main, image: app, args: [--settings=" + other + "-setup]}]"
		}
		documents = append(documents, fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: %[1]s}, spec: {
  selector: {matchLabels: {app: %[1]s}}, template: {metadata: {labels: {app: %[1]s}}, spec: {%[2]s}}}}`, name, pod))
		for _, optional := range []string{
			hook("ConfigMap", "shared", "pre-install"), hook("Secret", name+"-root", "pre-install"),
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "-pinned, annotations: {helm.sh/resource-policy: keep}}}",
			hook("ConfigMap", name+"-farewell", "post-delete"),
		} {
			if random.IntN(3) == 0 {
				documents = append(documents, optional)
			}
		}
		templates[name] = strings.Join(documents, "\n---\n")
	}
	return names, templates
}

// withoutSuffix drops what a controller has made random.
func withoutSuffix(ref string) string {
	if strings.HasPrefix(ref, "Pod/") || strings.HasPrefix(ref, "ReplicaSet/") {
		ref, _, _ = strings.Cut(ref, "-")
	}
	return ref
}

func TestReleasesThatGoTogetherEndAsTheyWouldOneByOne(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			together := scene.New(t, scene.CollectorOff)
			oneByOne := together.Neighbour()
			names, templates := drawStack(seed)
			for _, s := range []*scene.Scene{together, oneByOne} {
				for _, name := range names {
					s.InstallAs(name, s.NewChart(templates[name]))
				}
				s.Settle(len(names))
			}
			// A later release has the last word on an object that two list, as it does in one report.
			note := func(into map[string]string, report scene.Report) {
				for _, entry := range report.Objects {
					into[withoutSuffix(entry.Ref())] = fmt.Sprint(entry.Release, " ", entry.Outcome, " ", entry.Reason)
				}
			}
			got, want := map[string]string{}, map[string]string{}
			note(got, together.Tidy(append([]string{"uninstall", "-o=json", "--gc-wait=0"}, names...)...).Exits(0).Report())
			for _, name := range names {
				note(want, oneByOne.Tidy("uninstall", "-o=json", "--gc-wait=0", name).Exits(0).Report())
			}
			assert.Equal(t, want, got)
			together.HoldsOnly(oneByOne.Contents().Refs("")...)
		})
	}
}
