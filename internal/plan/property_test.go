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

	shop, neighbour := release("shop"), release("shop-2")
	c := truth{others: []*Inventory{neighbour}}
	// The claim's name fits both the set shop-db and the set db.
	set := &ClaimSet{Templates: []string{"data", "data-shop"}}
	for _, text := range texts {
		none := func(*Object) {}
		o := object(text,
			oneOf(t, "helm owner", none, none, ours, ours, of("shop-2", "demo"), of("shop", "other")),
			oneOf(t, "mark", none, none, none, none, isHook, isHook, pinned),
			oneOf(t, "label", none, none, label(track.Release, "shop"), label(track.Instance, "shop"), label(track.Instance, "shop-2")),
			oneOf(t, "state", none, none, none, none, none, deleted(time.Hour, metav1.FinalizerDeleteDependents)))
		for range oneOf(t, "owners", 0, 0, 1, 1, 1, 2, 3) {
			ownedBy(oneOf(t, "owner", append(texts, "Relic/shop-db", "Deployment/shop-gone")...))(o)
			if oneIn(t, "stale", 4) {
				o.Owners[len(o.Owners)-1].UID += " before"
			}
		}
		switch o.Kind {
		case StatefulSet:
			o.Set = set
		case Pod:
			o.Mounts = []string{oneOf(t, "mount", names...)}
		case Job:
			o.Succeeded = o.Created
		}
		listing := Listing{Latest: !oneIn(t, "older", 4), Keep: oneIn(t, "stored keep", 10), Set: o.Set}
		if o.Kind == Deployment {
			listing.Selector = labels.SelectorFromSet(labels.Set{track.Instance: "shop"})
		}
		if oneIn(t, "listed", 3) {
			shop.Manifest[o.Ref] = listing
		} else if oneIn(t, "hook", 4) {
			shop.Hooks[o.Ref] = Hook{Ran: !oneIn(t, "not run", 4)}
		}
		if oneIn(t, "neighbour's", 8) {
			neighbour.Manifest[o.Ref] = Listing{Latest: true, Set: o.Set}
		}
		if !oneIn(t, "already gone", 8) {
			c.objects = append(c.objects, o)
		}
	}
	task := Task{Mode: oneOf(t, "mode", Uninstall, Uninstall, Uninstall, KeptHistory, SweepAll, SweepRelease), Release: shop, Options: Options{DeleteData: oneIn(t, "data", 2)}}
	switch task.Mode {
	case SweepAll:
		task.Release = nil
	case SweepRelease:
		task.Release = &Inventory{ReleaseID: shop.ReleaseID}
	}
	if sweeps(task) {
		task.Jobs = oneIn(t, "jobs", 2)
	}
	return c, task
}

func sweeps(task Task) bool { return task.Mode == SweepAll || task.Mode == SweepRelease }

func (c truth) find(uid types.UID) *Object {
	if i := slices.IndexFunc(c.objects, func(o *Object) bool { return o.UID == uid }); i >= 0 {
		return c.objects[i]
	}
	return nil
}

func drawHidden(t *rapid.T) sets.Set[Kind] {
	return sets.New(rapid.SliceOfN(rapid.SampledFrom(append(namespacedKinds, clusterRole)), 0, 4).Draw(t, "hidden")...)
}

// tied restates the manual's proofs on the whole truth, loosely enough to share no code with the planner.
func (c truth) tied(task Task, o *Object) bool {
	ownersGone := len(o.Owners) > 0 && !slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		live := c.find(owner.UID)
		return owner.Kind == unserved || (live != nil && (!sweeps(task) || !live.Foreground()))
	})
	labelled := len(o.Owners) == 0 && o.Labels[track.Release] == "shop" && o.Namespace == "demo" &&
		slices.Contains([]Kind{Pod, ReplicaSet, Job}, o.Kind)
	switch task.Mode {
	case KeptHistory:
		return ownersGone
	case SweepAll, SweepRelease:
		return ownersGone || o.Foreground() || (task.Jobs && o.Kind == Job) || (task.Release != nil && labelled)
	}
	listing, listed := task.Release.Manifest[o.Ref]
	named := o.Annotations[track.HelmReleaseName] == "shop" && o.Annotations[track.HelmReleaseNamespace] == "demo"
	_, serviceListed := task.Release.Manifest[Ref{Kind: Service, Namespace: o.Namespace, Name: o.Name}]
	return ownersGone || labelled || (listed && (listing.Latest || named)) ||
		(task.Release.Hooks[o.Ref].Ran && o.Annotations[track.HelmHook] != "") ||
		(task.DeleteData && o.Kind == Claim && o.Name == "data-shop-db-0") || (o.Kind == Endpoints && serviceListed)
}

func TestNothingGoesWithoutAProof(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		c.hidden = drawHidden(t)
		p := c.plan(task)
		going, proven := withFate(p, Goes, CascadeDeleted), sets.New[types.UID]()
		for range going {
			for uid := range going {
				o := c.find(uid)
				service := types.UID(strings.Replace(string(uid), "Endpoints/", "Service/", 1))
				if c.tied(task, o) || proven.Has(service) || slices.ContainsFunc(o.Owners, func(owner Owner) bool { return proven.Has(owner.UID) }) {
					proven.Insert(uid)
				}
			}
		}
		require.Empty(t, going.Difference(proven))
	})
}

func TestNothingGuardedIsDeleted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		c.hidden = drawHidden(t)
		p := c.plan(task)
		going := withFate(p, Goes, CascadeDeleted)
		for uid := range withFate(p, Goes) {
			o, reason := c.find(uid), p.Verdict(uid).Reason
			for _, owner := range o.Owners {
				live := c.find(owner.UID)
				excused := reason == ReasonFinished || reason == ReasonForeground || (sweeps(task) && live != nil && live.Foreground())
				require.True(t, excused || going.Has(owner.UID) || (live == nil && owner.Kind != unserved && !c.hidden.Has(owner.Kind)),
					"%s has the owner %s", uid, owner.UID)
			}
			name, namespace := o.Annotations[track.HelmReleaseName], o.Annotations[track.HelmReleaseNamespace]
			copied := o.Kind == ReplicaSet && len(o.Owners) > 0
			require.True(t, copied || o.Annotations[track.HelmResourcePolicy] == "", "%s has a keep policy", uid)
			if task.Release != nil {
				named := name == "shop" && namespace == "demo"
				require.False(t, task.Release.Manifest[o.Ref].Keep, "%s has a stored keep policy", uid)
				require.True(t, copied || name == "" || named, "%s names another release", uid)
				require.True(t, named || !c.others[0].Lists(o.Ref), "another release lists %s", uid)
			}
			withOwner := !sweeps(task) && slices.ContainsFunc(o.Owners, func(owner Owner) bool { return going.Has(owner.UID) })
			if o.Kind == Claim && !withOwner {
				require.True(t, task.DeleteData || reason == ReasonManifest, "%s holds data", uid)
				for _, pod := range c.objects {
					require.False(t, pod.Namespace == o.Namespace && slices.Contains(pod.Mounts, o.Name) && !going.Has(pod.UID), "%s mounts %s", pod.UID, uid)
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
		if task.Mode == Uninstall {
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
		// The manual states this limit: a sweep cannot see that a Job owns an object of an unreadable kind.
		if slices.ContainsFunc(whole.Verdicts, func(v *Verdict) bool { return strings.HasPrefix(v.Detail, "owns ") }) {
			task.Jobs, task.Release = false, nil
			whole = c.plan(task)
		}
		c.hidden = drawHidden(t)
		require.Empty(t, withFate(c.plan(task), Goes).Difference(withFate(whole, Goes)))
	})
}

// play follows the steps as a server without a collector would, but for what only a collector may take.
func (c truth) play(task Task, foreground bool) truth {
	c.traced, c.gone = map[types.UID]Trace{}, sets.New[types.UID]()
	for stage := Admission; stage <= StorageNamespace; {
		p := c.plan(task)
		p.Remember()
		task.Closed = sweeps(task)
		steps := p.Steps(stage)
		for _, v := range p.Verdicts {
			if v.Fate == CascadeDeleted && !v.Deleting() && p.planner.released(v.Object) {
				steps = append(steps, Step{Verdict: v, AwaitsCollector: true})
			}
		}
		if len(steps) == 0 {
			if stage >= CustomResources && len(p.Pending(stage)) > 0 {
				return c // the engine would wait here for ever
			}
			stage++
		}
		for _, step := range steps {
			c.objects = slices.DeleteFunc(slices.Clone(c.objects), func(o *Object) bool { return o.UID == step.UID })
			trace := c.traced[step.UID]
			trace.Sent = true
			c.traced[step.UID] = trace
			if foreground && !step.AwaitsCollector {
				o := clone(step.Object)
				deleted(0, metav1.FinalizerDeleteDependents)(o)
				c.objects = append(c.objects, o)
			} else {
				c.gone.Insert(step.UID)
			}
		}
	}
	return c
}

func TestTheStepsRemoveExactlyWhatWasPlanned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, task := drawCluster(t)
		p := c.plan(task)
		end := c.play(task, task.Mode == Uninstall && oneIn(t, "foreground", 2))
		require.Equal(t, sets.List(withFate(p, Goes, CascadeDeleted)), sets.List(end.gone), describe(c, p))
	})
}

func describe(c truth, p *Plan) string {
	var text strings.Builder
	for _, o := range c.objects {
		fmt.Fprintf(&text, "\n%s owners=%v %v %v %v listed=%v => %s", o.UID, o.Owners, o.Annotations, o.Labels, o.Finalizers,
			p.planner.Release != nil && p.planner.Release.Lists(o.Ref), fates(p)[string(o.UID)])
	}
	return text.String()
}
