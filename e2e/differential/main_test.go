// Package differential checks helm tidy's promise on random releases, against plain Helm and against an oracle that
// shares no code with the product.
//
// A seed gives a draw: a chart, a history, strangers, flags and what happens during the run. The draw is built on a real
// API server, and tidy or its watcher removes the release. The oracle then judges tidy by who made each object and who uses
// it, by the cluster before and after, by the reports and by the audit log. Where it matters what plain Helm does, Helm
// uninstalls a twin of the release. CONTRIBUTING.md has what is drawn and checked.
//
//	scripts/test ./e2e/differential                              # the sample that CI runs
//	TIDY_DRAWS=2000 scripts/test ./e2e/differential -timeout 3h  # seeds 1 to 2000
//	TIDY_SEEDS=417,902 scripts/test ./e2e/differential           # those seeds again
package differential

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// sample is what CI runs. Between them, its seeds meet every one of the situations, and most of those twice.
var sample = []seed{4, 16, 17, 36, 82, 83, 85, 86, 109, 116, 117, 123, 137, 146, 158, 163, 227, 232, 238, 285, 494, 1839}

const (
	// Each batch has a new cluster, so that CRDs, release records and the audit log do not pile up.
	drawsPerBatch = 40
	// A second batch keeps the machine busy while the first starts its cluster or waits for its slowest draw.
	batchesAtOnce = 2
	// A draw mostly waits: for a Job, a Namespace, or tidy's --gc-wait.
	drawsAtOnce = 10
)

func TestMain(m *testing.M) { scene.Main(m) }

func TestTidyKeepsItsPromiseOnRandomReleases(t *testing.T) {
	seeds, isSample := chosenSeeds(t)
	covered := &coverage{seeds: map[string][]seed{}}
	inParallel(slices.Collect(slices.Chunk(seeds, drawsPerBatch)), batchesAtOnce, func(batch []seed) {
		t.Run(fmt.Sprintf("seeds_%d_to_%d", batch[0], batch[len(batch)-1]), func(t *testing.T) { runBatch(t, batch, covered) })
	})
	t.Logf("How many draws met each situation:\n%s", covered)
	if isSample {
		require.Empty(t, covered.missing(), "no seed of the sample meets these; a longer run with -v names seeds that do")
	}
}

func chosenSeeds(t *testing.T) (seeds []seed, isSample bool) {
	t.Helper()
	for word := range strings.FieldsFuncSeq(os.Getenv("TIDY_SEEDS"), func(r rune) bool { return r == ',' }) {
		number, err := strconv.ParseUint(word, 10, 64)
		require.NoError(t, err, "TIDY_SEEDS")
		seeds = append(seeds, seed(number))
	}
	if os.Getenv("TIDY_DRAWS")+os.Getenv("TIDY_FIRST_DRAW") != "" {
		first := positiveNumber(t, "TIDY_FIRST_DRAW", 1)
		for i := range positiveNumber(t, "TIDY_DRAWS", 1) {
			seeds = append(seeds, seed(first+i))
		}
	}
	if len(seeds) == 0 {
		return sample, true
	}
	return seeds, false
}

// runBatch builds every twin before it starts the garbage collector, which takes up to 30 seconds to notice a CRD that
// is created while it runs. The draws that want no collector are finished by then.
func runBatch(t *testing.T, seeds []seed, covered *coverage) {
	site := newSite(t)
	var withoutCollector, withCollector []*trial
	for _, seed := range seeds {
		if trial := newTrial(site, seed); trial.collector {
			withCollector = append(withCollector, trial)
		} else {
			withoutCollector = append(withoutCollector, trial)
		}
	}
	judge := func(trial *trial) {
		t.Run(fmt.Sprintf("seed_%d", trial.seed), func(t *testing.T) { trial.judge(t, covered) })
	}

	inParallel(slices.Concat(withoutCollector, withCollector), drawsAtOnce, func(trial *trial) {
		trial.build(t)
		if !trial.collector {
			judge(trial)
		}
	})
	if len(withCollector) > 0 {
		require.NoError(t, site.cluster.SetCollector(t.Context(), true))
		inParallel(withCollector, drawsAtOnce, judge)
	}
}

func inParallel[T any](items []T, limit int, do func(T)) {
	var running errgroup.Group
	running.SetLimit(limit)
	for _, item := range items {
		running.Go(func() error { do(item); return nil })
	}
	_ = running.Wait() // no function returns an error
}

func positiveNumber(t *testing.T, variable string, fallback int) int {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		return fallback
	}
	number, err := strconv.Atoi(value)
	require.NoError(t, err, variable)
	require.Positive(t, number, variable)
	return number
}
