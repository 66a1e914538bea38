package plan

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// TestMain makes the properties repeatable. -rapid.seed and -rapid.checks still override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func oneOf[T any](t *rapid.T, name string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, name)
}

func oneIn(t *rapid.T, name string, n int) bool {
	return oneOf(t, name, append(make([]bool, n-1), true)...)
}

var containers = []string{"Namespace/demo", "Namespace/other", "CustomResourceDefinition/widgets.example.com"}

// inside reports whether deleting the container deletes the object.
func inside(container, o *kube.Object) bool {
	return (container.Kind == kube.Namespace && o.Namespace == container.Name) || (container.Kind == kube.CRD && o.Kind == widget)
}

// drawCluster makes an ownership graph with cycles, several owners, stale UIDs and owners of unserved
// kinds, from few names, so that look-alikes are common.
func drawCluster(t *rapid.T) (truth, Task) {
	kinds := []string{
		"Pod", "Pod", "ReplicaSet", "Deployment", "StatefulSet", "Job", "Service", "Endpoints", "ConfigMap", "Secret",
		"PersistentVolumeClaim", "Widget", "ClusterRole",
	}
	names := []string{"shop-db", "shop-2-db", "db", "data-shop-db-0"}
	texts := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) string {
		text := oneOf(t, "kind", kinds...) + "/" + oneOf(t, "name", names...)
		if !strings.HasPrefix(text, "ClusterRole") && oneIn(t, "elsewhere", 6) {
			text += "@other"
		}
		return text
	}), 3, 16, rapid.ID).Draw(t, "objects")
	if oneIn(t, "rival sets", 8) {
		texts = sets.List(sets.New(texts...).Insert("StatefulSet/shop-db", "StatefulSet/db", "PersistentVolumeClaim/data-shop-db-0"))
	}
	if oneIn(t, "containers", 3) {
		texts = append(texts, rapid.SliceOfNDistinct(rapid.SampledFrom(containers), 1, 3, rapid.ID).Draw(t, "which")...)
	}

	shop, neighbour := release("shop"), release("shop-2")
	c := truth{others: []*inventory.Inventory{neighbour}}
	// The claim's name fits both the set shop-db and the set db.
	set := &kube.ClaimSet{Templates: []string{"data", "data-shop"}}
	for _, text := range texts {
		none := func(*kube.Object) {}
		o := object(text,
			oneOf(t, "helm owner", none, none, ours, ours, of("shop-2", "demo"), of("shop", "other")),
			oneOf(t, "mark", none, none, none, none, isHook, isHook, pinned),
			oneOf(t, "deployer", none, none, none, none, none, none, none, none, argoTracks, argoKeeps),
			oneOf(t, "manager", none, writtenBy("helm"), writtenBy("helm"), writtenBy("kubectl-create")),
			oneOf(t, "age", none, none, none, func(o *kube.Object) { o.Created = now.Add(-time.Minute) }),
			oneOf(t, "label", none, none, label(track.Release, "shop"), label(track.Instance, "shop"), label(track.Instance, "shop-2")),
			oneOf(t, "state", none, none, none, none, none, none, none, none, orphanFinalizer,
				deleted(time.Hour, metav1.FinalizerDeleteDependents), deleted(time.Hour, metav1.FinalizerDeleteDependents)))
		for range oneOf(t, "owners", 0, 0, 1, 1, 1, 2, 3) {
			ownedBy(oneOf(t, "owner", append(texts, "Relic/shop-db", "Deployment/shop-gone")...))(o)
			if oneIn(t, "stale", 4) {
				o.Owners[len(o.Owners)-1].UID += " before"
			}
		}
		switch o.Kind {
		case kube.StatefulSet:
			o.Set = set
		case kube.Pod:
			having(naming("PersistentVolumeClaim/"+oneOf(t, "mount", names...), oneOf(t, "reads", "Secret/", "ConfigMap/")+oneOf(t, "read", names...)))(o)
		case kube.Claim:
			oneOf(t, "bound", none, bound)(o)
		case kube.Job:
			o.Succeeded = o.Created
		}
		listing := inventory.Listing{Latest: !oneIn(t, "older", 4), Keep: oneIn(t, "stored keep", 10), Set: o.Set}
		if o.Kind == kube.Deployment {
			listing.Selector = labels.SelectorFromSet(labels.Set{track.Instance: "shop"})
		}
		if oneIn(t, "listed", 3) {
			shop.Manifest[o.Ref] = listing
		} else if oneIn(t, "hook", 4) {
			shop.Hooks[o.Ref] = inventory.Hook{Ran: !oneIn(t, "not run", 4)}
		} else if o.Kind == kube.CRD {
			shop.CRDFolder.Insert(o.Ref)
		}
		if oneIn(t, "neighbour's", 8) {
			neighbour.Manifest[o.Ref] = inventory.Listing{Latest: true, Set: o.Set}
		}
		if !oneIn(t, "already gone", 8) {
			c.objects = append(c.objects, o)
		}
	}
	task := Task{Mode: oneOf(t, "mode", rule.Uninstall, rule.Uninstall, rule.Uninstall, rule.KeptHistory, rule.SweepAll, rule.SweepRelease), Release: shop, Options: facts.Options{DeleteData: oneIn(t, "data", 2)}}
	switch task.Mode {
	case rule.SweepAll:
		task.Release = nil
	case rule.SweepRelease:
		task.Release = &inventory.Inventory{ReleaseID: shop.ReleaseID}
	}
	if sweeps(task) {
		task.Jobs, task.MinAge = oneIn(t, "jobs", 2), oneOf(t, "min age", 0, 10*time.Minute)
	} else {
		task.DeleteCRDs, task.DeleteNamespace, task.AllowCollateral = oneIn(t, "crds", 2), oneIn(t, "namespace", 2), oneIn(t, "collateral", 3)
	}
	if task.Mode != rule.SweepAll && oneIn(t, "orphan", 6) {
		task.Cascade = metav1.DeletePropagationOrphan
	}
	return c, task
}

func sweeps(task Task) bool { return task.Mode == rule.SweepAll || task.Mode == rule.SweepRelease }

func (c truth) find(uid types.UID) *kube.Object {
	if i := slices.IndexFunc(c.objects, func(o *kube.Object) bool { return o.UID == uid }); i >= 0 {
		return c.objects[i]
	}
	return nil
}

func drawHidden(t *rapid.T) sets.Set[kube.Kind] {
	return sets.New(rapid.SliceOfN(rapid.SampledFrom(append(slices.Clone(namespacedKinds), kube.ClusterRole)), 0, 4).Draw(t, "hidden")...)
}

// tied restates the manual's proofs on the whole truth, loosely enough to share no code with the planner.
func (c truth) tied(task Task, o *kube.Object) bool {
	ownersGone := len(o.Owners) > 0 && !slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool {
		live := c.find(owner.UID)
		return owner.Kind == unserved || (live != nil && (!sweeps(task) || !live.Foreground()))
	})
	labelled := len(o.Owners) == 0 && o.Labels[track.Release] == "shop" && o.Namespace == "demo" &&
		slices.Contains([]kube.Kind{kube.Pod, kube.ReplicaSet, kube.Job}, o.Kind)
	if sweeps(task) {
		return ownersGone || o.Foreground() || (task.Jobs && o.Kind == kube.Job) || (task.Release != nil && labelled)
	}
	helms := !slices.Contains(o.Managers, "kubectl-create")
	always := ownersGone || (task.Release.Hooks[o.Ref].Ran && o.Annotations[track.HelmHook] != "" && helms) ||
		(task.DeleteData && o.Kind == kube.Claim && o.Name == "data-shop-db-0") ||
		(task.DeleteCRDs && task.Release.CRDFolder.Has(o.Ref) && helms) || (task.DeleteNamespace && o.UID == "Namespace/demo")
	listing, listed := task.Release.Manifest[o.Ref]
	named := o.Annotations[track.HelmReleaseName] == "shop" && o.Annotations[track.HelmReleaseNamespace] == "demo"
	if task.Mode == rule.KeptHistory {
		return always || (listed && !listing.Latest && named)
	}
	marked := o.Annotations[track.HelmReleaseName] != ""
	_, serviceListed := task.Release.Manifest[kube.Ref{Kind: kube.Service, Namespace: o.Namespace, Name: o.Name}]
	return always || labelled || (listed && (named || (listing.Latest && (helms || marked)))) || (o.Kind == kube.Endpoints && serviceListed)
}

func TestNothingGoesWithoutAProof(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		c.hidden = drawHidden(t)
		p := c.plan(task)
		going, proven := withFate(p, Goes, CascadeDeleted, Blocked), sets.New[types.UID]()
		for range going {
			for uid := range going {
				o := c.find(uid)
				service := types.UID(strings.Replace(string(uid), "Endpoints/", "Service/", 1))
				collateral := task.AllowCollateral && slices.ContainsFunc(containers, func(container string) bool {
					return proven.Has(types.UID(container)) && inside(c.find(types.UID(container)), o)
				})
				if c.tied(task, o) || collateral || proven.Has(service) || slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return proven.Has(owner.UID) }) {
					proven.Insert(uid)
				}
			}
		}
		require.Empty(t, going.Difference(proven), describe(c, p))
	})
}

func TestNothingGuardedIsDeleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		c.hidden = drawHidden(t)
		p := c.plan(task)
		going := withFate(p, Goes, CascadeDeleted, Blocked)
		for uid := range withFate(p, Goes) {
			o, why := c.find(uid), p.Verdict(uid).Reason
			listed := why == reason.Manifest || why == reason.Hook
			for _, owner := range o.Owners {
				if live := c.find(owner.UID); live != nil && going.Has(owner.UID) && !listed && why != reason.Finished && why != reason.Foreground {
					require.False(t, live.OrphansDependents() && (live.Deleting() || len(live.Owners) == 0), "%s is shielded by the finalizer of %s", uid, owner.UID)
					require.True(t, task.Cascade == "" || why == reason.Collateral, "%s is a dependent, and the cascade is orphan", uid)
				}
			}
			inLatestManifest := task.Mode == rule.Uninstall && task.Release.Manifest[o.Ref].Latest && why == reason.Manifest
			if len(o.Owners) == 0 && o.Kind != kube.Endpoints && !inLatestManifest {
				require.Empty(t, kube.MarksOf(nil, o.Annotations), "%s has Argo CD's mark", uid)
			}
			if task.MinAge > 0 && !slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return c.find(owner.UID) != nil && c.find(owner.UID).Foreground() }) {
				require.GreaterOrEqual(t, now.Sub(o.Created), task.MinAge, "%s is too young", uid)
			}
			for _, owner := range o.Owners {
				live := c.find(owner.UID)
				excused := why == reason.Finished || why == reason.Foreground || (sweeps(task) && live != nil && live.Foreground())
				require.True(t, excused || going.Has(owner.UID) || (live == nil && owner.Kind != unserved && !c.hidden.Has(owner.Kind)),
					"%s has the owner %s", uid, owner.UID)
			}
			name, namespace := o.Annotations[track.HelmReleaseName], o.Annotations[track.HelmReleaseNamespace]
			copied := o.Kind == kube.ReplicaSet && len(o.Owners) > 0
			require.True(t, copied || o.Annotations[track.HelmResourcePolicy] == "", "%s has a keep policy", uid)
			if task.Release != nil {
				named := name == "shop" && namespace == "demo"
				require.False(t, task.Release.Manifest[o.Ref].Keep, "%s has a stored keep policy", uid)
				require.True(t, copied || name == "" || named, "%s names another release", uid)
				require.True(t, named || !c.others[0].Lists(o.Ref), "another release lists %s", uid)
			}
			withOwner := !sweeps(task) && slices.ContainsFunc(o.Owners, func(owner kube.Owner) bool { return going.Has(owner.UID) })
			if o.Kind == kube.Claim && !withOwner {
				require.True(t, task.DeleteData || inLatestManifest, "%s holds data", uid)
			}
			if o.Kind == kube.Claim && o.Spec != nil && !o.Deleting() {
				require.True(t, task.DeleteData, "%s is bound", uid)
			}
			if !withOwner && len(o.Owners) == 0 && !o.Deleting() && (o.Kind == kube.Claim || !inLatestManifest) {
				for _, pod := range c.objects {
					uses := pod.Kind == kube.Pod && pod.Namespace == o.Namespace && slices.Contains(pod.Spec.Pointers, kube.Pointer{Ref: kube.Ref{Kind: o.Kind, Name: o.Name}})
					stays := !going.Has(pod.UID) && !pod.Deleting() && !p.planner.Cluster.Owns(o, pod.UID)
					require.False(t, uses && stays && why != reason.Collateral, "%s uses %s", pod.UID, uid)
				}
			}
		}
	})
}

func TestTheOrderOfInputDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		shuffled := truth{others: c.others}
		for _, o := range rapid.Permutation(c.objects).Draw(t, "order") {
			o = clone(o)
			o.Owners = rapid.Permutation(o.Owners).Draw(t, "order of owners")
			shuffled.objects = append(shuffled.objects, o)
		}
		first, second := c.plan(task), shuffled.plan(task)
		require.Equal(t, fates(first), fates(second))
		if task.Mode == rule.Uninstall {
			require.Equal(t, first.Untraceable(), second.Untraceable())
		}
		for i, v := range first.Verdicts {
			require.Equal(t, v.Stage, second.Verdicts[i].Stage, v.UID)
		}
	})
}

func TestHidingInformationNeverDeletesMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		whole := c.plan(task)
		c.hidden, c.failing = drawHidden(t), oneIn(t, "failing", 2)
		hiding := c.plan(task)
		if awaitsListing(hiding) || len(hiding.DataAtRisk) > 0 {
			return // the engine does not begin
		}
		// The manual states these limits. A custom kind that cannot be read keeps nothing. Of the kinds that RBAC forbids,
		// only those that may hold data keep their possible owners, and not from what plain Helm deletes.
		if slices.ContainsFunc(c.objects, func(o *kube.Object) bool {
			keepsOwners := !kube.Custom(o.Kind) && (c.failing || (o.Kind == kube.Claim && len(whole.DataAtRisk) == 0))
			return c.hidden.Has(o.Kind) && len(o.Owners) > 0 && !keepsOwners
		}) {
			return
		}
		require.Empty(t, withFate(hiding, Goes).Difference(withFate(whole, Goes)), describe(c, whole))
	})
}

// play follows the steps as a server without a collector would, but for what only a collector may do.
func (c truth) play(task Task, foreground bool) truth {
	c.memory, c.gone = new(facts.NewMemory()), sets.New[types.UID]()
	for stage := Admission; stage <= StorageNamespace; {
		p := c.plan(task)
		p.Remember()
		task.Closed = true
		steps := p.Steps(stage)
		for _, v := range p.Verdicts {
			if v.Fate == CascadeDeleted && !v.Deleting() && collectorsTurn(p, v) {
				steps = append(steps, Step{verdict: *v, awaitsCollector: true})
			}
		}
		if len(steps) == 0 {
			if stage >= Rest && len(p.Pending(stage)) > 0 {
				return c // the engine would wait here for ever
			}
			stage++
		}
		for _, step := range steps {
			c.memory.NoteSent(step.Object().UID)
			if foreground && !step.AwaitsCollector() && !kube.IsContainer(step.Object().Kind) && step.Write().Propagation != metav1.DeletePropagationOrphan {
				c = c.edit(func(o *kube.Object) {
					if o.UID == step.Object().UID {
						deleted(0, metav1.FinalizerDeleteDependents)(o)
					}
				})
			} else {
				c = c.remove(step)
			}
		}
	}
	return c
}

// collectorsTurn reports whether the object has lost every owner, or is the Endpoints of a Service that has gone.
func collectorsTurn(p *Plan, v *Verdict) bool {
	if v.Proof == rule.Collateral.Gives && len(v.Owners) == 0 {
		return false
	}
	return p.planner.released(v.Object) && (v.Proof != rule.Collateral.Gives || !strings.HasPrefix(v.Detail, "is inside"))
}

func (c truth) edit(change edit) truth {
	objects := c.objects
	c.objects = nil
	for _, o := range objects {
		c.objects = append(c.objects, clone(o))
		change(c.objects[len(c.objects)-1])
	}
	return c
}

// remove takes the step's object away, with what is inside it.
func (c truth) remove(step Step) truth {
	c = c.edit(func(o *kube.Object) {
		if step.Write().Propagation == metav1.DeletePropagationOrphan {
			o.Owners = slices.DeleteFunc(o.Owners, func(owner kube.Owner) bool { return owner.UID == step.Object().UID })
		}
	})
	c.objects = slices.DeleteFunc(c.objects, func(o *kube.Object) bool {
		goes := o.UID == step.Object().UID || inside(step.Object(), o)
		if goes {
			c.gone.Insert(o.UID)
		}
		return goes
	})
	return c
}

func TestTheStepsRemoveExactlyWhatWasPlanned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		p := c.plan(task)
		if len(p.Collateral) > 0 && !task.AllowCollateral {
			return // the engine refuses
		}
		if slices.ContainsFunc(c.objects, func(o *kube.Object) bool { return kube.IsContainer(o.Kind) && o.Deleting() }) {
			return // what is inside goes whatever the plan says
		}
		end := c.play(task, task.Mode == rule.Uninstall && task.Cascade == "" && oneIn(t, "foreground", 2))
		require.Equal(t, sets.List(withFate(p, Goes, CascadeDeleted)), sets.List(end.gone), describe(c, p))
	})
}

func TestAContainerTakesNothingThatIsNotPlanned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		c.hidden = drawHidden(t)
		p := c.plan(task)
		going := withFate(p, Goes, CascadeDeleted)
		for _, container := range c.objects {
			for _, o := range c.objects {
				stale := o.Kind == kube.Endpoints && len(o.Managers) == 0
				unseenAndAllowed := c.hidden.Has(o.Kind) && task.AllowCollateral
				if going.Has(container.UID) && !container.Deleting() && inside(container, o) && !stale && !unseenAndAllowed {
					require.True(t, going.Has(o.UID), "%s takes %s%s", container.UID, o.UID, describe(c, p))
				}
			}
		}
	})
}

func describe(c truth, p *Plan) string {
	var text strings.Builder
	fmt.Fprintf(&text, "uninstall=%v sweep=%v hidden=%v %+v", p.planner.mode == rule.Uninstall, p.planner.mode.Evidence != facts.Record, c.hidden, p.planner.Run.Options)
	for _, o := range c.objects {
		fmt.Fprintf(&text, "\n%s owners=%v %v %v %v %v manifest=%v hook=%v => %s", o.UID, o.Owners, o.Annotations, o.Labels, o.Finalizers, o.Managers,
			p.planner.Release.Manifest[o.Ref].Latest, p.planner.Release.Hooks[o.Ref].Ran, fates(p)[string(o.UID)])
	}
	return text.String()
}

func TestNoRuleHoldsForAnObjectThatIsNotRelated(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		p := c.plan(task).planner
		for o := range p.Cluster.All() {
			if slices.Contains(p.related, o) {
				continue
			}
			proof, proven := p.prove(o)
			require.False(t, proven, "%s has the proof %s", o.UID, proof.Reason)
			for _, mention := range task.Mode.Mentions {
				_, found := mention.Find(p.Facts, o)
				require.False(t, found, "%s has the mention %s", o.UID, mention.Name)
			}
		}
	})
}
