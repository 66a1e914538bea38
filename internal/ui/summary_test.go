package ui

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/doctor"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

func summarize(t *testing.T, summary Summary, objects ...uninstall.Object) string {
	t.Helper()
	for i := range objects {
		objects[i].Release = "shop"
	}
	var text strings.Builder
	require.NoError(t, summary.Print(&text, &uninstall.Report{Releases: []uninstall.Release{{Name: "shop"}}, Objects: objects}))
	return text.String()
}

func shop() []uninstall.Object {
	const late = "the collector had not acted in 1s"
	return []uninstall.Object{
		{Kind: "Bucket", Name: "media", UID: "b", Outcome: uninstall.Remaining, Reason: "finalizer", Detail: "finalizer s3/empty, for 5m", Hint: "helm tidy uninstall shop --remove-finalizer s3/empty"},
		{Kind: "Deployment", Name: "web", UID: "d", Outcome: uninstall.Removed, By: uninstall.ByHelm, Reason: "manifest"},
		{Kind: "PersistentVolumeClaim", Name: "data", UID: "c", Outcome: uninstall.Kept, Reason: "data", Detail: "holds data", Hint: "kubectl delete pvc/data"},
		{Kind: "Pod", Name: "web-1-a", UID: "a", Owner: "r", Outcome: uninstall.Removed, By: uninstall.ByTidy, Reason: "descendant", Detail: late},
		{Kind: "Pod", Name: "web-1-b", UID: "p", Owner: "r", Outcome: uninstall.Removed, By: uninstall.ByTidy, Reason: "descendant", Detail: late},
		{Kind: "ReplicaSet", Name: "web-1", UID: "r", Owner: "d", Outcome: uninstall.Removed, By: uninstall.ByTidy, Reason: "descendant", Detail: late},
	}
}

func TestTheSummarySaysWhatWhyAndWhatNext(t *testing.T) {
	assert.Equal(t, `Release "shop" is not clean: 4 removed, 1 kept, 1 remaining.

removed    Deployment/web                   by helm
           ReplicaSet/web-1 and its 2 pods  by tidy: the collector had not acted in 1s
kept       PersistentVolumeClaim/data       holds data
remaining  Bucket/media                     finalizer s3/empty, for 5m

If you do not need what was kept:
  kubectl delete pvc/data

Start the controller that owns the finalizer, or run:
  helm tidy uninstall shop --remove-finalizer s3/empty
`, summarize(t, Summary{}, shop()...))
}

func TestVerboseShowsEachObjectUnderItsOwner(t *testing.T) {
	assert.Contains(t, summarize(t, Summary{Verbose: true}, shop()...), `
removed    Deployment/web              [manifest] by helm
             ReplicaSet/web-1          [descendant] by tidy: the collector had not acted in 1s
               Pod/web-1-a             [descendant] by tidy: the collector had not acted in 1s
`)
	cycle := summarize(t, Summary{Verbose: true},
		uninstall.Object{Kind: "Secret", Name: "a", UID: "a", Owner: "b", Outcome: uninstall.Planned},
		uninstall.Object{Kind: "Secret", Name: "b", UID: "b", Owner: "a", Outcome: uninstall.Planned})
	assert.Equal(t, 2, strings.Count(cycle, "Secret/"))
}

func TestALargeReleaseStaysShort(t *testing.T) {
	var objects []uninstall.Object
	for i := range 1000 {
		objects = append(objects, uninstall.Object{Kind: "Pod", Name: fmt.Sprint(i), Outcome: uninstall.Removed, By: uninstall.ByCollector})
	}
	assert.Contains(t, summarize(t, Summary{}, objects...), "\nremoved    1000 Pods  by the collector\n")
}

func TestTextFromTheClusterCannotDriveTheTerminal(t *testing.T) {
	const odd, escaped = "a\x1b[2J\n\u009bz", `a\x1b[2J\n\u009bz`
	// show prints the text in every field that can come from outside.
	show := func(text string, verbose bool) string {
		gaps := slices.Repeat([]uninstall.NotChecked{{Resource: text, Namespace: text, Error: text}}, 4)
		gaps[0].Needed = true
		var objects []uninstall.Object
		for _, outcome := range outcomes {
			o := uninstall.Object{Kind: text, Name: text, Namespace: text + "2", Release: text, Outcome: outcome, Detail: text, Hint: "kubectl " + text}
			objects = append(objects, slices.Repeat([]uninstall.Object{o}, groupShown+1)...)
		}
		var out strings.Builder
		summary := Summary{Verbose: verbose, Namespace: text}
		require.NoError(t, summary.Print(&out, &uninstall.Report{Objects: objects, NotChecked: gaps, Warnings: []string{text}}))
		require.NoError(t, summary.Print(&out, &uninstall.Report{Releases: []uninstall.Release{{Name: "shop", Error: text}}}))
		require.NoError(t, summary.PrintDiagnosis(&out, &doctor.Diagnosis{
			Findings:   []doctor.Finding{{Summary: text, Cause: text, Cure: text, Commands: []string{text}}},
			NotChecked: gaps, Warnings: []string{text},
		}))
		meter := NewMeter(&out, Never)
		meter.Show(uninstall.Progress{Message: text})
		meter.Close()
		return out.String()
	}
	for _, verbose := range []bool{false, true} {
		assert.Equal(t, show(escaped, verbose), show(odd, verbose))
		assert.Contains(t, show(odd, verbose), "Namespace "+escaped)
	}
}

func TestEveryClaimThatGoesIsNamed(t *testing.T) {
	var objects []uninstall.Object
	for i := range 30 {
		for _, kind := range []string{"ConfigMap", "PersistentVolumeClaim"} {
			objects = append(objects, uninstall.Object{Kind: kind, Name: fmt.Sprint("data-", i), Outcome: uninstall.Removed, By: uninstall.ByHelm})
		}
	}
	summary := summarize(t, Summary{}, objects...)
	assert.Contains(t, summary, "30 ConfigMaps")
	assert.Equal(t, 30, strings.Count(summary, "PersistentVolumeClaim/data-"))
}

func TestAPlanThatNeedsSeveralFlagsMentionsDeleteAll(t *testing.T) {
	data := uninstall.Object{Outcome: uninstall.Kept, Detail: "holds data; --delete-data removes it"}
	definition := uninstall.Object{Outcome: uninstall.Kept, Detail: "is for the whole cluster; --delete-crds removes it"}
	assert.Equal(t, "--delete-all stands for --delete-data and --delete-crds.", shortcut([]uninstall.Object{data, definition}, true))
	assert.Empty(t, shortcut([]uninstall.Object{data, data}, true))
	assert.Empty(t, shortcut([]uninstall.Object{data, definition}, false))
}

func TestTheSummaryFitsTheTerminalAndLeavesCommandsWhole(t *testing.T) {
	objects := append(shop(), uninstall.Object{Kind: "ConfigMap", Name: "a-name-that-is-wider-than-its-column", Outcome: uninstall.Kept, Detail: "has helm.sh/resource-policy"})
	assert.Contains(t, summarize(t, Summary{Width: 60}, objects...), `
removed    Deployment/web            by helm
           ReplicaSet/web-1 and its 2 pods
                                     by tidy: the collector
                                     had not acted in 1s
`)
	const command = "helm tidy doctor -n a-long-namespace --probe --kube-context a-long-context"
	for _, verbose := range []bool{false, true} {
		for width := 64; width <= 130; width++ {
			var text strings.Builder
			require.NoError(t, Summary{Width: width, Verbose: verbose, Palette: true}.Print(&text, &uninstall.Report{
				Objects: objects, Warnings: []string{strings.Repeat("The collector is idle. ", 8) + "Run: " + command},
			}))
			assert.Contains(t, text.String(), command)
			for line := range strings.SplitSeq(text.String(), "\n") {
				if !strings.Contains(line, "helm tidy ") {
					assert.LessOrEqual(t, visibleLength(line), width, line)
				}
			}
		}
	}
}

func TestReleasesOfOneNameAreToldApartAndGetOneVerdict(t *testing.T) {
	var text strings.Builder
	require.NoError(t, Summary{}.Print(&text, &uninstall.Report{
		Choice:   "--expired in all namespaces",
		Releases: []uninstall.Release{{Name: "web", Namespace: "a", Clean: true}, {Name: "web", Namespace: "b"}},
		Skipped:  []uninstall.Skipped{{Name: "db", Namespace: "a", Detail: "it has the label helm-tidy/protect"}},
		Objects:  []uninstall.Object{{Kind: "Pod", Name: "stuck", Release: "web", ReleaseNamespace: "b", Outcome: uninstall.Remaining, Detail: "terminating"}},
	}))
	assert.Equal(t, `Release "web" in a is clean: nothing to remove.

Release "web" in b is not clean: 1 remaining.

remaining  Pod/stuck  terminating

Skipped "db" in a: it has the label helm-tidy/protect.

2 releases chosen by --expired in all namespaces: 1 not clean ("web" in b); 1 more skipped.
`, text.String())
}
