package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

const (
	// oddName clears the screen, begins a line, and holds a one-character CSI and a DEL.
	oddName = "odd\x1b[2J\nforged\u009b\x7f'"
	// oddNameShown is how that is printed, and oddNameInYAML how a chart spells it.
	oddNameShown  = `odd\x1b[2J\nforged\u009b\x7f'`
	oddNameInYAML = `"` + oddNameShown + `"`
)

func roleNamed(yamlName, metadata string) string {
	return fmt.Sprintf("---\napiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata:\n  name: %s\n  %s\n", yamlName, metadata)
}

// printsOnlyText checks that no control character of oddName was printed as it is.
func printsOnlyText(t *testing.T, result scene.Result) scene.Result {
	t.Helper()
	output := result.Stdout + result.Stderr
	assert.False(t, strings.ContainsFunc(output, func(char rune) bool { return char != '\n' && unicode.IsControl(char) }), "%q", output)
	assert.NotRegexp(t, `(?m)^\s*forged`, output)
	return result
}

func TestAControlCharacterInANameIsEscapedInEveryFormat(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(roleNamed(oddNameInYAML, "finalizers: [example.com/hold]")))

	printsOnlyText(t, s.Tidy("uninstall", scene.Release, "--dry-run", "-v", "--debug")).Exits(0).Says("Role/" + oddNameShown)
	printsOnlyText(t, s.Uninstall("--dry-run")).Exits(0).Lists("planned", "manifest", "Role/"+oddName)
	var report scene.Report
	require.NoError(t, yaml.Unmarshal([]byte(printsOnlyText(t, s.Uninstall("--dry-run", "-o", "yaml")).Exits(0).Stdout), &report))
	assert.Len(t, report.Entries("Role/"+oddName), 1)

	tidy, _ := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/roles/"+oddName, "-o", "text", "--debug")
	tidy.Interrupt()
	printsOnlyText(t, tidy.Wait()).Says("Role/" + oddNameShown)

	printsOnlyText(t, s.Tidy("uninstall", scene.Release, "--remove-finalizer=example.com/hold")).Exits(0)
	s.HoldsOnly()
}

func TestAControlCharacterInARefusalIsEscaped(t *testing.T) {
	s := scene.New(t)
	made := s.In(s.Namespace + "-made")
	s.Install(s.NewChart("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + made.Namespace + "}\n"))
	made.Create(roleNamed(oddNameInYAML, ""))

	refusal := printsOnlyText(t, s.Tidy("uninstall", scene.Release)).Exits(1)

	assert.Regexp(t, `Error: .*`+regexp.QuoteMeta(oddNameShown)+`.*\n.*--allow-collateral`, refusal.Stderr)
	s.Tidy("uninstal").Exits(1).Says("Did you mean this?\n\t")
}

func TestAHintForANameWithControlCharactersAimsAtThatObjectAlone(t *testing.T) {
	const held = "finalizers: [example.com/hold]"
	s := scene.New(t)
	s.Create(roleNamed(oddNameInYAML, held))
	lookAlikes := []string{"odd", oddNameShown, "odd [2J forged  '"}
	for _, name := range lookAlikes {
		s.Create(roleNamed(strconv.Quote(name), held))
	}
	s.Delete("Role/"+oddName, metav1.DeletePropagationBackground)

	diagnosis := printsOnlyText(t, s.Tidy("doctor", "--min-age=0s")).Exits(2).Says("Role/" + oddNameShown).Stdout
	hint := regexp.MustCompile(`kubectl patch .*`).FindString(diagnosis)
	require.NotEmpty(t, hint, diagnosis)
	withKubectl(t, s).Run("bash", "-c", hint).Exits(0)

	s.Gone("Role/" + oddName)
	for _, name := range lookAlikes {
		assert.Equal(t, []string{"example.com/hold"}, s.Get("Role/"+name).GetFinalizers())
	}
}

func TestAControlCharacterInAServersMessageIsEscaped(t *testing.T) {
	s := scene.New(t)
	// The server quotes a pattern as it is when it refuses an object.
	s.Create(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.$GROUP}
spec:
  group: $GROUP
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: string, pattern: "\e\nforged"}}}}}
`)
	s.Install(s.NewChart("apiVersion: " + s.Group + "/v1\nkind: Widget\nmetadata: {name: last, annotations: {helm.sh/hook: pre-delete}}\nsize: big\n"))

	printsOnlyText(t, s.Tidy("uninstall", scene.Release, "--debug")).Exits(1).Says(`should match '\x1b\nforged'`)
}

func TestAControlCharacterInThePostRenderersMessagesIsEscaped(t *testing.T) {
	job := renderedJob(oddNameInYAML, "helm-tidy/ttl: soon")
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		printsOnlyText(t, s.WithStdin(job).Tidy("post-render")).Exits(1).Says("Job/" + oddNameShown)
		printsOnlyText(t, s.Tidy("template", "shop", s.NewChart(job))).Exits(1).Says("Job/" + oddNameShown)
	}, scene.NoCluster)
}
