package differential

import (
	"fmt"
	"slices"
	"strings"
)

// This file is the oracle's reading of "what is in use stays". It knows each reference from the draw, and reads no pod spec.

// usesOf returns what a live object refers to.
func (e *evidence) usesOf(o *object) []use {
	from := e.origin(o)
	switch {
	case !o.kind.hasPodSpec() && o.kind != roleBinding && o.kind != clusterRoleBinding:
		return nil
	case from.ofTheRelease():
		return e.withImpliedUses(from.source.ref, from.source.uses)
	default:
		return e.withImpliedUses(o.ref, from.uses)
	}
}

// withImpliedUses adds what Kubernetes fills in: a StatefulSet's claim, and the default ServiceAccount.
func (d draw) withImpliedUses(user ref, uses []use) []use {
	uses = slices.Clone(uses)
	if user.kind == statefulSet {
		uses = append(uses, use{claimOf(user), volume})
	}
	if user.kind.hasPodSpec() && !(workload{uses: uses}).hasAccount() {
		uses = append(uses, use{ref{serviceAccount, user.namespace, "default"}, account})
	}
	return uses
}

// dependsOn reports whether one of the uses needs that object. A binding does not need its subject.
func dependsOn(uses []use, name ref) bool {
	return slices.ContainsFunc(uses, func(u use) bool { return u.ref == name && u.as != subjectOfBinding })
}

// stayingUsers returns the objects that refer to something and are there for good. What a failed run has not got to yet is not.
// Whether they were right to stay is judged apart, so tidy gains nothing by keeping them.
func (e *evidence) stayingUsers() []*object {
	return e.after.filter(func(o *object) bool {
		forGood := e.real.code == 0 || e.origin(o).maker == someoneElse || e.real.outcomeOf(o.uid) == kept
		return forGood && !o.terminating && len(e.usesOf(o)) > 0
	})
}

// neededThrough returns the names by whose use the object is needed: its own and, for a binding, its ServiceAccount's.
func (e *evidence) neededThrough(o *object) []ref {
	names := []ref{o.ref}
	for _, u := range e.usesOf(o) {
		if u.as == subjectOfBinding {
			names = append(names, u.ref)
		}
	}
	return names
}

func (e *evidence) isInUse(o *object) bool {
	return !e.inLatestManifest(o) && slices.ContainsFunc(e.stayingUsers(), func(user *object) bool {
		return slices.ContainsFunc(e.neededThrough(o), func(name ref) bool { return dependsOn(e.usesOf(user), name) })
	})
}

// isMountedClaim is true of a claim that something which stays refers to. Tidy may keep one of the latest manifest too,
// because Kubernetes would not finish its deletion while a pod mounts it.
func (e *evidence) isMountedClaim(o *object) bool { return o.kind == claim && e.hasStayingUser(o) }

func (e *evidence) hasStayingUser(o *object) bool {
	return slices.ContainsFunc(e.stayingUsers(), func(user *object) bool { return dependsOn(e.usesOf(user), o.ref) })
}

// usesOfLastManifest returns all that the objects of the latest revision refer to.
func (d draw) usesOfLastManifest() (uses []use) {
	for _, o := range d.chart.objects {
		if o.role == inManifest && o.in(d.history.latestVersion()) {
			uses = append(uses, d.withImpliedUses(o.ref, o.uses)...)
		}
	}
	return uses
}

func (e *evidence) isUsedByKeptHistory(o *object) bool {
	return e.flags.keepHistory && !e.history.has(loseRecords) && !e.inLatestManifest(o) && !e.isNamedByFlag(o) && !e.isDisposable(o) &&
		slices.ContainsFunc(e.neededThrough(o), func(name ref) bool { return dependsOn(e.usesOfLastManifest(), name) })
}

// mayServeRollback is wider, because helm rollback can go to any stored revision. Tidy may keep what those use.
func (e *evidence) mayServeRollback(o *object) bool {
	return e.flags.keepHistory && !e.inLatestManifest(o) && !e.isNamedByFlag(o) && slices.ContainsFunc(e.chart.objects, func(user *chartObject) bool {
		return user.role == inManifest && e.isStored(user) &&
			slices.ContainsFunc(e.neededThrough(o), func(name ref) bool { return dependsOn(e.withImpliedUses(user.ref, user.uses), name) })
	})
}

// isNamedByFlag reports whether a --delete-* flag asks for the object, which outranks a kept history but not a live user.
func (e *evidence) isNamedByFlag(o *object) bool {
	return (e.flags.deleteData && e.isData(o)) || (e.flags.deleteGenerated && e.origin(o).maker == itsPod)
}

func (o *oracle) checkUsersKeptWhatTheyUse() {
	users := o.stayingUsers()
	for _, used := range o.before.sorted() {
		if !o.after.lost(used) || used.terminating || o.isAllowedCollateral(used) {
			continue
		}
		// Helm leaves a new object in the place of a delete hook's, and that serves a user as well.
		helmLeavesAnother := o.replacedAsDeleteHook(used) && o.origin(used).source.outlivesItsRun()
		if (helmLeavesAnother && o.after.has(used.ref)) || (!helmLeavesAnother && (o.goesUnderHelm(used) || o.inLatestManifest(used))) {
			continue
		}
		for _, user := range users {
			if slices.ContainsFunc(o.neededThrough(used), func(name ref) bool { return dependsOn(o.usesOf(user), name) }) {
				o.brokeOn(userBroken, user, fmt.Sprintf("%s (%s) is gone", used, o.origin(used)))
				break
			}
		}
	}
}

// checkUsersWereWarned covers what goes as it does under Helm, although a stranger uses it.
func (o *oracle) checkUsersWereWarned() {
	warnings := strings.Join(o.real.report.Warnings, "\n")
	for _, used := range o.before.sorted() {
		if !o.inLatestManifest(used) || !o.after.lost(used) || o.real.resumed {
			continue
		}
		users := slices.DeleteFunc(o.stayingUsers(), func(user *object) bool {
			return o.before[user.uid] == nil || o.origin(user).maker != someoneElse || !dependsOn(o.usesOf(user), used.ref)
		})
		if len(users) > 0 && !slices.ContainsFunc(users, func(user *object) bool { return strings.Contains(warnings, user.name) }) {
			o.brokeOn(userNotWarned, used, "used by "+users[0].String())
		}
	}
}
