package hint

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMergeGivesOneCommandWithTheFlagsOfBoth(t *testing.T) {
	const sweep = "helm tidy sweep shop -n demo"
	for _, c := range []struct{ a, b, merged string }{
		{"", sweep, sweep},
		{sweep + " --delete-data", sweep, sweep + " --delete-data"},
		{sweep + " --delete-data", sweep + " --delete-crds --delete-data", sweep + " --delete-data --delete-crds"},
		{sweep + " --kubeconfig k", sweep + " --delete-data --kubeconfig k", sweep + " --delete-data --kubeconfig k"},
	} {
		assert.Equal(t, c.merged, Merge(c.a, c.b))
	}
}
