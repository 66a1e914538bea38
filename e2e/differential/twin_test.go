package differential

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/metadata"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// twin is one copy of a draw in the cluster.
type twin struct {
	draw
	site  *site
	admin user
	// planted has the origin of each object that the test created itself, or that the neighbour did.
	planted map[types.UID]origin
	// strangersCreated describes those of the draw's strangers for which there was room.
	strangersCreated []string
	// bound has the claims that have a volume, and volumes the claim of each volume.
	bound   map[types.UID]bool
	volumes map[string]ref
}

func newTwin(s *site, seed seed, h home) *twin {
	d := newDraw(seed, h)
	for _, o := range d.chart.objects {
		if o.variant == disposableClaims && s.cluster.Kubernetes() == lab.Kubernetes125 {
			o.variant = "" // that version drops the retention policy, so the claims are data like any others
		}
	}
	return &twin{site: s, draw: d, planted: map[types.UID]origin{}, bound: map[types.UID]bool{}, volumes: map[string]ref{}}
}

// build makes the release and its surroundings. The garbage collector is off meanwhile.
func (w *twin) build(ctx context.Context) (err error) {
	if w.admin, err = w.newUser(nil); err != nil {
		return err
	}
	err = w.runStages(ctx, w.createNamespaces, w.createEarlyStrangers, w.deploy, w.runOperator, w.runOperatorsPod)
	if err != nil || w.watcher != nil { // the watcher has to be running for the rest
		return err
	}
	return w.finishBuilding(ctx)
}

func (w *twin) finishBuilding(ctx context.Context) error {
	return w.runStages(ctx, w.uninstallInHistory, w.orphanPods, w.loseRecords, w.installNeighbour, w.createLateStrangers, w.provisionVolumes)
}

func (w *twin) runStages(ctx context.Context, stages ...func(context.Context) error) error {
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return fmt.Errorf("building %s: %w", w.home, err)
		}
	}
	return nil
}

func (w *twin) plant(ctx context.Context, b blueprint, manager fieldManager, from origin) (metav1.OwnerReference, error) {
	created, err := w.site.create(ctx, w.home, b, manager)
	if err == nil {
		w.planted[created.UID] = from
	}
	return created, err
}

func (w *twin) createNamespaces(ctx context.Context) error {
	if _, err := w.plant(ctx, blueprint{ref: ref{kind: namespace, name: string(w.home)}}, kubectl, origin{maker: releaseNamespace}); err != nil {
		return err
	}
	if tenant := w.home.tenantNamespace(); len(w.kindsIn(tenant)) > 0 {
		if _, err := w.plant(ctx, blueprint{ref: ref{kind: namespace, name: tenant}}, kubectl, strangerThat("a tenant's Namespace")); err != nil {
			return err
		}
	}
	return until(ctx, func() (string, error) {
		accounts, err := w.site.cluster.Client.CoreV1().ServiceAccounts(string(w.home)).List(ctx, metav1.ListOptions{})
		if err == nil && len(accounts.Items) == 0 {
			return "the default ServiceAccount, without which no pod is admitted", nil
		}
		return "", err
	})
}

func (w *twin) chartPath(name string) string { return filepath.Join(w.site.dir, string(w.home), name) }

// deploy runs the history, short of an uninstall at its end.
func (w *twin) deploy(ctx context.Context) error {
	first, second := w.chartPath("first"), w.chartPath("second")
	for path, version := range map[string]chartVersion{first: firstVersion, second: secondVersion} {
		if err := w.chart.write(path, w.home, version); err != nil {
			return err
		}
	}
	rendering := w.renderingFlags()
	arguments := map[operation][]string{
		install:         append([]string{first}, rendering...),
		upgrade:         append([]string{second}, rendering...),
		upgradeAndPrune: append([]string{second}, rendering...),
		rollback:        {"1"},
	}
	for i, s := range w.history {
		if s.operation == uninstall || s.operation == uninstallKeepHistory || s.operation == loseRecords {
			continue
		}
		// A workload that the next step drops is to have had its pods, on a busy machine too.
		if i > 0 {
			if _, err := w.settle(ctx, creationsOwed); err != nil {
				return err
			}
		}
		command := slices.Concat(strings.Fields(string(s.operation)), []string{releaseName}, arguments[s.operation])
		if err := w.mustRun(ctx, s.failsAt, command...); err != nil {
			return err
		}
	}
	return nil
}

// renderingFlags are the same for each install and upgrade, or an upgrade would roll the pods.
func (w *twin) renderingFlags() []string {
	if !w.postRendered {
		return []string{skipValidation}
	}
	return []string{
		skipValidation, "--post-renderer=" + w.admin.tidyPath(),
		"--post-renderer-args=--release-name=" + releaseName, "--post-renderer-args=--release-namespace=" + string(w.home),
	}
}

// skipValidation spares Helm the reading of the cluster's OpenAPI schema, which is most of its work.
const skipValidation = "--disable-openapi-validation"

// helmTimeout is shorter than patience because Helm 4 now and then misses a change to a hook, and waits all of it out.
const helmTimeout = "--timeout=40s"

// mustRun runs a Helm command, which must fail if and only if it was drawn to fail at some event.
func (w *twin) mustRun(ctx context.Context, failsAt hookEvent, args ...string) error {
	var result exit
	err := until(ctx, func() (awaited string, err error) {
		result, err = w.admin.runHelm(ctx, append(args, helmTimeout)...)
		if strings.Contains(result.stderr, "ensure CRDs are installed first") {
			return "discovery to list the CRD that Helm has just created", nil // it has stored no release yet
		}
		return "", err
	})
	if err != nil {
		return err
	}
	if failed := result.code != 0; failed != (failsAt != "") || !strings.Contains(result.stderr, string(failsAt)) {
		return fmt.Errorf("helm %s did not go as drawn: %s", strings.Join(args, " "), result)
	}
	return nil
}

// runOperator stands in for an operator: it creates the owner chain of each of the chart's objects that exists.
func (w *twin) runOperator(ctx context.Context) error {
	now, err := w.settle(ctx, creationsOwed, deletionsOwed(false))
	if err != nil {
		return err
	}
	for _, root := range w.chart.objects {
		live := now.find(root.ref)
		if live == nil {
			continue
		}
		owner := metav1.OwnerReference{
			APIVersion: w.home.apiVersion(live.kind), Kind: string(live.kind), Name: live.name, UID: live.uid, BlockOwnerDeletion: new(true),
		}
		for depth, link := range root.chain {
			b := blueprint{ref: w.home.ref(link.kind, fmt.Sprintf("%s-child%d", root.name, depth+1)), owners: []metav1.OwnerReference{owner}}
			if err := w.applyMark(ctx, &b, link.mark); err != nil {
				return err
			}
			if owner, err = w.plant(ctx, b, operator, origin{maker: controller, source: root, mark: link.mark}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *twin) applyMark(ctx context.Context, b *blueprint, m mark) error {
	switch m {
	case markedKeep:
		b.annotations = map[string]string{keepAnnotation: "keep"}
	case trackedByArgo:
		b.annotations = argoMarks(b.ref)
	case orphansDependents:
		b.finalizers = []string{metav1.FinalizerOrphanDependents}
	case deletedInForeground:
		b.finalizers = []string{metav1.FinalizerDeleteDependents}
	case neverFinalized:
		b.finalizers = []string{stuckFinalizer}
	case hasSecondOwner:
		second, err := w.plant(ctx, blueprint{ref: w.home.ref(configMap, "co-owner-of-"+b.name)}, kubectl, strangerThat("owns a dependent too"))
		b.owners = append(b.owners, second)
		return err
	}
	return nil
}

func (w *twin) uninstallInHistory(ctx context.Context) error {
	if !w.history.hasUninstall() {
		return nil
	}
	last := w.history[len(w.history)-1].operation
	if err := w.mustRun(ctx, "", append(strings.Fields(string(last)), releaseName)...); err != nil {
		return err
	}
	_, err := w.settle(ctx, deletionsOwed(w.watcher != nil && w.collector))
	return err
}

func (w *twin) loseRecords(ctx context.Context) error {
	if !w.history.has(loseRecords) {
		return nil
	}
	return w.site.cluster.Client.CoreV1().Secrets(string(w.home)).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "owner=helm"})
}

func (w *twin) installNeighbour(ctx context.Context) error {
	n := w.neighbour
	if n == nil {
		return nil
	}
	if n.adopts != nil {
		if err := w.handOver(ctx, *n.adopts); err != nil {
			return err
		}
	}
	path := w.chartPath("neighbour")
	if err := n.chart.write(path, w.home, firstVersion); err != nil {
		return err
	}
	if err := w.mustRun(ctx, "", "install", n.name, path, "--namespace="+n.namespace, skipValidation); err != nil {
		return err
	}
	kinds := []kind{secret}
	for _, o := range n.chart.objects {
		kinds = append(kinds, o.kind)
	}
	now, err := w.snapshotOf(ctx, kinds...)
	if err != nil {
		return err
	}
	for _, o := range now.sorted() {
		if n.chart.find(o.ref) != nil || o.ref == (ref{secret, n.namespace, recordPrefix(n.name) + "1"}) {
			from := strangerThat("belongs to the release " + n.name + " in " + n.namespace)
			if source := n.chart.find(o.ref); source != nil {
				from.uses = source.uses
			}
			from.ofNeighbour = true
			w.planted[o.uid] = from
			w.strangersCreated = append(w.strangersCreated, o.String()+": "+w.planted[o.uid].story)
		}
	}
	return nil
}

// handOver annotates an object, if it exists, so that Helm lets the neighbour adopt it.
func (w *twin) handOver(ctx context.Context, name ref) error {
	now, err := w.snapshotOf(ctx, name.kind)
	if err != nil || now.find(name) == nil {
		return err
	}
	return w.patchMetadata(ctx, name, metav1.ObjectMeta{Annotations: map[string]string{
		"meta.helm.sh/release-name": w.neighbour.name, "meta.helm.sh/release-namespace": w.neighbour.namespace,
	}})
}

func (w *twin) clientFor(name ref) metadata.ResourceInterface {
	return w.site.metadata.Resource(w.home.resource(name.kind)).Namespace(name.namespace)
}

func (w *twin) patchMetadata(ctx context.Context, name ref, added metav1.ObjectMeta) error {
	_, err := w.clientFor(name).Patch(ctx, name.name, types.MergePatchType, []byte(`{"metadata":`+inline(added)+"}"), metav1.PatchOptions{FieldManager: "kubectl-annotate"})
	return err
}

func (w *twin) createEarlyStrangers(ctx context.Context) error {
	for _, s := range w.strangers {
		if s.beforeInstall {
			if err := w.createStranger(ctx, s); err != nil {
				return err
			}
			time.Sleep(time.Second) // timestamps have whole seconds
		}
	}
	return nil
}

func (w *twin) createLateStrangers(ctx context.Context) error {
	if len(w.strangers) == 0 {
		return nil
	}
	var kinds []kind
	for _, s := range w.strangers {
		if kinds = append(kinds, s.kind); s.needs != nil {
			kinds = append(kinds, s.needs.kind)
		}
	}
	now, err := w.snapshotOf(ctx, kinds...)
	if err != nil {
		return err
	}
	for _, s := range w.strangers {
		hasNamespace := s.namespace == "" || s.namespace == string(w.home) || now.has(ref{kind: namespace, name: s.namespace})
		hasKind := s.kind != widget || now.has(w.home.widgetCRD())
		if !s.beforeInstall && now.find(s.ref) == nil && hasNamespace && hasKind && s.findsWhatItNeeds(now) {
			if err := w.createStranger(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *twin) createStranger(ctx context.Context, s stranger) error {
	w.strangersCreated = append(w.strangersCreated, s.String())
	created, err := w.plant(ctx, s.blueprint, s.manager, s.origin())
	if err != nil || s.owns == nil {
		return err
	}
	w.strangersCreated = append(w.strangersCreated, fmt.Sprintf("%s, which that owns", s.owns))
	_, err = w.plant(ctx, blueprint{ref: *s.owns, owners: []metav1.OwnerReference{created}}, operator, strangerThat("owned by "+s.story))
	return err
}
