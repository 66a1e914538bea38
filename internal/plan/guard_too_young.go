package plan

import (
	"fmt"
	"slices"
	"time"
)

// tooYoung keeps an object that someone may still be working on.
func tooYoung(v view, o *Object, _ Proof) (Objection, bool) {
	if oldEnough(v, o) || v.traced(o.UID) || createdAfterOwnerDeleted(v, o) {
		return Objection{}, false
	}
	return Objection{Reason: ReasonTooYoung, Detail: fmt.Sprintf("is younger than --min-age (%s)", v.options().MinAge)}, true
}

func oldEnough(v view, o *Object) bool {
	minAge := v.options().MinAge
	return minAge == 0 || v.began().Sub(slices.MaxFunc([]time.Time{o.Created, o.Succeeded, o.DeletionBegan()}, time.Time.Compare)) >= minAge
}

// createdAfterOwnerDeleted reports whether a controller made the object for an owner that was already on its way out.
func createdAfterOwnerDeleted(v view, o *Object) bool {
	return slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		live := v.byUID(owner.UID)
		return (v.ownerIgnored(live) && o.Created.After(live.DeletionBegan())) ||
			(v.traced(owner.UID) && !o.Created.Before(v.began().Truncate(time.Second)))
	})
}
