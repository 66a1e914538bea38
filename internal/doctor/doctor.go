// Package doctor says why deletion hangs in a cluster, and what cures it. Only its probe writes.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Options are the flags of `helm tidy doctor`.
type Options struct {
	AllNamespaces bool
	Probe         bool
	MinAge        time.Duration // past the end of its grace period, before a terminating object is stuck
	GCWait        time.Duration
	Timeout       time.Duration // zero is no limit
}

func (o Options) validate() error {
	var errs []error
	if o.MinAge < 0 {
		errs = append(errs, fmt.Errorf("--min-age is %s: it cannot be negative", o.MinAge))
	}
	if o.GCWait <= 0 {
		errs = append(errs, fmt.Errorf("--gc-wait is %s: the collector needs some time to act", o.GCWait))
	}
	if o.Timeout < 0 {
		errs = append(errs, fmt.Errorf("--timeout is %s: it cannot be negative", o.Timeout))
	}
	return errors.Join(errs...)
}

// examination is one run of the checks, each of which has a file.
type examination struct {
	uninstall.Target
	Options
	client    *cluster.Client
	observer  *engine.Observer
	view      *cluster.View // the observer's
	diagnosis *Diagnosis

	home         *kube.Object // the target's Namespace, if it may be read
	backends     map[kube.Ref]string
	explained    sets.Set[kube.Ref] // objects that a finding already covers
	outage       error              // the API server stopped answering, which ends the examination
	probeBlocker string             // a webhook that would refuse to let the probe be removed
}

// Examine runs every check. It returns a diagnosis whatever happens.
func Examine(ctx context.Context, target uninstall.Target, options Options) *Diagnosis {
	if err := options.validate(); err != nil {
		return Failed(err)
	}
	if options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.Timeout)
		defer cancel()
	}
	e := &examination{
		Target: target, Options: options, diagnosis: newDiagnosis(),
		backends: map[kube.Ref]string{}, explained: sets.New[kube.Ref](),
	}
	err := e.run(ctx)
	slices.SortFunc(e.diagnosis.NotChecked, func(a, b uninstall.NotChecked) int {
		return cmp.Or(cmp.Compare(a.Resource, b.Resource), cmp.Compare(a.Namespace, b.Namespace))
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		err = errors.New("interrupted before every check had run")
	case ctx.Err() != nil && e.client != nil:
		err = fmt.Errorf("--timeout (%s) ran out before every check had run", options.Timeout)
	}
	return e.diagnosis.close(err)
}

func (e *examination) run(ctx context.Context) (err error) {
	if e.client, err = cluster.Connect(ctx, e.Config); err != nil && e.Context != "" {
		return fmt.Errorf("context %q: %w", e.Context, err)
	} else if err != nil {
		return err
	}
	if !e.AllNamespaces || e.Probe {
		if err := e.client.CheckNamespace(ctx, e.Namespace); err != nil {
			return err
		}
		if e.home, err = e.client.Get(ctx, kube.Ref{Kind: kube.Namespace, Name: e.Namespace}, cluster.Metadata); err != nil {
			e.notChecked("namespaces", "", err)
		}
	}
	// The collector's work is what a sweep would do. It consults no release record, so none is read.
	sweep := plan.Task{Mode: rule.SweepAll, Options: facts.Options{DeleteData: true}}
	e.observer = engine.NewObserver(e.client, sweep, engine.NamespaceReach(e.reach()), nil)
	e.view = e.observer.View()

	for _, check := range []func(context.Context){
		e.checkAPIServices, e.checkConversions, e.checkAdmission, e.probe, e.survey, e.checkOwed, e.checkTerminating,
	} {
		if check(ctx); ctx.Err() != nil || e.outage != nil {
			return cmp.Or(ctx.Err(), e.outage)
		}
	}
	for _, gap := range e.view.Gaps() {
		e.notChecked(gap.Resource, gap.Namespace, gap.Err)
	}
	return nil
}

// reach is the namespace that is examined, or "" for all.
func (e *examination) reach() string {
	if e.AllNamespaces {
		return ""
	}
	return e.Namespace
}

func (e *examination) survey(ctx context.Context) {
	e.waiting("listing every type")
	e.outage = e.observer.Survey(ctx)
	if e.home != nil && !e.AllNamespaces {
		e.view.Put(e.home)
	}
}

// listAll returns every object of a cluster-scoped kind, and notes a failure as a gap.
func listAll[T any](ctx context.Context, e *examination, kind kube.Kind) []*T {
	objects, err := cluster.ListAs[T](ctx, e.client, kube.Scope{Kind: kind})
	if err != nil {
		e.notChecked(cmp.Or(e.view.Types[kind].Resource, kind.String()), "", err)
	}
	return objects
}

func (e *examination) find(finding Finding) {
	e.diagnosis.Findings = append(e.diagnosis.Findings, finding)
}

func (e *examination) warn(format string, args ...any) {
	e.diagnosis.Warnings = append(e.diagnosis.Warnings, fmt.Sprintf(format, args...))
}

// notChecked notes a gap. Any type can hold a stuck object, so each one stands in the way of a clean result.
func (e *examination) notChecked(resource, namespace string, err error) {
	known := slices.ContainsFunc(e.diagnosis.NotChecked, func(gap uninstall.NotChecked) bool {
		return gap.Resource == resource && gap.Namespace == namespace
	})
	if !known && !errors.Is(err, context.Canceled) {
		e.diagnosis.NotChecked = append(e.diagnosis.NotChecked,
			uninstall.NotChecked{Resource: resource, Namespace: namespace, Error: err.Error(), Needed: true})
	}
}

func (e *examination) waiting(message string) {
	if e.Progress != nil {
		e.Progress(uninstall.Progress{Message: message, Waiting: true})
	}
}
