package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/action"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// trial is one chart's life on a cluster.
type trial struct {
	*helm
	target   uninstall.Target
	client   *cluster.Client
	store    *release.Store
	rendered *rendering
	// capabilities are the flags with which `helm template` renders what `helm install` would.
	capabilities []string
	result       *Verification
	found        leftovers
	// absent are the objects outside the namespace that were seen not to exist, and so are the release's once they do.
	absent sets.Set[kube.Ref]
}

// OnCluster installs, upgrades and uninstalls the chart in a new namespace. It then removes all that it has made,
// even if a step has failed or the context has been cancelled.
func OnCluster(ctx context.Context, target uninstall.Target, options Options) *Verification {
	h, err := options.prepare("verify-" + rand.String(6))
	if err != nil {
		return Failed(err)
	}
	defer h.close()
	t := &trial{helm: h, target: target, result: &Verification{Namespace: h.name}, found: leftovers{}, absent: sets.New[kube.Ref]()}
	if err := t.check(ctx); err != nil {
		return Failed(err)
	}
	t.result.rendered = t.rendered
	deployErr := t.deploy(ctx)

	always := context.WithoutCancel(ctx)
	history, err := t.readHistory(always)
	if err = cmp.Or(deployErr, err); err == nil {
		err = t.uninstall(ctx, history)
	}
	if ctx.Err() != nil {
		err = errInterrupted
	}
	cleanErr := t.cleanUp(always, history, err == nil)
	// What cannot be removed is usually one of the leftovers, which are then the news.
	if cleanErr != nil && t.result.close(t.found, t.Allow, err).ExitCode() == uninstall.ExitRemaining {
		t.result.Warnings, cleanErr = append(t.result.Warnings, "Verify "+cleanErr.Error()), nil
	}
	return t.result.close(t.found, t.Allow, errors.Join(err, cleanErr))
}

func (t *trial) say(message string, waiting bool) {
	if t.target.Progress != nil {
		t.target.Progress(uninstall.Progress{Message: message, Waiting: waiting})
	}
}

func (t *trial) namespace() kube.Ref { return kube.Ref{Kind: kube.Namespace, Name: t.name} }

// check renders the chart for the cluster, and refuses if it would touch an object that is there already.
func (t *trial) check(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	if t.client, err = cluster.Connect(ctx, t.target.Config); err != nil {
		return fmt.Errorf("%w; --offline needs no cluster", err)
	}
	if t.store, err = release.Open(t.client, t.name, "secret", t.target.CacheDir); err != nil {
		return err
	}
	if t.capabilities, err = t.readCapabilities(); err != nil {
		return fmt.Errorf("reading the cluster's API versions: %w", err)
	}
	if t.rendered, err = t.render(ctx, t.client.Types(), t.capabilities); err != nil {
		return err
	}
	existing, err := t.existing(ctx, slices.Concat(t.rendered.all(), t.lookedUp(ctx, t.first())))
	switch {
	case err != nil:
		return fmt.Errorf("%w; nothing was installed", err)
	case existing != "":
		return fmt.Errorf("the chart renders what the cluster has already: %s. Verify could change or delete that, so nothing was installed. "+
			"Use a cluster without it, or --offline", existing)
	}
	return nil
}

func (t *trial) readCapabilities() ([]string, error) {
	server, err := discovery.NewDiscoveryClientForConfig(t.client.Config())
	if err != nil {
		return nil, err
	}
	version, err := server.ServerVersion()
	if err != nil {
		return nil, err
	}
	versions, err := action.GetVersionSet(server)
	flags := []string{"--kube-version=" + version.GitVersion}
	for _, served := range versions {
		flags = append(flags, "--api-versions="+served)
	}
	return flags, err
}

func (t *trial) deploy(ctx context.Context) error {
	timeout := "--timeout=" + t.Timeout.String()
	t.say(fmt.Sprintf("installing %s in namespace %s", t.first().Ref, t.name), false)
	if _, err := t.run(ctx, "install", t.first(), "--create-namespace", timeout); err != nil {
		return err
	}
	if err := t.awaitPods(ctx); err != nil {
		return err
	}
	if err := t.checkUpgrade(ctx); err != nil {
		return err
	}
	t.say("upgrading to "+t.Chart.Ref, false)
	if _, err := t.run(ctx, "upgrade", t.Chart, timeout); err != nil {
		return err
	}
	return t.awaitPods(ctx)
}

// readHistory always returns an inventory. Helm installs crds/ before it stores a record, and does not record
// the crds/ folders of subcharts, so those come from the rendered chart.
func (t *trial) readHistory(ctx context.Context) (*release.History, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	_ = t.client.Discover(ctx) // for the chart's CRDs; History fails if a kind is missing
	history, err := t.store.History(ctx, t.name)
	if history == nil {
		history = &release.History{Inventory: &inventory.Inventory{ReleaseID: t.id(), CRDFolder: sets.New[kube.Ref]()}}
	}
	for _, o := range t.rendered.crdFolder {
		history.CRDFolder.Insert(o.Ref)
	}
	return history, err
}

func (t *trial) id() kube.ReleaseID { return kube.ReleaseID{Name: t.name, Namespace: t.name} }

// collectorWait is long enough that whatever the engine has to remove would have stayed for good.
const collectorWait = 2 * time.Minute

func (t *trial) newEngine(listed *inventory.Inventory, record engine.Record, options facts.Options, wait time.Duration) *engine.Engine {
	return engine.New(t.client, engine.Config{
		Task:  plan.Task{Mode: rule.Uninstall, Release: listed, Options: options},
		Reach: engine.ReleaseReach(listed, t.client.Types()), Record: record, Others: t.store.Others(sets.New(t.id())), CollectorWait: wait,
		Notify: func(level engine.Level, message string) { t.say(message, level == engine.Waiting) },
	})
}

// uninstall notes what did not go by Helm's own steps or by the collector. It keeps the history,
// so that `helm tidy uninstall` can finish if verify is killed.
func (t *trial) uninstall(ctx context.Context, history *release.History) error {
	limited, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	history.Keep = true
	// What was generated goes now, because its proof may go with the release.
	e := t.newEngine(history.Inventory, history.Record(), facts.Options{OnTrial: true, KeepHistory: true, DeleteGenerated: true, DeleteWebhooks: true}, min(collectorWait, t.Timeout/2))
	err := e.StepUntil(limited, engine.Phase.Done)
	_, inHook := errors.AsType[*engine.HookError](err)
	switch {
	case errors.Is(err, engine.ErrRefused):
		return errors.New("uninstalling: " + refusal(e.Plan()))
	case err != nil && (inHook || !e.Phase().DeletesBegun() || e.Phase() == engine.PostDeleteHooks || (limited.Err() == nil && !errors.Is(err, engine.ErrStuck))):
		return fmt.Errorf("uninstalling: %w", cmp.Or(e.UnfinishedHook(ctx, errors.New("--timeout ran out")), err))
	}
	outcomes := e.Outcomes()
	e.Explain(ctx, outcomes)
	t.found = t.rendered.explain(outcomes, t.name)
	gaps, _ := e.Gaps()
	for _, gap := range gaps {
		if gap.Needed || gap.Namespace == t.name {
			t.result.NotChecked = append(t.result.NotChecked, uninstall.NotChecked{Resource: gap.Resource, Namespace: gap.Namespace, Error: gap.Err.Error(), Needed: true})
		}
	}
	if err != nil && len(t.found) == 0 {
		return fmt.Errorf("uninstalling: %w", err)
	}
	return nil
}

func refusal(planned *plan.Plan) string {
	if len(planned.Collateral) == 0 {
		return "a delete hook would replace an object that must stay"
	}
	return fmt.Sprintf("Helm would delete %s, which %s", planned.Collateral[0].Container, planned.Collateral[0])
}

// cleanUp removes what is left of the release, and its namespace. If it was uninstalled, whatever else is
// still in the namespace is a leftover too.
func (t *trial) cleanUp(ctx context.Context, history *release.History, uninstalled bool) error {
	limited, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	t.say("removing namespace "+t.name+", and what is left", false)
	listed := *history.Inventory
	listed.StorageNamespace = "" // the records need no purge of their own
	e := t.newEngine(&listed, engine.Record{}, facts.Options{
		Disposable: true, DeleteData: true, DeleteCRDs: true, DeleteKeptCRDs: true, DeleteNamespace: true, DeleteWebhooks: true, DeleteGenerated: true,
	}, time.Second)
	err := e.StepUntil(limited, func(phase engine.Phase) bool { return phase == engine.Planned })
	if err == nil && uninstalled {
		t.found.addUnlisted(e.View().World, e.Outcomes(), history.Inventory)
	}
	if errors.Is(err, engine.ErrRefused) {
		err = errors.New(refusal(e.Plan()))
	} else if err == nil {
		err = e.StepUntil(limited, engine.Phase.Done)
	}
	var left []string
	for _, o := range e.Outcomes() {
		if !o.Gone && (o.Ref == t.namespace() || t.rendered.made(o, t.name)) {
			left = append(left, o.Qualified())
		}
	}
	if err == nil && len(left) == 0 {
		return nil
	}
	pinned := hint.Cluster{Context: t.target.Context, PinContext: t.target.PinContext, Server: t.target.Server, Kubeconfig: t.target.Kubeconfig}
	what := cmp.Or(hint.Enumerate(left, 10), "namespace "+t.name)
	if err != nil && limited.Err() == nil {
		what += " (" + err.Error() + ")"
	}
	return fmt.Errorf("could not remove %s. To see what holds it, run: %s", what, pinned.Tidy("doctor", t.name, false))
}
