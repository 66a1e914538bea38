package differential

import "context"

// This file is about a chart that runs an operator of its own, whose pod makes a Secret and a Lease and gives them no owner.

const (
	generatedSecret = "webhook-tls"
	operatorsRole   = "shop-writer"
)

// sign is what shows that the operator wrote its Secret.
type sign string

const (
	managerIsItsImage sign = "the field manager is the name of its image"
	hasInstanceLabel  sign = "the Secret has the release's instance label"
	namedByItsRole    sign = "its Role names the Secret"
)

// drawOperator adds the operator's Deployment, and strangers that it mounts or that resemble its Lease.
func (d *draw) drawOperator(r dice) {
	d.operator = d.add(&chartObject{ref: d.home.ref(deployment, "shop-operator"), role: inManifest, keep: r.chance(8)})
	d.operator.image = "registry.example.com/" + string(operator) + ":1.0"
	d.operator.uses = []use{{d.home.ref(secret, generatedSecret), volume}}
	d.operatorsSign = pick(r, managerIsItsImage, managerIsItsImage, hasInstanceLabel, namedByItsRole)
	if r.chance(80) {
		role := d.add(&chartObject{ref: d.home.ref(rbacRole, operatorsRole), role: inManifest})
		if d.operatorsSign == namedByItsRole {
			role.writes = generatedSecret
		}
		d.add(&chartObject{ref: d.home.ref(roleBinding, operatorsRole), role: inManifest}).uses =
			[]use{{role.ref, roleOfBinding}, {d.home.ref(serviceAccount, "default"), subjectOfBinding}}
	}
	mounted := func(name, story string, manager fieldManager) *stranger {
		s := d.addStranger(d.home.ref(secret, name), "mounted by the release, but "+story)
		s.manager = manager
		d.operator.uses = append(d.operator.uses, use{s.ref, volume})
		return s
	}
	if r.chance(60) {
		mounted("supplied", "put there for it", pick(r, syncTool, drawManager(r), drawManager(r)))
	}
	if r.chance(25) {
		mounted("older", "older than the release", operator).beforeInstall = true
	}
	if r.chance(30) {
		mounted("shared", "also by a stranger", operator)
		d.addStranger(d.home.ref(deployment, "consumer"), "mounts a Secret that the release mounts").uses = []use{{d.home.ref(secret, "shared"), volume}}
	}
	if r.chance(40) {
		d.addStranger(d.home.ref(secret, generatedSecret+"-copy"), "named like the generated Secret").manager = operator
	}
	if r.chance(50) {
		s := d.addStranger(d.home.ref(lease, "other-leader"), "held by a pod that is named like the release's")
		s.holder, s.manager = "shop-operator-extras-7d9c5b6f4-x2x9z_0c1d", operator
	}
}

func (d draw) mayCreateSecrets() bool {
	return d.chart.find(d.home.ref(roleBinding, operatorsRole)) != nil
}

func (e *evidence) podsStay(workload *chartObject) bool {
	return e.before.find(workload.ref) != nil &&
		(workload.keep || e.flags.cascade == orphan || (e.history.has(loseRecords) && !e.flags.deleteAbandoned))
}

// runOperatorsPod makes what the operator's pod would, if the history has got as far as starting it.
func (w *twin) runOperatorsPod(ctx context.Context) error {
	if w.operator == nil {
		return nil
	}
	now, err := w.snapshotOf(ctx, replicaSet, pod)
	if err != nil {
		return err
	}
	generated, manager := blueprint{ref: w.home.ref(secret, generatedSecret)}, operator
	if w.operatorsSign != managerIsItsImage {
		manager = anyOperator
	}
	if w.operatorsSign == hasInstanceLabel {
		generated.labels = map[string]string{instanceLabel: releaseName}
	}
	for _, holder := range now.filter(func(o *object) bool { return o.kind == pod && w.originOf(o, now).source == w.operator }) {
		for _, b := range []blueprint{generated, {ref: w.home.ref(lease, "leader"), holder: holder.name + "_0c1d"}} {
			if _, err := w.plant(ctx, b, manager, origin{maker: itsPod, source: w.operator}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evidence) guardOfGenerated(o *object) guard {
	switch {
	case e.podsStay(e.operator) && len(e.before.filter(func(live *object) bool { return live.kind == pod && e.origin(live).source == e.operator })) > 0:
		return podStays
	case o.kind == lease:
		return ""
	case !e.flags.deleteGenerated:
		return needsGenerated
	case !e.mayCreateSecrets():
		return notShownToBeOurs
	}
	return ""
}

func (o *oracle) checkWhatItsPodMadeWent() {
	for _, live := range o.before.sorted() {
		if o.origin(live).maker == itsPod && o.history.installed() && o.mustNotStay(live) && !o.after.lost(live) {
			o.brokeOn(notRemoved, live, listedAs(o.real.outcomeOf(live.uid)))
		}
	}
}
