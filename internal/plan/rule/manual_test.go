package rule

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/reason"
)

var update = flag.Bool("update", false, "write docs/rules.md and uninstall/reason.go")

var modes = []*Mode{Uninstall, KeptHistory, Finish, SweepRelease, SweepAll, Prune}

// isCurrent compares a generated file with what it is generated from.
func isCurrent(t *testing.T, path, want string) {
	t.Helper()
	path = "../../../" + path
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o600))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "run: scripts/test ./internal/plan/rule -update")
}

type declaredReason struct {
	name, remark string
	value        reason.Reason
}

type reasonGroup struct {
	doc     string
	reasons []declaredReason
}

// declaredReasons returns the proofs, the guards and the obstacles.
func declaredReasons(t *testing.T) (groups []reasonGroup) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), "../../reason/reason.go", nil, parser.ParseComments)
	require.NoError(t, err)
	for _, declaration := range file.Decls {
		if block, ok := declaration.(*ast.GenDecl); ok && block.Tok == token.CONST {
			group := reasonGroup{doc: block.Doc.Text()}
			for _, spec := range block.Specs {
				constant := spec.(*ast.ValueSpec)
				value := strings.Trim(constant.Values[0].(*ast.BasicLit).Value, `"`)
				group.reasons = append(group.reasons, declaredReason{constant.Names[0].Name, strings.TrimSpace(constant.Comment.Text()), reason.Reason(value)})
			}
			groups = append(groups, group)
		}
	}
	require.Len(t, groups, 3)
	return groups
}

func TestThePublicReasonsAreCurrent(t *testing.T) {
	source := "// Code generated from internal/reason by `scripts/test ./internal/plan/rule -update`. DO NOT EDIT.\n\npackage uninstall\n\n" +
		"import \"github.com/helm-tidy/helm-tidy/internal/reason\"\n\n" +
		"// Reason is the proof, guard or obstacle behind an outcome. docs/rules.md explains each.\n" +
		"// A value never changes, but later versions may add more.\ntype Reason = reason.Reason\n"
	for _, group := range declaredReasons(t) {
		source += "\n// " + group.doc + "const (\n"
		for _, declared := range group.reasons {
			source += fmt.Sprintf("Reason%s = reason.%[1]s\n", declared.name)
		}
		source += ")\n"
	}
	formatted, err := format.Source([]byte(source))
	require.NoError(t, err)
	isCurrent(t, "uninstall/reason.go", string(formatted))
}

// table has each row once, in the order in which they were first added.
type table struct {
	heading string
	rows    []string
}

func (t *table) add(cells ...string) {
	if row := "| " + strings.Join(cells, " | ") + " |\n"; !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
}

func (t *table) String() string {
	return "| " + t.heading + " |\n" + strings.Repeat("|---", strings.Count(t.heading, "|")+1) + "|\n" + strings.Join(t.rows, "")
}

func quoted(reasons ...reason.Reason) string {
	var words []string
	for _, each := range reasons {
		if each != "" {
			words = append(words, "`"+string(each)+"`")
		}
	}
	return strings.Join(words, ", ")
}

// manual gathers the rules that the modes use.
type manual struct {
	proofs, guards, mentions, doubts, needs, modes table
	used                                           sets.Set[reason.Reason]
}

func (m *manual) addProof(proof Proof) string {
	m.used.Insert(proof.Gives.Reason)
	m.proofs.add(quoted(proof.Gives.Reason), proof.Name, proof.Doc)
	return proof.Name
}

func (m *manual) addGuard(guard Guard) string {
	m.used.Insert(guard.Reasons...)
	m.guards.add(quoted(guard.Reasons...), guard.Name, guard.Doc, guard.LiftedBy)
	return guard.Name
}

func (m *manual) addMode(mode *Mode) {
	var proofs, guards []string
	for _, proof := range mode.Proofs {
		proofs = append(proofs, m.addProof(proof))
	}
	for _, guard := range mode.Guards {
		guards = append(guards, m.addGuard(guard))
	}
	for _, mention := range mode.Mentions {
		m.used.Insert(mention.Reasons...)
		m.mentions.add(quoted(mention.Reasons...), mention.Doc)
	}
	for _, doubt := range mode.Doubts {
		m.doubts.add(doubt.Name, doubt.Doc)
	}
	for _, need := range mode.Needs {
		m.needs.add(need.Doc)
	}
	m.modes.add(mode.Doc, string(mode.Evidence), strings.Join(proofs, ", "), strings.Join(guards, ", "))
}

const page = `# Rules

The tables behind [Safety](safety.md), generated from the code. Every object in a report has a ` + "`reason`" + ` from here. A value never changes
its name, but later versions may add values.

## Proofs

Why an object is planned or removed.

%s
## Guards

Why an object that has a proof is kept. Kept objects do not count against a clean result.

%s
## Listed without a proof

%s
## Obstacles

Why an object remains, which makes the exit code 2. [Troubleshooting](troubleshooting.md) has the cures. A CRD or Namespace also remains, as
` + "`collateral`" + `, if someone else's object appears in it during the run, and so does an owner, as ` + "`data`" + `, that comes to own a bound claim.

%s
## Modes

The first proof that holds, and the first guard that objects, give the reason. LiveOwner and InUse come last in every mode.
[` + "`modes.go`" + `](../internal/plan/rule/modes.go) has the conditions and exceptions.

%s
The watcher touches nothing of a release while one of these doubts holds.

%s
## What is held back

%s`

func TestTheManualsTablesAreCurrent(t *testing.T) {
	m := manual{
		proofs: table{heading: "Reason | Rule | The object may go because"}, guards: table{heading: "Reason | Rule | It keeps | Lifted by"},
		mentions: table{heading: "Reason | The object"}, doubts: table{heading: "Doubt | Holds if"}, needs: table{heading: "Until something else has gone"},
		modes: table{heading: "The run | Goes by | Proofs | Guards"}, used: sets.New[reason.Reason](),
	}
	for _, mode := range modes {
		m.addMode(mode)
	}
	m.addProof(Collateral)
	m.addGuard(LiveOwner)
	m.addGuard(InUse)
	slices.SortStableFunc(m.proofs.rows, byFirstCell)
	slices.SortStableFunc(m.guards.rows, byFirstCell)

	declared, obstacles := declaredReasons(t), table{heading: "Reason | Why the object is still there"}
	for _, each := range slices.Concat(declared[0].reasons, declared[1].reasons) {
		assert.True(t, m.used.Has(each.value), "no rule gives the reason %s", each.value)
	}
	for _, obstacle := range declared[2].reasons {
		obstacles.add(quoted(obstacle.value), obstacle.remark)
	}
	isCurrent(t, "docs/rules.md", fmt.Sprintf(page, &m.proofs, &m.guards, &m.mentions, &obstacles, &m.modes, &m.doubts, &m.needs))
}

func byFirstCell(a, b string) int {
	return strings.Compare(strings.Split(a, "|")[1], strings.Split(b, "|")[1])
}
