package differential

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// drawChart draws a chart with which Helm can make the history. It may well be one that Helm cannot uninstall.
func (d *draw) drawChart(r dice) {
	d.chart.name, d.chart.labelled = "of-"+string(d.home), r.chance(75)
	d.add(&chartObject{ref: d.home.ref(configMap, "shop-settings"), role: inManifest})
	customKind := gadget
	if r.chance(30) && d.drawCRD(r) == inCRDsFolder {
		customKind = widget // Helm can create objects of a chart's own kind only if the CRD is in crds/
	}
	if r.chance(10) {
		d.add(&chartObject{ref: d.newRef(r, pick(r, clusterRole, configMap)), role: inCRDsFolder})
	}
	if r.chance(15) {
		d.drawNamespace(r)
	}
	for range 1 + r.IntN(4) {
		d.drawManifestObject(r, pick(r, configMap, secret, claim, service, serviceAccount, clusterRole,
			deployment, statefulSet, statefulSet, job, customKind, customKind))
	}
	for range r.IntN(4) {
		d.drawHook(r, pick(r, configMap, configMap, secret, claim, claim, serviceAccount, clusterRole, job, job, pod, customKind, customKind))
	}
	d.drawCommonParts(r, customKind)
	d.drawUses(r)
	d.drawOrphans(r)
	if r.chance(35) {
		d.drawOperator(r)
	}
	for _, s := range d.history {
		if s.failsAt != "" {
			d.addFailingHook(r, s.failsAt)
		}
	}
	if !d.history.hasUninstall() && r.chance(3) {
		d.addFailingHook(r, pick(r, preDelete, postDelete))
	}
}

// drawCommonParts adds what real charts often have, and what the rest of the draw would too seldom meet by chance.
func (d *draw) drawCommonParts(r dice, customKind kind) {
	if r.chance(10) { // a database's custom resource, whose operator makes it a claim
		d.add(&chartObject{ref: d.newRef(r, customKind), role: inManifest, chain: []dependent{{kind: claim}}})
	}
	if r.chance(12) { // a hook that an operator has made the owner of a claim
		d.add(&chartObject{ref: d.newRef(r, configMap), role: asHook, events: []hookEvent{preInstall}, chain: []dependent{{kind: claim}}})
	}
	if d.postRendered && r.chance(30) {
		d.drawManifestObject(r, job)
	}
	if (d.flags.keepHistory || d.watcher != nil) && r.chance(60) { // something for a rollback to start, and data for the watcher
		d.drawManifestObject(r, statefulSet)
	}
}

func (d *draw) add(o *chartObject) *chartObject {
	d.chart.objects = append(d.chart.objects, o)
	return o
}

// newRef returns an unused name. Most start with the release's, but nothing may depend on that.
func (d *draw) newRef(r dice, k kind) ref {
	word := strings.TrimPrefix(strings.ToLower(string(k)), "persistentvolume")
	return d.home.ref(k, fmt.Sprintf("%s%s-%c", pick(r, "shop-", "shop-", "shop-", ""), word, 'a'+len(d.chart.objects)))
}

func (d *draw) drawCRD(r dice) role {
	o := d.add(&chartObject{ref: d.home.widgetCRD(), role: pick(r, inCRDsFolder, inCRDsFolder, inManifest, inManifest, asHook)})
	o.keep, o.inSubchart = o.role != inCRDsFolder && r.chance(30), o.role == inCRDsFolder && r.chance(40)
	if o.role == asHook {
		d.drawContainerHook(r, o)
	}
	return o.role
}

func (d *draw) drawNamespace(r dice) {
	o := d.add(&chartObject{ref: ref{kind: namespace, name: d.home.chartNamespace()}, role: pick(r, inManifest, asHook), keep: r.chance(25)})
	if o.role == asHook {
		d.drawContainerHook(r, o)
	}
	if r.chance(50) {
		d.add(&chartObject{ref: ref{configMap, o.name, "shop-remote"}, role: inManifest, keep: r.chance(25)})
	}
}

// drawContainerHook makes a CRD or Namespace a hook that the history runs once, as the rest of the chart relies on it.
func (d *draw) drawContainerHook(r dice, o *chartObject) {
	o.events = []hookEvent{preInstall}
	if !d.history.hasUninstall() && r.chance(60) {
		o.events = append(o.events, pick(r, preDelete, preDelete, postDelete))
	}
	o.policies = pick(r, nil, []deletePolicy{hookFailed})
}

func (d *draw) drawManifestObject(r dice, k kind) {
	o := d.add(&chartObject{ref: d.newRef(r, k), role: inManifest, keep: r.chance(15), onlyIn: d.drawVersion(r)})
	if (k == statefulSet || k == service) && d.history.has(rollback) && o.onlyIn == firstVersion {
		o.onlyIn = 0 // with no collector, the first one's pod or EndpointSlice would stand in the way of the restored one's
	}
	if o.keep && d.history.has(rollback) && o.onlyIn == firstVersion {
		o.onlyIn = 0 // Helm cannot roll back over an object that its resource policy has kept
	}
	if r.chance(20) {
		o.variant = map[kind]variant{statefulSet: disposableClaims, deployment: ephemeralVolume}[k]
	}
	o.inList = !o.keep && r.chance(10)
	if r.chance(8) {
		o.finalizer = pick(r, metav1.FinalizerDeleteDependents, metav1.FinalizerOrphanDependents)
	} else if o.onlyIn == 0 && !o.keep && r.chance(3) {
		o.finalizer = stuckFinalizer
	}
	drawChain(r, o, 40)
}

func (d *draw) drawHook(r dice, k kind) {
	o := d.add(&chartObject{ref: d.newRef(r, k), role: asHook, keep: r.chance(15), onlyIn: d.drawVersion(r)})
	o.events = slices.Clone(pick(r, [][]hookEvent{
		{preInstall}, {preInstall}, {postInstall}, {preInstall, preUpgrade}, {postInstall, postUpgrade},
		{preUpgrade, preRollback}, {postUpgrade, postRollback}, {onTest},
		{preDelete}, {postDelete}, {preInstall, preDelete}, {preInstall, preDelete}, {postInstall, postDelete},
	}...))
	o.policies = pick(r, [][]deletePolicy{
		nil, nil, {beforeHookCreation}, {hookSucceeded}, {hookFailed}, {beforeHookCreation, hookSucceeded}, {hookSucceeded, hookFailed},
	}...)
	switch {
	case (k == job || k == configMap) && d.helm == scene.Helm3 && r.chance(30):
		// Helm 4 cannot apply an object that has no name, and Helm 3 cannot delete one.
		o.generateName, o.policies = true, []deletePolicy{hookFailed}
		o.name = strings.TrimPrefix(o.name, "shop-") + "-" // as in "migrate-": only the stored hook ties it to the release
		return
	case !k.runsToCompletion() && r.chance(15):
		o.inList = true
	}
	if !o.deletedByPolicy() && d.history.timesRun(o.events) > 1 {
		o.policies = []deletePolicy{beforeHookCreation, hookFailed} // or its second run would fail
	}
	if k == serviceAccount && r.chance(60) {
		d.addRightsOf(o)
	}
	drawChain(r, o, 50)
}

// addRightsOf gives a hook's ServiceAccount a Role and a binding, which are hooks of the same events.
func (d *draw) addRightsOf(account *chartObject) {
	role, binding := *account, *account
	role.kind, binding.kind = rbacRole, roleBinding
	role.keep, binding.keep = false, false
	binding.uses = []use{{role.ref, roleOfBinding}, {account.ref, subjectOfBinding}}
	d.add(&role)
	d.add(&binding)
}

func (d *draw) addFailingHook(r dice, event hookEvent) {
	o := d.add(&chartObject{ref: d.newRef(r, job), role: asHook, events: []hookEvent{event}, workload: workload{image: lab.FailingImage}})
	o.policies = pick(r, nil, nil, []deletePolicy{hookFailed})
}

// drawVersion has the upgrade add or drop some objects.
func (d *draw) drawVersion(r dice) chartVersion {
	if !d.history.has(upgrade) {
		return 0
	}
	return pick(r, 0, 0, firstVersion, secondVersion)
}

func drawChain(r dice, owner *chartObject, percent int) {
	if !slices.Contains([]kind{configMap, secret, clusterRole, gadget, widget}, owner.kind) || !r.chance(percent) {
		return
	}
	for left := r.IntN(3); left >= 0; left-- {
		link := dependent{kind: pick(r, configMap, gadget, secret, claim)}
		if left == 0 {
			link.kind = pick(r, configMap, secret, claim, claim)
		}
		switch {
		case left > 0 && r.chance(15):
			link.mark = pick(r, orphansDependents, deletedInForeground)
		case r.chance(20):
			link.mark = pick(r, markedKeep, trackedByArgo, hasSecondOwner)
		case r.chance(2):
			link.mark = neverFinalized
		}
		owner.chain = append(owner.chain, link)
	}
}
