package differential

import (
	"fmt"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// drawUses has the chart's workloads use its other objects, and adds the objects that real charts have for that purpose.
func (d *draw) drawUses(r dice) {
	for _, o := range d.chart.objects {
		if o.role != inManifest || (o.kind != deployment && o.kind != statefulSet) {
			continue
		}
		if r.chance(50) {
			password := d.add(&chartObject{ref: d.newRef(r, secret), role: inManifest})
			o.uses = append(o.uses, drawUse(r, password.ref))
		}
		if r.chance(40) {
			o.uses = append(o.uses, drawUse(r, d.add(&chartObject{ref: d.newRef(r, claim), role: inManifest}).ref))
		}
		if r.chance(55) {
			hook := d.add(&chartObject{ref: d.newRef(r, pick(r, configMap, serviceAccount)), role: asHook, events: []hookEvent{preInstall}})
			if hook.kind == serviceAccount {
				d.addRightsOf(hook)
			}
			o.uses = append(o.uses, drawUse(r, hook.ref))
		}
		for _, target := range d.chart.objects {
			named := slices.ContainsFunc(o.uses, func(u use) bool { return u.ref == target.ref })
			if d.usableByRelease(target) && !named && (target.kind != serviceAccount || !o.hasAccount()) && r.chance(50) {
				o.uses = append(o.uses, drawUse(r, target.ref))
			}
		}
	}
	if claims := d.usableByStrangers(claim); len(claims) > 0 && r.chance(20) {
		backup := d.add(&chartObject{ref: d.newRef(r, job), role: asHook, events: []hookEvent{postDelete}})
		backup.uses = []use{{pick(r, claims...), volume}}
		if !d.history.hasUninstall() && r.chance(25) {
			backup.image = lab.FailingImage
		}
	}
}

// usableByRelease is true of an object that is there whenever the release's pods start, or whose absence does not stop them.
func (d *draw) usableByRelease(o *chartObject) bool {
	inTime := o.role == inManifest || (slices.Contains(o.events, preInstall) && o.outlivesItsRun())
	kinds := []kind{configMap, secret, claim, serviceAccount}
	if o.role == asHook {
		kinds = append(kinds, job)
	}
	return inTime && o.onlyIn == 0 && !o.generateName && o.namespace == string(d.home) && slices.Contains(kinds, o.kind)
}

// usableByStrangers returns the names of those kinds that the release may give rise to.
func (d *draw) usableByStrangers(kinds ...kind) (names []ref) {
	for _, o := range d.chart.objects {
		switch {
		case o.kind == statefulSet:
			names = append(names, claimOf(o.ref))
		case o == d.operator:
			names = append(names, d.home.ref(secret, generatedSecret))
		case !o.generateName && (o.namespace == string(d.home) || o.kind == clusterRole):
			names = append(names, o.ref)
		}
	}
	return slices.DeleteFunc(names, func(name ref) bool { return !slices.Contains(kinds, name.kind) })
}

func drawUse(r dice, target ref) use {
	return use{target, pick(r, map[kind][]purpose{
		configMap: {volume, environment}, secret: {volume, volume, environment, environment, pullSecret}, claim: {volume},
		serviceAccount: {account}, job: {awaitedJob}, clusterRole: {roleOfBinding}, rbacRole: {roleOfBinding},
	}[target.kind]...)}
}

// drawUsers adds strangers that use the release's objects, most often those that plain Helm would leave.
func (d *draw) drawUsers(r dice) {
	if !r.chance(50) {
		return
	}
	for i, target := range d.usableByStrangers(configMap, secret, claim, serviceAccount, job, clusterRole, rbacRole) {
		percent := 50
		if source := d.chart.find(target); source != nil && source.role == inManifest {
			percent = 12
		}
		if r.chance(percent) {
			d.strangers = append(d.strangers, d.drawUser(r, target, fmt.Sprintf("user-%c", 'a'+i)))
		}
	}
}

func (d *draw) drawUser(r dice, target ref, name string) stranger {
	user := blueprint{ref: d.home.ref(pick(r, pod, deployment, cronJob), name), workload: workload{uses: []use{drawUse(r, target)}}}
	switch {
	case target.kind == rbacRole:
		user.kind = roleBinding
	case target.kind == clusterRole:
		user.ref = pick(r, d.home.ref(clusterRoleBinding, name), d.home.ref(roleBinding, name), ref{roleBinding, d.home.tenantNamespace(), name})
	case user.kind == pod:
		user.image = lab.HangingImage
	case user.kind == deployment:
		user.variant = noReplicas
	}
	return stranger{blueprint: user, manager: drawManager(r), story: "uses " + user.uses[0].String(), needs: &target}
}
