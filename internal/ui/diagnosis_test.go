package ui_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/doctor"
	"github.com/helm-tidy/helm-tidy/internal/ui"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

func printDiagnosis(t *testing.T, diagnosis *doctor.Diagnosis, verbose bool) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, ui.Summary{Namespace: "demo", Verbose: verbose}.PrintDiagnosis(&out, diagnosis))
	return out.String()
}

func TestAFindingShowsItsCauseAndCure(t *testing.T) {
	finding := doctor.Finding{Summary: "8 objects are stuck", Cause: "a finalizer\x1b[2J", Cure: "Run:", Commands: []string{"kubectl patch"}}
	for i := range 8 {
		finding.Objects = append(finding.Objects, doctor.Object{Kind: "Pod", Namespace: "demo", Name: fmt.Sprint("web-", i)})
	}
	diagnosis := &doctor.Diagnosis{Findings: []doctor.Finding{finding}}

	assert.Equal(t, `Namespace demo has 1 problem.

1. 8 objects are stuck.
     Pod/web-0 in demo
     Pod/web-1 in demo
     Pod/web-2 in demo
     Pod/web-3 in demo
     Pod/web-4 in demo
     Pod/web-5 in demo
     and 2 more (-v lists them)
   Cause: a finalizer\x1b[2J
   Cure:  Run:
     kubectl patch
`, printDiagnosis(t, diagnosis, false))
	assert.Contains(t, printDiagnosis(t, diagnosis, true), "Pod/web-7 in demo")
}

func TestAProbeThatDidNotRunIsNotFoldedAway(t *testing.T) {
	diagnosis := &doctor.Diagnosis{}
	for _, resource := range []string{"pods", "secrets", "services", "jobs.batch", doctor.Collector} {
		diagnosis.NotChecked = append(diagnosis.NotChecked, uninstall.NotChecked{Resource: resource, Error: "forbidden", Needed: true})
	}

	text := printDiagnosis(t, diagnosis, false)

	assert.Contains(t, text, "is not proved healthy")
	assert.Contains(t, text, "garbage collector: forbidden")
	assert.NotContains(t, text, "pods: forbidden")
}

func TestAFailedExaminationGivesNoVerdict(t *testing.T) {
	assert.Empty(t, printDiagnosis(t, doctor.Failed(errors.New("unreachable")), false))
}
