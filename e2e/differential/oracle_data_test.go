package differential

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// This file is the oracle's reading of "data goes only with --delete-data".

// isData reports whether the object needs --delete-data. Passwords are judged apart, by isPassword.
func (e *evidence) isData(o *object) bool {
	from := e.origin(o)
	switch {
	case o.kind == claim:
		return !e.isDisposable(o) && (e.bound[o.uid] || !e.inLatestManifest(o))
	case o.kind != secret && !o.kind.custom():
		return false
	case from.maker == controller:
		return e.history.has(loseRecords) // with no record to go by, tidy is more careful
	default:
		return from.maker == theChart && from.source.role == asHook
	}
}

// isDisposable reports whether the chart says that the claim is to go with its StatefulSet or pod.
func (e *evidence) isDisposable(o *object) bool {
	from := e.origin(o)
	return o.kind == claim && from.maker == controller && from.source.variant != "" && len(o.owners) > 0
}

// holdsVolume is true of a bound claim that the chart does not call disposable.
func (e *evidence) holdsVolume(o *object) bool {
	return e.bound[o.uid] && !o.terminating && !e.isDisposable(o)
}

// isPassword reports whether the Secret must stay because a live workload of the release uses it beside a kept claim.
func (e *evidence) isPassword(o *object) bool {
	return o.kind == secret && !e.flags.deleteData && slices.ContainsFunc(e.before.sorted(), func(user *object) bool {
		return e.origin(user).ofTheRelease() && e.usesBesideClaim(e.usesOf(user), o, func(c *object) bool { return e.origin(c).ofTheRelease() })
	})
}

// mayBePassword is wider: the workload may be only in a stored manifest, and the claim may stay for any reason. With no
// record, nothing need show which Secrets the pods used, so any claim counts.
func (e *evidence) mayBePassword(o *object) bool {
	if e.history.has(loseRecords) {
		return o.kind == secret && len(e.after.filter(func(c *object) bool { return c.kind == claim && c.namespace == o.namespace })) > 0
	}
	return o.kind == secret && slices.ContainsFunc(e.chart.objects, func(user *chartObject) bool {
		uses := e.withImpliedUses(user.ref, user.uses)
		if user.kind == statefulSet { // it would take a stranger's claim of that name if it were scaled up
			uses = append(uses, use{ref{claim, user.namespace, "data-" + user.name + "-7"}, volume})
		}
		return e.usesBesideClaim(uses, o, func(c *object) bool { return !e.after.lost(c) })
	})
}

func (e *evidence) usesBesideClaim(uses []use, password *object, counts func(claim *object) bool) bool {
	reads := slices.Contains(uses, use{password.ref, volume}) || slices.Contains(uses, use{password.ref, environment})
	return reads && slices.ContainsFunc(uses, func(u use) bool {
		mounted := e.before.find(u.ref)
		return mounted != nil && e.holdsVolume(mounted) && counts(mounted)
	})
}

// checkBoundClaimsStayed has no excuse for an owner, a Namespace or another flag, and holds for strangers' claims too.
func (o *oracle) checkBoundClaimsStayed() {
	for _, live := range o.before.filter(o.holdsVolume) {
		if o.after.lost(live) && !o.flags.deleteData {
			o.brokeOn(dataLost, live, "it was bound")
		}
	}
}

// wouldLoseBoundClaim reports whether a bound claim would go with an owner or a Namespace, for which tidy is to refuse.
func (o *oracle) wouldLoseBoundClaim() bool {
	var goes func(live *object) bool
	goes = func(live *object) bool {
		container := o.before.find(ref{kind: namespace, name: live.namespace})
		if live.kind == widget && o.flags.allowCollateral && o.containerGoes(o.before.find(o.home.widgetCRD())) {
			return true
		}
		owners := o.before.ownersOf(live)
		return o.goesUnderHelm(live) || o.containerGoes(container) ||
			(len(owners) > 0 && !slices.ContainsFunc(owners, func(owner *object) bool { return o.orphansItsDependents(owner) || !goes(owner) }))
	}
	return !o.flags.deleteData && slices.ContainsFunc(o.before.filter(o.holdsVolume), goes)
}

// containerGoes reports whether Helm, or the flags, would delete a CRD or Namespace whatever is in it.
func (o *oracle) containerGoes(container *object) bool {
	return container != nil && (o.goesUnderHelm(container) || (o.flags.allowCollateral && o.ownGuard(container) == ""))
}

// checkNewDataStayed covers what a delete hook makes, such as a snapshot.
func (o *oracle) checkNewDataStayed() {
	for _, hook := range o.chart.objects {
		isData := hook.kind.custom() || hook.kind.holdsData()
		if !isData || o.flags.deleteData || !hook.outlivesItsRun() || o.after.has(hook.ref) || o.lastCreationOf(hook) < 0 {
			continue
		}
		if !slices.ContainsFunc(o.before.sorted(), func(c *object) bool { return c.contains(&object{ref: hook.ref}) && o.after.lost(c) }) {
			o.broke(dataLost, hook.ref.String()+": a delete hook made it, and no policy of its own removes it")
		}
	}
}

// lastCreationOf returns the place of the hook's last creation among tidy's writes, or -1.
func (o *oracle) lastCreationOf(hook *chartObject) int {
	for i, write := range slices.Backward(o.real.writes) {
		if creates(write, hook) {
			return i
		}
	}
	return -1
}

// checkClaimsOutlivedPostDeleteHooks makes sure that such a hook could have backed them up.
func (o *oracle) checkClaimsOutlivedPostDeleteHooks() {
	for _, hook := range o.chart.objects {
		if !o.runsOnUninstall(hook) || !slices.Contains(hook.events, postDelete) || !hook.kind.runsToCompletion() {
			continue
		}
		for _, live := range o.before.filter(o.holdsVolume) {
			deleted := slices.IndexFunc(o.real.writes, func(write lab.Request) bool { return preconditionOf(write) == live.uid })
			if deleted < 0 || len(live.owners) > 0 || o.replacedAsDeleteHook(live) {
				continue
			}
			if started := o.lastCreationOf(hook); started < 0 || deleted < started || hook.image == lab.FailingImage {
				o.brokeOn(dataWentEarly, live, "the hook is "+hook.ref.String())
			}
		}
	}
}
