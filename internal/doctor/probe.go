package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const (
	probePoll = 50 * time.Millisecond
	// probeWriteTime is what the probe's writes get, whatever has become of the run's own time.
	probeWriteTime = 15 * time.Second
)

// Collector is the resource that is listed as not checked when the probe cannot run.
const Collector = "garbage collector"

// probe times the collector on a ConfigMap whose owner it deletes.
func (e *examination) probe(ctx context.Context) {
	if !e.Probe {
		return
	}
	result, err := e.timeCollector(ctx)
	if err != nil {
		e.notChecked(Collector, "", fmt.Errorf("cannot probe in %s: %w", e.Namespace, err))
		return
	}
	if e.diagnosis.Probe = result; result.Collected {
		return
	}
	cause := "kube-controller-manager is down, runs without its garbagecollector controller, cannot list some type, or is far behind"
	cure := "Read kube-controller-manager's log and restart it, or ask your provider to. Until then, this does the collector's work:"
	for _, finding := range e.diagnosis.Findings {
		if finding.Problem == ConversionWebhook {
			cause = "perhaps " + finding.Objects[0].String() + ": before about Kubernetes 1.32, a type that cannot be listed stalls the whole collector"
			cure = "Cure that first. Until then, this does the collector's work:"
		}
	}
	e.find(Finding{
		Problem: NoCollector, Summary: fmt.Sprintf("The garbage collector did not remove the probe in %s", e.GCWait),
		Cause: cause, Cure: cure, Commands: []string{e.tidy("sweep", e.reach(), "--min-age 0s")},
	})
}

func (e *examination) timeCollector(ctx context.Context) (*Probe, error) {
	if err := e.checkRemovable(ctx); err != nil {
		return nil, err
	}
	// The names are chosen here, so that a create whose reply is lost can still be undone.
	owner := kube.Ref{Kind: kube.ConfigMap, Namespace: e.Namespace, Name: probePrefix + rand.String(10)}
	dependent := owner
	dependent.Name += "-dependent"
	defer e.cleanUp(ctx, dependent, owner)
	if err := e.abandon(ctx, owner, dependent); err != nil {
		return nil, err
	}

	e.waiting("waiting for the garbage collector to remove the probe")
	for started := time.Now(); ; {
		waited := time.Since(started)
		left, err := e.client.Get(ctx, dependent, cluster.Metadata)
		if err != nil {
			return nil, err
		}
		if collected := left == nil || left.Deleting(); collected || waited >= e.GCWait {
			return &Probe{Collected: collected, Seconds: time.Since(started).Round(time.Millisecond).Seconds()}, nil
		}
		if err := cluster.Sleep(ctx, probePoll); err != nil {
			return nil, err
		}
	}
}

// checkRemovable keeps the probe from making what it could not take away.
func (e *examination) checkRemovable(ctx context.Context) error {
	if e.probeBlocker != "" {
		return errors.New(e.probeBlocker + " would refuse to let the probe be deleted")
	}
	for _, verb := range []string{"create", "get", "delete"} {
		if allowed, err := e.client.May(ctx, verb, kube.Scope{Kind: kube.ConfigMap, Namespace: e.Namespace}); err != nil {
			return err
		} else if !allowed {
			return fmt.Errorf("you may not %s ConfigMaps there", verb)
		}
	}
	return nil
}

// abandon leaves a dependent whose owner is gone. It runs to its end, as a cancelled create could land after the clean-up.
func (e *examination) abandon(ctx context.Context, owner, dependent kube.Ref) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeWriteTime)
	defer cancel()
	return probeWriter{e.client}.abandon(ctx, owner, dependent)
}

func (e *examination) cleanUp(ctx context.Context, refs ...kube.Ref) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeWriteTime)
	defer cancel()
	for _, ref := range refs {
		if err := (probeWriter{e.client}).remove(ctx, ref); err != nil {
			e.explained.Insert(ref)
			e.find(Finding{
				Problem: ProbeLeft, Objects: []Object{identify(ref, "")}, Summary: "The probe could not remove its " + ref.Qualified(),
				Cause: err.Error(), Cure: "Clear what refuses the delete, then run:", Commands: e.kubectl(action{verb: "delete", ref: ref}),
			})
		}
	}
}
