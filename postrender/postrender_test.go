package postrender_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	helmpostrender "helm.sh/helm/v3/pkg/postrender"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-tidy/helm-tidy/postrender"
)

var _ helmpostrender.PostRenderer = postrender.Renderer{}

var (
	shop    = postrender.Renderer{ReleaseName: "shop"}
	allJobs = postrender.Renderer{ReleaseName: "shop", JobTTLScope: postrender.AllJobs}
)

func job(annotations string) string {
	return "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: seed\n  annotations: {" + annotations + "}\nspec:\n  template: {spec: {}}\n"
}

func cronJob(annotations string) string {
	return "---\napiVersion: batch/v1\nkind: CronJob\nmetadata: {name: nightly, annotations: {" + annotations + "}}\nspec: {jobTemplate: {spec: {template: {spec: {}}}}}\n"
}

func workload(apiVersion, kind, selector string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {name: web}\nspec:\n  selector: %s\n  template: {spec: {}}\n"+
		"  volumeClaimTemplates: [{metadata: {name: data}}]\n", apiVersion, kind, selector)
}

func pod(name, labels string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: %s\n  labels: {%s}\n", name, labels)
}

func TestLabelsGoWhereAnUpgradeCanChangeThem(t *testing.T) {
	const selector = "{matchLabels: {app: web}}"
	itself, andPods := []string{""}, []string{"", "spec.template"}
	for name, tc := range map[string]struct {
		in       string
		skipPods bool
		want     []string
	}{
		"Deployment":                 {in: workload("apps/v1", "Deployment", selector), want: andPods},
		"StatefulSet":                {in: workload("apps/v1", "StatefulSet", selector), want: andPods},
		"DaemonSet":                  {in: workload("apps/v1", "DaemonSet", selector), want: andPods},
		"ReplicaSet":                 {in: workload("apps/v1", "ReplicaSet", selector), want: andPods},
		"ReplicationController":      {in: workload("v1", "ReplicationController", "{app: web}"), want: andPods},
		"Argo Rollout":               {in: workload("argoproj.io/v1alpha1", "Rollout", selector), want: andPods},
		"Rollout with no template":   {in: "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {selector: {a: b}}}", want: itself},
		"same kind of another group": {in: workload("batch.volcano.sh/v1alpha1", "Job", selector)},
		"selector made of the pods'": {in: workload("v1", "ReplicationController", "null"), want: itself},
		"selector on the label":      {in: workload("apps/v1", "Deployment", "{matchExpressions: [{key: helm-tidy/release, operator: DoesNotExist}]}"), want: itself},
		"pod labels off":             {in: workload("apps/v1", "Deployment", selector), skipPods: true, want: itself},
		"plain Job":                  {in: job(""), want: itself},
		"hook Job":                   {in: job("helm.sh/hook: pre-upgrade"), want: andPods},
		"hook Job that is removed":   {in: job("helm.sh/hook: test, helm.sh/hook-delete-policy: 'hook-failed, hook-succeeded'"), want: andPods},
		"hook Job that stays":        {in: job("helm.sh/hook: test, helm.sh/hook-delete-policy: hook-failed"), want: itself},
		"CronJob":                    {in: cronJob(""), want: []string{"", "spec.jobTemplate", "spec.jobTemplate.spec.template"}},
		"CronJob, pod labels off":    {in: cronJob(""), skipPods: true, want: []string{"", "spec.jobTemplate"}},
		"hook of any kind":           {in: "apiVersion: v1\nkind: Secret\nmetadata: {annotations: {helm.sh/hook: test}}", want: itself},
		"labels left as a list":      {in: "apiVersion: v1\nkind: Pod\nmetadata: {labels: []}", want: itself},
		"explicit and aliased keys":  {in: "apiVersion: v1\nkind: Pod\nx: &k labels\nmetadata:\n  ? name\n  : web\n  *k :\n", want: itself},
	} {
		t.Run(name, func(t *testing.T) {
			want := parse(t, tc.in)
			for _, path := range tc.want {
				put(want[0], path+".metadata.labels", "helm-tidy/release", "shop")
				put(want[0], path+".metadata.labels", "helm-tidy/release-namespace", "demo")
			}
			r := postrender.Renderer{ReleaseName: "shop", ReleaseNamespace: "demo", JobTTL: postrender.Off(), SkipPodLabels: tc.skipPods}
			assert.Equal(t, want, parse(t, render(t, r, tc.in)))
		})
	}
}

func TestJobsGetTheirTTL(t *testing.T) {
	hour, transient := postrender.Renderer{JobTTL: postrender.After(time.Hour), JobTTLScope: postrender.AllJobs}, postrender.Renderer{JobTTLScope: postrender.TransientJobs}
	off := postrender.Renderer{JobTTL: postrender.Off()}
	limited := func(annotations, limit string) string {
		return strings.Replace(cronJob(annotations), "spec: {", "spec: {"+limit+", ", 1)
	}
	for name, tc := range map[string]struct {
		renderer postrender.Renderer
		in, want string
	}{
		"a day by default":           {shop, job("helm.sh/hook: test"), "86400"},
		"no plain Job by default":    {postrender.Renderer{}, job(""), "<nil>"},
		"a plain Job on request":     {allJobs, job(""), "86400"},
		"a resource policy":          {allJobs, job("helm.sh/hook: test, helm.sh/resource-policy: keep"), "<nil>"},
		"a limit on failures":        {shop, limited("", "failedJobsHistoryLimit: 5"), "<nil>"},
		"a limit on successes":       {allJobs, limited("", "successfulJobsHistoryLimit: 0"), "<nil>"},
		"a limit left empty":         {shop, limited("", "failedJobsHistoryLimit: null"), "86400"},
		"annotation over a limit":    {shop, limited("helm-tidy/ttl: 1m", "failedJobsHistoryLimit: 5"), "60"},
		"as configured":              {hour, job(""), "3600"},
		"none at all":                {postrender.Renderer{JobTTL: postrender.After(0)}, cronJob(""), "0"},
		"off":                        {off, cronJob(""), "<nil>"},
		"the chart's own wins":       {hour, job("helm-tidy/ttl: 1m") + "  ttlSecondsAfterFinished: 0\n", "0"},
		"annotation over the flag":   {hour, cronJob("helm-tidy/ttl: 90s"), "90"},
		"annotation over off":        {off, job("helm-tidy/ttl: 1m"), "60"},
		"annotation over the scope":  {transient, job("helm-tidy/ttl: 1m"), "60"},
		"annotation turns it off":    {hour, job(`helm-tidy/ttl: "off"`), "<nil>"},
		"transient spares plain":     {transient, job(""), "<nil>"},
		"transient includes hooks":   {transient, job("helm.sh/hook: test"), "86400"},
		"transient includes CronJob": {transient, cronJob(""), "86400"},
		"in a typed list":            {hour, "apiVersion: batch/v1\nkind: JobList\nitems:\n- spec: {}\n", "3600"},
	} {
		t.Run(name, func(t *testing.T) {
			o := withItems(parse(t, render(t, tc.renderer, tc.in)))[0]
			if o["kind"] == "CronJob" {
				o = at(o, "spec.jobTemplate")
			}
			assert.Equal(t, tc.want, fmt.Sprint(at(o, "spec")["ttlSecondsAfterFinished"]))
		})
	}
}

func TestTheNameIsInferredOnlyWhereWorkloadsAgree(t *testing.T) {
	const instance = "app.kubernetes.io/instance: "
	const hook = "---\napiVersion: v1\nkind: Secret\nmetadata: {annotations: {helm.sh/hook: test}, labels: {release: ignored}}\n"
	const byPods = "---\napiVersion: apps/v1\nkind: Deployment\nspec: {template: {metadata: {labels: {release: shop}}}}\n"
	for name, tc := range map[string]struct {
		in   string
		want []string
	}{
		"they agree":            {pod("a", instance+"shop") + pod("b", "release: shop"), []string{"release=shop", "release=shop"}},
		"only the last says":    {hook + pod("a", "") + byPods, []string{"release=shop", "release=shop", "release=shop"}},
		"instance over release": {pod("a", instance+"shop, release: prometheus"), []string{"release=shop"}},
		"they differ":           {pod("a", instance+"shop") + pod("b", instance+"db") + hook, []string{"workload=pod-a", "workload=pod-b", ""}},
		"none says":             {pod("a", "") + hook, []string{"workload=pod-a", ""}},
		"not a label value":     {pod("a", instance+"two words"), []string{"workload=pod-a"}},
		"an earlier pass knew":  {pod("a", instance+"wrong, helm-tidy/release: shop"), []string{"release=shop"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, o := range parse(t, render(t, postrender.Renderer{}, tc.in)) {
				var tracking string
				for key, value := range at(o, "metadata.labels") {
					if short, ok := strings.CutPrefix(key, "helm-tidy/"); ok {
						tracking += fmt.Sprintf("%s=%s", short, value)
					}
				}
				got = append(got, tracking)
			}
			assert.Equal(t, tc.want, got)
		})
	}
}

func TestFallbackLabelsAreValidAndDistinct(t *testing.T) {
	long := strings.Repeat("a", 200)
	seen := map[string]bool{}
	for _, name := range []string{long + "1", long + "2", "a:b", "a-b", "é", "a-", "''"} {
		value, _ := at(parse(t, render(t, postrender.Renderer{}, pod(name, "")))[0], "metadata.labels")["helm-tidy/workload"].(string)
		assert.Empty(t, validation.IsValidLabelValue(value))
		assert.True(t, value != "" && !seen[value], value)
		seen[value] = true
	}
}

func TestOnlyTheEditedLinesChangeHoweverTheFileWasSaved(t *testing.T) {
	const in = "---\n# Source: a.yaml\napiVersion: v1\nkind:   Pod # é\nmetadata:\n    labels:\n        app: 'web'\n"
	want := strings.Replace(in, "app:", "helm-tidy/release: \"shop\"\n        app:", 1)
	for name, save := range map[string]func(string) string{
		"LF":               func(s string) string { return s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"BOM, no marker":   func(s string) string { return "\uFEFF" + strings.TrimPrefix(s, "---\n") },
		"BOM after marker": func(s string) string { return strings.Replace(s, "---\n", "---\n\uFEFF", 1) },
		"no last newline":  strings.TrimSpace,
		"end marker":       func(s string) string { return s + "...\n" },
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, save(want), render(t, shop, save(in))) })
	}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(in)
		require.NoError(t, err)
		assert.Equal(t, want, render(t, shop, wide))
	}
}

func TestJSONStaysJSON(t *testing.T) {
	const start = `--- {"apiVersion": "v1", "kind": "Pod", "metadata": {`
	assert.Equal(t, start+`"labels": {"helm-tidy/release": "shop"}, "name": "a"}}`, render(t, shop, start+`"name": "a"}}`))
}

func TestBlankInputGivesACommentBecauseHelm4RefusesBlankOutput(t *testing.T) {
	for _, in := range []string{"", "\n \n"} {
		assert.Equal(t, "# no manifests\n", render(t, shop, in))
	}
}

func TestBadInputIsNamedAndNothingIsWritten(t *testing.T) {
	const before = "kind: ConfigMap\n---\n# Source: chart/templates/bad.yaml\n"
	for name, tc := range map[string]struct {
		in, want string
		line     int
	}{
		"unclosed list":        {"kind: Job\nspec: [unclosed\nmore: 1\n", "invalid YAML", 5},
		"bad indentation":      {"a:\n  b:\n    c: 1\n    d: 2\n   e: 3\nf: 4\n", "did not find expected key", 8},
		"tab":                  {"a:\n  b: 1\n\tc: 2\n", "tab", 6},
		"unknown anchor":       {"a: 1\nb: *nowhere\nc: 2\n", "unknown anchor", 5},
		"anchor in itself":     {"a: &a\n  b: *a\n", "contains itself", 5},
		"merge of a scalar":    {"a: 1\n<<: text\n", "<< takes a mapping", 5},
		"control character":    {"a: 1\nb: \x01\nc: 2\n", "control characters", 5},
		"Latin-1":              {"a: 1\nb: caf\xe9 noir\n", "UTF-8", 5},
		"CR for line endings":  {"a: 1\r---\rb: 2\r", "LF or CRLF", 4},
		"not an object":        {"it failed\n", "expected a Kubernetes object", 4},
		"labels are no labels": {"apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n  labels: [x]\n", "Pod/a: metadata.labels: expected a mapping", 8},
		"bad TTL":              {job("helm-tidy/ttl: 7w")[4:], "helm-tidy/ttl: the value is not a TTL", 8},
		"negative TTL":         {job("helm-tidy/ttl: -1s")[4:], "whole seconds", 8},
	} {
		t.Run(name, func(t *testing.T) {
			var out bytes.Buffer
			err := shop.Render(&out, strings.NewReader(before+tc.in+"---\nlater: [\n"))
			assert.ErrorContains(t, err, fmt.Sprintf("document 2 (chart/templates/bad.yaml), line %d of the input", tc.line))
			assert.ErrorContains(t, err, tc.want)
			assert.Empty(t, out.String())
		})
	}
}

func TestAFaultNamesTheTemplateUnderHelm4Too(t *testing.T) {
	_, err := shop.Run(bytes.NewBufferString(job("helm-tidy/ttl: soon, postrenderer.helm.sh/postrender-filename: 'c/templates/job.yaml'")))
	assert.ErrorContains(t, err, "(c/templates/job.yaml)")
}

func TestBadSettingsAreRefused(t *testing.T) {
	for want, r := range map[string]postrender.Renderer{
		"release name":      {ReleaseName: "a\"\nb"},
		"release namespace": {ReleaseNamespace: "Demo"},
		"whole seconds":     {JobTTL: postrender.After(time.Millisecond)},
		"68 years":          {JobTTL: postrender.After(1e6 * time.Hour)},
		"TTL scope":         {JobTTLScope: "some"},
	} {
		_, err := r.Run(bytes.NewBufferString(job("")))
		assert.ErrorContains(t, err, want)
	}
}

func TestAResourceListBringsItsOwnSettings(t *testing.T) {
	list := func(config string) string {
		return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n- {apiVersion: batch/v1, kind: Job, spec: {}}\nfunctionConfig:\n  " + config + "\n"
	}
	for _, section := range []string{"data", "spec"} {
		out := parse(t, render(t, shop, list(section+": {release-name: store, job-ttl: 1m, job-ttl-scope: all, pod-labels: false}")))
		assert.Equal(t, "ResourceList", out[0]["kind"])
		assert.Equal(t, object{"helm-tidy/release": "store"}, at(withItems(out)[0], "metadata.labels"))
		assert.Equal(t, object{"ttlSecondsAfterFinished": 60.0}, at(withItems(out)[0], "spec"))
	}
	for config, want := range map[string]string{
		"data: {releaseName: a}":    "functionConfig.data.releaseName: unknown setting",
		"data: {release-name: a b}": "cannot be a label",
		"data: {pod-labels: maybe}": "true or false",
	} {
		_, err := shop.Run(bytes.NewBufferString(list(config)))
		assert.ErrorContains(t, err, want)
	}
}

func TestNoErrorQuotesTheInput(t *testing.T) {
	for _, in := range []string{
		"stringData: {password: *hunter2}", "a: &hunter2 [*hunter2]", "hunter2", "a: 'hunter2", "a: !hunter2!x b", job("helm-tidy/ttl: hunter2"),
		"{apiVersion: v1, kind: Pod, metadata: {labels: hunter2}}",
	} {
		var out bytes.Buffer
		for _, err := range []error{shop.Render(&out, strings.NewReader(in)), shop.Patches(&out, strings.NewReader(in), postrender.Flux)} {
			require.Error(t, err, in)
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
