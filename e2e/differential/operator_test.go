package differential

import "context"

// This file is about a chart that runs an operator of its own, whose pod makes a Secret and a Lease and gives them no owner.

const generatedSecret = "webhook-tls"

// drawOperator adds the operator's Deployment, and strangers that it mounts or that resemble its Lease.
func (d *draw) drawOperator(r dice) {
	d.operator = d.add(&chartObject{ref: d.home.ref(deployment, "shop-operator"), role: inManifest, keep: r.chance(8), mounts: []string{generatedSecret}})
	if r.chance(80) {
		d.add(&chartObject{ref: d.home.ref(rbacRole, "shop-writer"), role: inManifest})
		d.add(&chartObject{ref: d.home.ref(roleBinding, "shop-writer"), role: inManifest})
	}
	mounted := func(name, story string, manager fieldManager) *stranger {
		d.operator.mounts = append(d.operator.mounts, name)
		s := d.addStranger(d.home.ref(secret, name), "mounted by the release, but "+story)
		s.manager = manager
		return s
	}
	if r.chance(40) {
		mounted("supplied", "put there for it", pick(r, kubectl, syncTool))
	}
	if r.chance(25) {
		mounted("older", "older than the release", operator).beforeInstall = true
	}
	if r.chance(30) {
		mounted("shared", "also by a stranger", operator)
		d.addStranger(d.home.ref(deployment, "consumer"), "mounts a Secret that the release mounts").mounts = []string{"shared"}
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
	return d.chart.find(d.home.ref(roleBinding, "shop-writer")) != nil
}

// runOperatorsPod makes what the operator's pod would, if the history has got as far as starting it.
func (w *twin) runOperatorsPod(ctx context.Context) error {
	if w.operator == nil {
		return nil
	}
	now, err := w.snapshot(ctx)
	if err != nil {
		return err
	}
	for _, holder := range now.filter(func(o *object) bool { return o.kind == pod && w.originOf(o, now).source == w.operator }) {
		for _, b := range []blueprint{{ref: w.home.ref(secret, generatedSecret)}, {ref: w.home.ref(lease, "leader"), holder: holder.name + "_0c1d"}} {
			if _, err := w.plant(ctx, b, operator, origin{maker: itsPod, source: w.operator}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *evidence) guardOfGenerated(o *object) guard {
	switch {
	case e.podsStay(e.operator):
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
		if o.origin(live).maker == itsPod && o.history.installed() && o.ownGuard(live) == "" && !o.after.lost(live) {
			o.brokeOn(notRemoved, live, listedAs(o.real.outcomeOf(live.uid)))
		}
	}
}
