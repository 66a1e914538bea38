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
}

func newTwin(s *site, seed seed, h home) *twin {
	return &twin{site: s, draw: newDraw(seed, h), planted: map[types.UID]origin{}}
}

// build makes the release and its surroundings. The garbage collector is off meanwhile.
func (w *twin) build(ctx context.Context) (err error) {
	if w.admin, err = w.site.newUser(w.helm, w.home); err != nil {
		return err
	}
	for _, stage := range []func(context.Context) error{
		w.createNamespaces, w.createEarlyStrangers, w.deploy, w.runOperator, w.runOperatorsPod, w.uninstallKeepingHistory, w.loseRecords,
		w.installNeighbour, w.createLateStrangers,
	} {
		if err := stage(ctx); err != nil {
			return fmt.Errorf("building %s: %w", w.home, err)
		}
	}
	return nil
}

func (w *twin) plant(ctx context.Context, b blueprint, manager fieldManager, from origin) (metav1.OwnerReference, error) {
	created, err := w.site.create(ctx, w.home, b, manager)
	w.planted[created.UID] = from
	return created, err
}

func (w *twin) createNamespaces(ctx context.Context) error {
	if _, err := w.plant(ctx, blueprint{ref: ref{kind: namespace, name: string(w.home)}}, kubectl, origin{maker: releaseNamespace}); err != nil {
		return err
	}
	tenant := w.home.tenantNamespace()
	if (w.neighbour != nil && w.neighbour.namespace == tenant) || slices.ContainsFunc(w.strangers, func(s stranger) bool { return s.namespace == tenant }) {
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
	rendering := []string{skipValidation}
	if w.postRendered {
		rendering = append(rendering, "--post-renderer="+filepath.Join(w.admin.helm.PluginsDir(), "tidy", "bin", "helm-tidy"),
			"--post-renderer-args=--release-name="+releaseName, "--post-renderer-args=--release-namespace="+string(w.home))
	}
	arguments := map[operation][]string{
		install:         append([]string{first}, rendering...),
		upgrade:         append([]string{second}, rendering...),
		upgradeAndPrune: append([]string{second}, rendering...),
		rollback:        {"1"},
	}
	for i, s := range w.history {
		if s.operation == uninstallKeepHistory || s.operation == loseRecords {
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

// skipValidation spares Helm the reading of the cluster's OpenAPI schema, which is most of its work.
const skipValidation = "--disable-openapi-validation"

// helmTimeout is shorter than patience because Helm 4 now and then misses a change to a hook, and waits all of it out.
const helmTimeout = "--timeout=40s"

// mustRun runs a Helm command, which must fail if and only if it was drawn to fail at some event.
func (w *twin) mustRun(ctx context.Context, failsAt hookEvent, args ...string) error {
	var result exit
	err := until(ctx, func() (awaited string, err error) {
		result, err = w.admin.run(ctx, append(args, helmTimeout)...)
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

func (w *twin) uninstallKeepingHistory(ctx context.Context) error {
	if !w.history.has(uninstallKeepHistory) {
		return nil
	}
	if err := w.mustRun(ctx, "", "uninstall", releaseName, "--keep-history"); err != nil {
		return err
	}
	_, err := w.settle(ctx, deletionsOwed(false))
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
	now, err := w.snapshot(ctx)
	if err != nil {
		return err
	}
	for _, o := range now.sorted() {
		if n.chart.find(o.ref) != nil || o.ref == (ref{secret, n.namespace, recordPrefix(n.name) + "1"}) {
			w.planted[o.uid] = strangerThat("belongs to the release " + n.name + " in " + n.namespace)
			w.strangersCreated = append(w.strangersCreated, o.String()+": "+w.planted[o.uid].story)
		}
	}
	return nil
}

// handOver annotates an object, if it exists, so that Helm lets the neighbour adopt it.
func (w *twin) handOver(ctx context.Context, name ref) error {
	now, err := w.snapshot(ctx)
	if err != nil || now.find(name) == nil {
		return err
	}
	patch := `{"metadata":` + inline(metav1.ObjectMeta{Annotations: map[string]string{
		"meta.helm.sh/release-name": w.neighbour.name, "meta.helm.sh/release-namespace": w.neighbour.namespace,
	}}) + "}"
	_, err = w.site.metadata.Resource(w.home.resource(name.kind)).Namespace(name.namespace).
		Patch(ctx, name.name, types.MergePatchType, []byte(patch), metav1.PatchOptions{FieldManager: "kubectl-annotate"})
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
	now, err := w.snapshot(ctx)
	if err != nil {
		return err
	}
	usable := func(container ref) bool { return now.find(container) != nil && !now.find(container).terminating }
	for _, s := range w.strangers {
		hasNamespace := s.namespace == "" || usable(ref{kind: namespace, name: s.namespace})
		hasKind := s.kind != widget || usable(w.home.widgetCRD())
		if !s.beforeInstall && now.find(s.ref) == nil && hasNamespace && hasKind {
			if err := w.createStranger(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *twin) createStranger(ctx context.Context, s stranger) error {
	w.strangersCreated = append(w.strangersCreated, fmt.Sprintf("%s, by %s: %s", s.ref, s.manager, s.story))
	created, err := w.plant(ctx, s.blueprint, s.manager, strangerThat(s.story))
	if err != nil || s.owns == nil {
		return err
	}
	w.strangersCreated = append(w.strangersCreated, fmt.Sprintf("%s, which that owns", s.owns))
	_, err = w.plant(ctx, blueprint{ref: *s.owns, owners: []metav1.OwnerReference{created}}, operator, strangerThat("owned by "+s.story))
	return err
}
