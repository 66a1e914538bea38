package differential

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
)

// This file is about strangers that act while tidy runs. The proxy holds tidy meanwhile, so each acts at a known point.

// intruder is a stranger that is created during the run.
type intruder struct {
	stranger
	// redeploys has it take the name of a manifest's object as soon as tidy has freed that. Others come at tidy's first write.
	redeploys bool
}

func (d *draw) drawIntruders(r dice) {
	if d.flags.deleteNamespace {
		return // Kubernetes has no precondition by which tidy could spare what enters a Namespace that goes
	}
	for _, o := range d.chart.objects {
		if o.namespace != string(d.home) {
			continue
		}
		switch {
		case o.role == inManifest && slices.Contains([]kind{configMap, secret, claim, service, deployment}, o.kind) && r.chance(50):
			s := stranger{blueprint: blueprint{ref: o.ref}, manager: drawManager(r), story: "redeployed during the run"}
			s.labels, s.variant = map[string]string{instanceLabel: "next"}, map[kind]variant{deployment: noReplicas}[o.kind]
			d.intruders = append(d.intruders, intruder{s, true})
		// Hooks go last, so tidy has time to see a new user of one.
		case o.role == asHook && !o.isDeleteHook() && !o.generateName && (o.kind == configMap || o.kind == serviceAccount) && r.chance(60):
			s := d.drawUser(r, o.ref, "late-user-of-"+o.name)
			s.story += ", from tidy's first write"
			d.intruders = append(d.intruders, intruder{stranger: s})
		}
	}
	if r.chance(40) {
		s := stranger{blueprint: blueprint{ref: d.home.ref(configMap, "shop-newcomer")}, manager: drawManager(r), story: "made during the run, with the release's instance label"}
		s.labels = map[string]string{instanceLabel: releaseName}
		d.intruders = append(d.intruders, intruder{stranger: s})
	}
}

// intrusion creates a draw's intruders as their moments come.
type intrusion struct {
	*evidence
	mu      sync.Mutex
	waiting []intruder
	err     error
}

func (i *intrusion) rule(ctx context.Context) faultproxy.Rule {
	return func(r *faultproxy.Request) faultproxy.Fault {
		if !changesSomething(r) {
			return faultproxy.None
		}
		i.mu.Lock()
		defer i.mu.Unlock()
		i.waiting = slices.DeleteFunc(i.waiting, func(next intruder) bool {
			if next.redeploys {
				if r.Method != http.MethodDelete || r.URL.Path != i.home.path(next.ref) {
					return false
				}
				r.Land()
			}
			i.err = errors.Join(i.err, i.create(ctx, next))
			return true
		})
		return faultproxy.None
	}
}

func (i *intrusion) create(ctx context.Context, next intruder) error {
	if !next.findsWhatItNeeds(i.before) {
		return nil
	}
	created, err := i.plant(ctx, next.blueprint, next.manager, next.origin())
	if apierrors.IsAlreadyExists(err) {
		return nil // a finalizer still holds the name
	}
	i.intruded[created.UID] = &object{ref: next.ref, uid: created.UID}
	i.strangersCreated = append(i.strangersCreated, next.String())
	return err
}

// changesSomething leaves out access reviews, which are posted too.
func changesSomething(r *faultproxy.Request) bool {
	return r.Writes() && !strings.HasSuffix(r.URL.Path, "reviews")
}

func (e *evidence) wasRedeployed() bool {
	return slices.ContainsFunc(e.intruded.sorted(), func(o *object) bool { return e.chart.find(o.ref) != nil })
}

func (o *oracle) checkIntrudersStayed() {
	for _, live := range o.intruded.sorted() {
		switch outcome := o.real.outcomeOf(live.uid); {
		case o.after.lost(live):
			o.brokeOn(wrongDeletion, live, string(notTheReleases))
		case o.real.code == 0 && o.chart.find(live.ref) != nil && outcome != kept:
			o.brokeOn(leftUnlisted, live, "it has a name from the manifest, and is "+listedAs(outcome))
		}
	}
}
