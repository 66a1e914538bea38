package differential

import (
	"context"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// This file is about the twin that plain Helm uninstalls. It doubles a draw's cost, so it is built only where it can
// change the verdict.

// plainRun is what plain Helm did to its twin.
type plainRun struct {
	exit
	home home
	// survivors are the objects that were there before and still are.
	survivors []*object
}

// needsCollectorsVerdict reports whether Helm deletes the head of an owner chain that may have something guarded in it. The
// oracle then goes by what the collector really takes.
func (d draw) needsCollectorsVerdict() bool {
	return d.collector && d.history.installed() && slices.ContainsFunc(d.chart.objects, func(o *chartObject) bool {
		return (o.role == inManifest || d.runsOnUninstall(o)) && slices.ContainsFunc(o.chain, func(link dependent) bool {
			return link.kind == claim || link.mark != unmarked || d.flags.cascade == orphan
		})
	})
}

// helmSucceeds assumes so, which asks the most of tidy, unless the twin or the draw shows otherwise.
func (e *evidence) helmSucceeds() bool {
	if e.plain != nil {
		return e.plain.code == 0
	}
	return !e.history.has(loseRecords) && !e.hasFailingDeleteHook()
}

func (d draw) hasFailingDeleteHook() bool {
	return slices.ContainsFunc(d.chart.objects, func(o *chartObject) bool { return d.runsOnUninstall(o) && o.image == lab.FailingImage })
}

// restsOnHelm reports whether the violation is one only if plain Helm succeeds.
func (v violation) restsOnHelm() bool { return v.rule == worseThanHelm || v.rule == groundlessRefusal }

func (w *twin) uninstallWithHelm(ctx context.Context) (*plainRun, error) {
	before, err := w.settle(ctx, creationsOwed, deletionsOwed(w.collector))
	if err != nil {
		return nil, err
	}
	result, err := w.admin.runHelm(ctx, append([]string{"uninstall", releaseName, helmTimeout}, w.flags.forHelm()...)...)
	if err != nil {
		return nil, err
	}
	after, err := w.settle(ctx, deletionsOwed(w.collector))
	return &plainRun{exit: result, home: w.home, survivors: before.filter(func(o *object) bool { return !after.lost(o) })}, err
}

// spared reports whether plain Helm left the counterpart of an object of the other twin.
func (p plainRun) spared(name ref, in home) bool {
	translate := strings.NewReplacer(string(in), string(p.home)).Replace
	counterpart := ref{name.kind, translate(name.namespace), translate(name.name)}
	return slices.ContainsFunc(p.survivors, func(o *object) bool { return o.ref == counterpart })
}
