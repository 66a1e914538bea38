package plan

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

func finalized(names ...string) edit { return func(o *kube.Object) { o.Finalizers = names } }

var needsOperator = finalized("example.com/cleanup")

// uninstalling plans the uninstall of a release that lists those of the objects that are annotated for it.
func (c truth) uninstalling(shop *inventory.Inventory, objects ...*kube.Object) *Plan {
	for _, o := range objects {
		if _, listed := shop.Manifest[o.Ref]; shop.AnnotatedOn(o) && !listed {
			shop.Manifest[o.Ref] = inventory.Listing{Latest: true}
		}
	}
	c.objects = objects
	return c.plan(Task{Mode: rule.Uninstall, Release: shop, Options: facts.Options{AllowCollateral: true}})
}

func heldBack(p *Plan) []string {
	var held []string
	for _, v := range p.Verdicts {
		if v.Wait != nil {
			held = append(held, string(v.UID))
		}
	}
	return held
}

// operatorAndApp is a release with two workloads, of which only the operator may update the kind.
func operatorAndApp(kind kube.Kind) []*kube.Object {
	return []*kube.Object{
		object("Deployment/operator", ours, having(runsAs("bot"), naming("ConfigMap/operator"))),
		object("Pod/operator", ownedBy("Deployment/operator"), label("app", "operator"), having(runsAs("bot"))),
		object("ServiceAccount/bot", ours), object("ConfigMap/operator", ours), object("Service/operator", ours),
		object("Role/bot", ours, having(granting("update", kind))), object("RoleBinding/bot", ours, having(binding("Role/bot", "bot"))),

		object("Deployment/app", ours, having(runsAs("app"), naming("ConfigMap/app"))),
		object("ServiceAccount/app", ours), object("ConfigMap/app", ours), object("Service/app", ours),
		object("Role/app", ours, having(granting("get", kind))), object("RoleBinding/app", ours, having(binding("Role/app", "app"))),
	}
}

func TestOnlyWhatMayLiftAFinalizerIsHeldBack(t *testing.T) {
	shop := installed()
	shop.Manifest[ref("Service/operator")] = inventory.Listing{Latest: true, Selector: labels.SelectorFromSet(labels.Set{"app": "operator"})}
	p := truth{}.uninstalling(shop, append(operatorAndApp(kube.Ingress), object("Ingress/web", ours, needsOperator))...)
	assert.ElementsMatch(t, []string{
		"Deployment/operator", "Pod/operator", "ServiceAccount/bot", "ConfigMap/operator", "Service/operator", "Role/bot", "RoleBinding/bot",
	}, heldBack(p))
	assert.Equal(t, map[types.UID]Action{"Ingress/web": Delete}, steps(p, First))
}

func TestWhichWorkloadsAreHeldBack(t *testing.T) {
	const definition = "CustomResourceDefinition/widgets.example.com"
	both := []string{"Deployment/app", "Deployment/operator"}
	for name, c := range map[string]struct {
		truth
		mayUpdate kube.Kind
		more      []*kube.Object
		held      []string
	}{
		"none, for someone else's operator": {mayUpdate: kube.Ingress, more: []*kube.Object{object("Widget/subnet", ours, needsOperator)}},
		"none, for Kubernetes' own finalizers": {mayUpdate: kube.Claim, more: []*kube.Object{
			object("PersistentVolumeClaim/data", ours, finalized(kube.ClaimProtection, "foregroundDeletion")),
		}},
		"none, for an object made during the run": {mayUpdate: widget, more: []*kube.Object{object("Widget/again", ours, needsOperator, createdAt(now.AddDate(0, 0, 1)))}},
		"all, if the release ships the CRD":       {mayUpdate: kube.Ingress, more: []*kube.Object{object(definition, ours), object("Widget/db", ours, needsOperator)}, held: both},
		"all, for the collateral of its CRD":      {mayUpdate: kube.Ingress, more: []*kube.Object{object(definition, ours), object("Widget/theirs@other", needsOperator)}, held: both},
		"all, if the rights cannot be told": {
			truth: truth{hidden: sets.New(kube.ClusterRoleBinding)}, mayUpdate: kube.Ingress, more: []*kube.Object{object("Widget/db", ours, needsOperator)}, held: both,
		},
		"the operator, for a dependent's finalizer": {
			mayUpdate: widget, more: []*kube.Object{object("Widget/db", ours), object("Widget/part", ownedBy("Widget/db"), needsOperator)}, held: both[1:],
		},
		"not the one that mounts the object": {
			mayUpdate: kube.Claim, held: both[1:], more: []*kube.Object{
				object("PersistentVolumeClaim/data", ours, needsOperator), object("Deployment/mounts", ours, having(runsAs("bot"), naming("PersistentVolumeClaim/data"))),
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			held := slices.DeleteFunc(heldBack(c.uninstalling(installed(), append(operatorAndApp(c.mayUpdate), c.more...)...)), func(uid string) bool {
				return ref(uid).Kind != kube.Deployment
			})
			assert.ElementsMatch(t, c.held, held)
		})
	}
}

func TestAnOperatorsOwnerWaitsOnlyForTheOtherObjects(t *testing.T) {
	objects := []*kube.Object{
		object("CustomResourceDefinition/widgets.example.com", ours), object("Widget/installation", ours, needsOperator),
		object("Deployment/operator", ownedBy("Widget/installation"), having(runsAs("bot"))),
	}
	p := truth{}.uninstalling(installed(), append(objects, object("Widget/db", ours, needsOperator))...)
	assert.Equal(t, map[types.UID]Action{"Widget/db": Delete}, steps(p, Rest))
	assert.Equal(t, map[types.UID]Action{"Widget/installation": Delete}, steps(truth{}.uninstalling(installed(), objects...), Rest))
}

func TestTheCredentialsOfAResourceOutliveIt(t *testing.T) {
	p := truth{}.uninstalling(installed(), object("Widget/bucket", ours, needsOperator, having(naming("Secret/cloud"))),
		object("Secret/cloud", ours), object("Secret/other", ours))
	assert.Equal(t, []string{"Secret/cloud"}, heldBack(p))
}

func TestTheCSIDriverOutlivesThePodsThatMountIt(t *testing.T) {
	driver := func(s *kube.Spec) { s.Drivers = []string{"disk"} }
	base := []*kube.Object{
		object("CSIDriver/disk", ours), object("DaemonSet/node", ours, having(runsAs("node"))), object("Deployment/web", ours, having(runsAs("web"))),
		object("StorageClass/fast", having(driver)), object("PersistentVolumeClaim/data", having(naming("StorageClass/fast"))),
	}
	for name, c := range map[string]struct {
		volume specEdit
		held   []string
	}{
		"inline":         {driver, []string{"CSIDriver/disk", "DaemonSet/node"}},
		"by a claim":     {naming("PersistentVolumeClaim/data"), []string{"CSIDriver/disk", "DaemonSet/node"}},
		"another driver": {func(s *kube.Spec) { s.Drivers = []string{"nfs"} }, nil},
	} {
		p := truth{}.uninstalling(installed(), append(base, object("Pod/web", ownedBy("Deployment/web"), having(runsAs("web"), c.volume)))...)
		assert.ElementsMatch(t, c.held, heldBack(p), name)
	}
}

// An object goes here once it is deleted and nothing mounts it, so any run that stops short has waited on itself.
func TestHoldingBackNeverDeadlocks(t *testing.T) {
	texts := []string{
		"CustomResourceDefinition/widgets.example.com", "Widget/a", "Widget/b", "Ingress/a", "Secret/a", "PersistentVolumeClaim/a", "PersistentVolumeClaim/b",
		"Deployment/a", "Deployment/b", "DaemonSet/a", "Pod/a", "Pod/b", "CSIDriver/disk", "ServiceAccount/bot", "Role/bot", "RoleBinding/bot",
	}
	rapid.Check(t, func(t *rapid.T) {
		var objects []*kube.Object
		for _, text := range rapid.SliceOfNDistinct(rapid.SampledFrom(texts), 2, len(texts), rapid.ID).Draw(t, "objects") {
			o := object(text, ours, having())
			if len(objects) > 0 && o.Namespace != "" && oneIn(t, "owned", 3) {
				o = object(text, ownedBy(string(oneOf(t, "owner", objects...).UID)), having())
			}
			switch {
			case kube.IsWorkload(o.Kind):
				having(runsAs(oneOf(t, "account", "bot", "app")), naming(oneOf(t, "mount", "Secret/a", "PersistentVolumeClaim/a", "PersistentVolumeClaim/b")))(o)
				o.Spec.Drivers = []string{oneOf(t, "driver", "disk", "nfs")}
			case o.Kind == kube.Role:
				having(granting("update", oneOf(t, "updates", widget, kube.Claim, kube.Pod, kube.Secret, kube.Ingress)))(o)
			case o.Kind == kube.RoleBinding:
				having(binding("Role/bot", "bot"))(o)
			}
			if oneIn(t, "finalizer", 3) {
				needsOperator(o)
			}
			objects = append(objects, o)
		}
		c, shop := truth{memory: new(facts.NewMemory()), gone: sets.New[types.UID]()}, installed()
		if oneIn(t, "rights unknown", 3) {
			c.hidden = sets.New(kube.ClusterRoleBinding)
		}
		for {
			p := c.uninstalling(shop, objects...)
			p.Remember()
			before, next := len(objects), steps(p, Containers)
			for _, step := range p.Steps(Containers) {
				c.memory.NoteSent(step.Object().UID)
				deleted(0, step.Object().Finalizers...)(step.Object())
			}
			live := slices.Clone(objects)
			objects = slices.DeleteFunc(objects, func(o *kube.Object) bool {
				mounted := o.Kind == kube.Claim && slices.ContainsFunc(live, func(pod *kube.Object) bool {
					return pod.Kind == kube.Pod && pod.Spec.Pointers[0].Name == o.Name && pod.Spec.Pointers[0].Kind == kube.Claim && !p.planner.Cluster.Owns(o, pod.UID)
				})
				if o.Deleting() && !mounted {
					c.gone.Insert(o.UID)
				}
				return c.gone.Has(o.UID)
			})
			if len(next) == 0 && len(objects) == before {
				require.Empty(t, p.Pending(Containers), fmt.Sprint(heldBack(p), slices.Collect(maps.Keys(c.gone)), describe(truth{objects: objects}, p)))
				return
			}
		}
	})
}

func TestReleasesGoBeforeThoseThatTheyNeed(t *testing.T) {
	kinds := map[kube.Kind]kube.Type{widget: {Resource: resourceOf(widget)}, kube.Ingress: {Resource: resourceOf(kube.Ingress)}}
	operator := func(name string, kind kube.Kind) *inventory.Inventory {
		return with(release(name), bot(granting("update", kind)), stored("Deployment/"+name, runsAs("bot")))
	}
	app := release("app", "Widget/db", "Ingress/web")
	assert.Equal(t, inventory.Needs, inventory.NewParty(app, nil).NeedFor(inventory.NewParty(release("crds", "CustomResourceDefinition/widgets.example.com"), nil), kinds))
	assert.Equal(t, inventory.Needs, inventory.NewParty(app, nil).NeedFor(inventory.NewParty(release("namespaces", "Namespace/demo"), nil), kinds))
	assert.Equal(t, inventory.MayNeed, inventory.NewParty(app, nil).NeedFor(inventory.NewParty(operator("operator", widget), nil), kinds))
	assert.Equal(t, inventory.MayNeed, inventory.NewParty(app, []kube.Ref{ref("Ingress/web")}).NeedFor(inventory.NewParty(operator("balancer", kube.Ingress), nil), kinds))
	assert.Equal(t, inventory.NoNeed, inventory.NewParty(app, nil).NeedFor(inventory.NewParty(operator("balancer", kube.Ingress), nil), kinds))
	assert.Equal(t, inventory.NoNeed, inventory.NewParty(operator("operator", widget), nil).NeedFor(inventory.NewParty(app, nil), kinds))

	needs := map[[2]string]inventory.Need{{"app", "operator"}: inventory.MayNeed, {"operator", "crds"}: inventory.Needs, {"crds", "operator"}: inventory.MayNeed}
	assert.Equal(t, []string{"b", "app", "a", "operator", "crds"},
		inventory.Order([]string{"crds", "b", "operator", "app", "a"}, func(release, other string) inventory.Need { return needs[[2]string{release, other}] }))
}
