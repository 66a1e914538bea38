package plan

import (
	"fmt"
	"slices"
	"time"
)

// tooYoung keeps, in a sweep, an object that someone may still be working on.
func tooYoung(p *planner, o *Object, _ Reason) (Objection, bool) {
	if p.oldEnough(o) || p.traced(o.UID) || p.madeInVain(o) {
		return Objection{}, false
	}
	return Objection{Reason: ReasonTooYoung, Detail: fmt.Sprintf("is younger than --min-age (%s)", p.MinAge)}, true
}

func (p *planner) oldEnough(o *Object) bool {
	last := slices.MaxFunc([]time.Time{o.Created, o.Succeeded, o.DeletionBegan()}, time.Time.Compare)
	return p.MinAge == 0 || p.Began.Sub(last) >= p.MinAge
}

// madeInVain reports whether a controller made the object for an owner that was already on its way out.
func (p *planner) madeInVain(o *Object) bool {
	return slices.ContainsFunc(o.Owners, func(owner Owner) bool {
		live := p.Objects[owner.UID]
		return (p.abandoned(live) && o.Created.After(live.DeletionBegan())) || (p.traced(owner.UID) && !o.Created.Before(p.Began.Truncate(time.Second)))
	})
}
