package differential

import (
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// fieldManager is the program that the API server records as an object's writer.
type fieldManager string

const (
	kubectl  fieldManager = "kubectl-create"
	argoCD   fieldManager = "argocd-controller"
	operator fieldManager = "widget-operator"
	syncTool fieldManager = "external-secrets"
	// Most operators write under this name, and every Python program, Ansible among them, under the next.
	anyOperator      fieldManager = "manager"
	anyPythonProgram fieldManager = "OpenAPI-Generator"
)

// drawManager picks a program that is not the release's. Some have names that no list of tools could know.
func drawManager(r dice) fieldManager {
	return pick(r, kubectl, "kubectl-client-side-apply", anyOperator, anyPythonProgram, "Go-http-client", "timoni", "acme-deployer")
}

// stranger is an object that is not the release's. It is created only if its name is free, and its namespace, its kind
// and what it uses exist.
type stranger struct {
	blueprint
	manager fieldManager
	// story says how it resembles the release's objects, or is in their way.
	story string
	// beforeInstall has it there first. Other strangers come after the release's history.
	beforeInstall bool
	// owns is a Secret that an operator creates for it.
	owns *ref
	// needs is the object that it is there to use.
	needs *ref
}

func (s stranger) String() string { return fmt.Sprintf("%s, by %s: %s", s.ref, s.manager, s.story) }

func (s stranger) origin() origin { return origin{maker: someoneElse, story: s.story, uses: s.uses} }

func (s stranger) findsWhatItNeeds(now snapshot) bool { return s.needs == nil || now.has(*s.needs) }

// neighbour is another Helm release, installed after the release's history.
type neighbour struct {
	name, namespace string
	chart           chart
	// adopts is an object of the release's manifest that the neighbour takes over.
	adopts *ref
}

func (d *draw) drawStrangers(r dice) {
	for _, o := range d.chart.objects {
		d.drawNamesake(r, o)
		switch {
		case o.kind == namespace && r.chance(60):
			d.addStranger(ref{pick(r, secret, configMap, claim), o.name, "theirs"}, "in the chart's Namespace")
		case o.kind == crd && r.chance(60):
			where := pick(r, d.home.tenantNamespace(), d.home.tenantNamespace(), string(d.home))
			d.addStranger(ref{widget, where, "certificate"}, "a tenant's object of the chart's CRD").owns = &ref{secret, where, "private-key"}
		case o.kind == statefulSet && r.chance(30):
			d.addStranger(d.home.ref(claim, "data-"+o.name+pick(r, "-7", "-backup")), "named like a StatefulSet's claim")
		}
	}
	if r.chance(30) {
		s := d.addStranger(d.home.ref(pick(r, configMap, secret, claim, deployment, gadget), "shop-lookalike"), "has the release's instance label")
		s.labels, s.manager = map[string]string{instanceLabel: releaseName}, pick(r, operator, drawManager(r))
		if s.kind == secret && d.mayCreateSecrets() {
			s.manager = kubectl // or nothing would tell it from one that the release has generated
		}
	}
	if r.chance(10) || (d.postRendered && r.chance(30)) {
		s := d.addStranger(d.home.ref(job, "shop-import"), "rendered through the post-renderer by Argo CD")
		s.labels = map[string]string{instanceLabel: releaseName, tidyReleaseLabel: releaseName, tidyNamespaceLabel: string(d.home)}
		s.annotations, s.manager = argoMarks(s.ref), argoCD
		if r.chance(50) {
			s.annotations, s.manager, s.story = nil, kubectl, "a person's copy of a post-rendered Job"
		}
	}
	d.drawUsers(r)
	if r.chance(15) {
		d.drawNeighbour(r)
	}
}

func (d *draw) addStranger(name ref, story string) *stranger {
	d.strangers = append(d.strangers, stranger{blueprint: blueprint{ref: name}, manager: kubectl, story: story})
	return &d.strangers[len(d.strangers)-1]
}

// drawNamesake gives a stranger the name of one of the chart's objects. The name is free if the install failed, the hook
// has not run or has been deleted, the upgrade dropped the object, or the release has been uninstalled.
func (d *draw) drawNamesake(r dice, o *chartObject) {
	switch {
	case o.role == inCRDsFolder:
		if d.helm == scene.Helm3 && r.chance(10) { // Helm 4 would apply its own over it
			s := d.addStranger(o.ref, "was there first, so Helm skipped the one in crds/")
			s.beforeInstall, s.labels = true, map[string]string{"team": "platform"} // with no field, only its age would tell it apart
		}
	case o.kind.container() || o.kind == statefulSet || o.kind == roleBinding || !r.chance(35):
	case d.watcher != nil && o.role == inManifest && !r.chance(30): // with such a name taken, the watcher may do nothing
	case o.generateName:
		d.addStranger(ref{o.kind, o.namespace, o.name + "mine"}, "starts with a hook's generateName")
	case o.role == asHook && r.chance(60):
		s := d.addStranger(o.ref, "Argo CD's hook of the same name")
		s.annotations, s.manager = argoMarks(o.ref), argoCD
		s.annotations[hookAnnotation] = commaSeparated(o.events)
	default:
		s := d.addStranger(o.ref, "made by hand, with the name of the chart's "+string(o.role)+" object")
		s.labels = map[string]string{instanceLabel: pick(r, "manual", releaseName)}
		if o.kind != secret || !d.mayCreateSecrets() { // or, once its revision is pruned, it would pass for a generated one
			s.manager = drawManager(r)
		}
		s.variant = map[kind]variant{deployment: noReplicas}[o.kind]
	}
}

func argoMarks(tracked ref) map[string]string {
	return map[string]string{
		argoTrackingAnnotation: "other:" + resources[tracked.kind].Group + "/" + string(tracked.kind) + ":" + tracked.namespace + "/" + tracked.name,
	}
}

func (d *draw) drawNeighbour(r dice) {
	d.neighbour = &neighbour{name: "shop-2", namespace: string(d.home)}
	own := d.home.ref(pick(r, configMap, deployment), "shop-2-web")
	if r.chance(30) {
		d.neighbour.name, d.neighbour.namespace = releaseName, d.home.tenantNamespace()
		own = ref{configMap, d.neighbour.namespace, "shop-settings"}
	}
	objects := []*chartObject{{ref: own, role: inManifest}}
	if usable := d.usableByStrangers(configMap, secret, claim); own.kind == deployment && len(usable) > 0 {
		objects[0].uses = []use{drawUse(r, pick(r, usable...))}
	}

	// It may also have one of the release's objects, if that is simple enough to change hands.
	shareable := slices.DeleteFunc(slices.Clone(d.chart.objects), func(o *chartObject) bool {
		reachable := o.kind == clusterRole || o.namespace == d.neighbour.namespace
		return !reachable || !slices.Contains([]kind{configMap, secret, serviceAccount, clusterRole}, o.kind) ||
			o.role == inCRDsFolder || o.generateName || o.finalizer != "" || len(o.chain) > 0
	})
	if len(shareable) > 0 && r.chance(70) {
		shared := pick(r, shareable...)
		copied := &chartObject{ref: shared.ref, role: shared.role}
		if shared.role == asHook {
			copied.events = []hookEvent{preInstall}
		} else {
			d.neighbour.adopts = &shared.ref
		}
		objects = append(objects, copied)
		d.strangers = slices.DeleteFunc(d.strangers, func(s stranger) bool { return s.ref == shared.ref })
	}
	d.neighbour.chart = chart{name: "neighbour", objects: objects}
}
