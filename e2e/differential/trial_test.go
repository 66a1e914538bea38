package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// trial is one seed's twins. The plain one, and the one to prune, are nil unless they are needed.
type trial struct {
	site                 *site
	seed                 seed
	collector            bool
	plain, tidy, toPrune *twin
	buildErr             error
}

func newTrial(s *site, seed seed) *trial {
	return &trial{site: s, seed: seed, collector: newDraw(seed, "").collector}
}

func (tr *trial) build(t *testing.T) {
	tr.tidy, tr.buildErr = tr.buildTwin(t, "tidy")
	if tr.buildErr == nil && tr.tidy.needsCollectorsVerdict() {
		tr.plain, tr.buildErr = tr.buildTwin(t, "helm")
	}
	if tr.buildErr == nil && tr.tidy.pruning != nil {
		tr.toPrune, tr.buildErr = tr.buildTwin(t, toPrune)
	}
}

// buildTwin starts afresh in another namespace if plain Helm fails by chance while it makes the history.
func (tr *trial) buildTwin(t *testing.T, name string) (w *twin, err error) {
	for _, attempt := range []string{"", "b", "c"} {
		w = newTwin(tr.site, tr.seed, home(fmt.Sprintf("seed%d%s-%s", tr.seed, attempt, name)))
		if name == toPrune || name == notToPrune {
			w.addWhatCanBeShed()
		}
		if err = w.build(t.Context()); err == nil {
			break
		}
		t.Logf("seed %d was not built: %v", tr.seed, err)
	}
	return w, err
}

func together(first, second func() error) error {
	done := make(chan error)
	go func() { done <- first() }()
	return errors.Join(second(), <-done)
}

// judge uninstalls the release, and fails the test with every rule that tidy broke.
func (tr *trial) judge(t *testing.T, covered *coverage) {
	e := &evidence{twin: tr.tidy, intruded: snapshot{}}
	err := tr.buildErr
	if err == nil {
		err = together(func() error { return tr.runPlainTwin(t.Context(), e) }, func() error { return e.gather(t.Context()) })
	}
	if err == nil && e.plain == nil && e.watcher == nil && slices.ContainsFunc(e.violations(), violation.restsOnHelm) {
		if tr.plain, err = tr.buildTwin(t, "helm"); err == nil {
			err = tr.runPlainTwin(t.Context(), e)
		}
	}
	var ofPrune []violation
	if err == nil && tr.toPrune != nil {
		e.pruned, ofPrune, err = tr.judgePrune(t.Context(), func(name string) (*twin, error) { return tr.buildTwin(t, name) })
	}
	if err != nil {
		t.Fatalf("seed %d could not be run: %v\n\n%s", tr.seed, err, e)
	}
	covered.note(e)
	violations := append(e.violations(), ofPrune...)
	if len(violations) == 0 {
		t.Logf("seed %d: %d objects; tidy: %s", tr.seed, len(e.before), e.real)
		return
	}
	var broken strings.Builder
	for _, v := range violations {
		fmt.Fprintf(&broken, "seed %d: %s\n", tr.seed, v)
	}
	t.Errorf("\n%s\n%s\nTo run it again: TIDY_SEEDS=%d scripts/test ./e2e/differential", &broken, e, tr.seed)
}

func (tr *trial) runPlainTwin(ctx context.Context, e *evidence) (err error) {
	if tr.plain != nil {
		e.plain, err = tr.plain.uninstallWithHelm(ctx)
	}
	return err
}
