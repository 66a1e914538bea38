package wrap

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/postrender"
)

func TestAnUpgradeWarnsOnlyIfTheLabelsAreWhatRollsThePods(t *testing.T) {
	workload := func(kind, spec, labels string) string {
		return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: web}, spec: {%s selector: {matchLabels: {app: web}}, "+
			"template: {metadata: {labels: {%s app: web}}, spec: {containers: [{image: app}]}}}}", kind, spec, labels)
	}
	const tracking = "helm-tidy/release: shop, helm-tidy/release-namespace: demo,"
	plain, labelled := workload("Deployment", "", ""), workload("Deployment", "", tracking)
	onDelete, replicaSet := workload("StatefulSet", "updateStrategy: {type: OnDelete},", ""), workload("ReplicaSet", "", "")
	for name, tc := range map[string]struct {
		before, after string
		skipPodLabels bool
		want          string
	}{
		"adopted":                          {plain, plain, false, "adds the tracking labels, which will roll the pods of Deployment/web."},
		"adopted and laid out anew":        {plain, strings.Replace(plain, "{image: app}", `{args: [], "image": "app"}`, 1), false, "adds the tracking labels"},
		"adopted and scaled":               {plain, workload("Deployment", "replicas: 3,", ""), false, "adds the tracking labels"},
		"the namespace label is new":       {workload("Deployment", "", "helm-tidy/release: shop,"), plain, false, "changes the tracking labels"},
		"the labels are taken off":         {labelled, plain, true, "changes the tracking labels"},
		"labelled already":                 {labelled, plain, false, ""},
		"adopted without pod labels":       {plain, plain, true, ""},
		"a new image rolls it in any case": {plain, strings.Replace(plain, "image: app", "image: next", 1), false, ""},
		"renamed":                          {plain, strings.Replace(plain, "name: web", "name: next", 1), false, ""},
		"scaled to zero":                   {plain, workload("Deployment", "replicas: 0,", ""), false, ""},
		"paused":                           {plain, workload("Deployment", "paused: true,", ""), false, ""},
		"updated only on delete":           {onDelete, onDelete, false, ""},
		"a ReplicaSet":                     {replicaSet, replicaSet, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			running, err := rollingWorkloads(strings.NewReader(tc.before), "demo")
			require.NoError(t, err)
			h := Handoff{
				Renderer:  postrender.Renderer{ReleaseName: "shop", ReleaseNamespace: "demo", SkipPodLabels: tc.skipPodLabels},
				Installed: installed{Running: running},
			}
			var messages strings.Builder
			require.NoError(t, h.render(t.Context(), io.Discard, &messages, strings.NewReader(tc.after)))
			assert.Contains(t, messages.String(), tc.want)
			assert.Equal(t, tc.want == "", messages.Len() == 0, messages.String())
		})
	}
}
