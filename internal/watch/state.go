package watch

import (
	"time"
)

// state is how far the watcher has come with one release.
type state int

const (
	// Installed is a release that has a current record, or whose records have not been looked at yet.
	Installed state = iota
	// Gone has lost its record, and is about to be judged: was it uninstalled?
	Gone
	// Held may still be alive. It is judged again when the cause changes, or at its wake.
	Held
	// Abandoned is Held after the grace, with objects that live on.
	Abandoned
	// Blind could not be judged, and is tried again after a pause.
	Blind
	// Grace was judged to be uninstalled, and waits out --grace.
	Grace
	// Finishing has its leftovers removed.
	Finishing
	// Backoff has had an attempt that left something. The next checks the doubts again, so the grace is not repeated.
	Backoff
	// AwaitingPurge is finished but for what its kept history needs.
	AwaitingPurge
	// Closing needs no more work, but still has a stored inventory.
	Closing
	// Done is remembered only while its history is kept, so that the record does not pass for a new one.
	Done
)

// standing is a state, and when it ends by itself.
type standing struct {
	state state
	// wake is zero if only an event can end the state.
	wake time.Time
	// retries doubles the next pause.
	retries int
	// failing is true from a failure until the release is next judged or finished.
	failing bool
}

// finding is something that the watcher has learnt of a release.
type finding int

const (
	// From the records.
	sawRecord finding = iota
	sawNoRecord
	sawHistoryOnly
	sawHistoryPurged

	// From the clock, and from the watch on the cause of a doubt.
	timeCame
	causeChanged

	// From judging or finishing.
	noDoubt
	askedFor
	successorAwaited
	livesOn
	cannotTell
	serverAway
	engineWaits
	somethingLeft
	historyNeedsTheRest
	nothingToDo

	// From removing the inventory.
	inventoryRemoved
	inventoryStuck
)

// observation is a finding, and when it was made.
type observation struct {
	finding finding
	at      time.Time
	// until is when the grace ends for noDoubt and livesOn, and when to step again for engineWaits.
	until time.Time
}

const (
	firstRetry   = time.Second
	longestRetry = time.Hour
	// retriesInOutage bounds the pause, so that the API server's return is not missed by an hour.
	retriesInOutage = 3
)

// next is the whole of the watcher's state machine. It is pure.
func (s standing) next(o observation) standing {
	switch o.finding {
	case sawRecord:
		if !s.finished() {
			return standing{state: Installed}
		}
	case sawNoRecord:
		if s.state == Installed {
			return standing{state: Gone, wake: o.at}
		}
	case sawHistoryOnly:
		return standing{state: AwaitingPurge}
	case sawHistoryPurged:
		return standing{state: Gone, wake: o.at}
	case timeCame, causeChanged:
		return s.resume(o)
	case noDoubt:
		return standing{state: Grace, wake: o.until}
	case askedFor:
		return standing{state: Held, retries: s.retries}
	case successorAwaited: // its record is at another place, whose events do not come here
		return s.retry(Held, o.at)
	case livesOn:
		if o.until.After(o.at) { // when a namespace is deleted, the record may go a moment before the objects
			return standing{state: Held, wake: o.until, retries: s.retries}
		}
		return standing{state: Abandoned, retries: s.retries}
	case serverAway:
		s.retries = min(s.retries, retriesInOutage)
		return s.retry(Blind, o.at)
	case cannotTell:
		return s.retry(Blind, o.at)
	case engineWaits:
		s.wake = o.until
	case somethingLeft:
		return s.retry(Backoff, o.at)
	case historyNeedsTheRest:
		return standing{state: AwaitingPurge}
	case nothingToDo:
		return standing{state: Closing, wake: o.at}
	case inventoryRemoved:
		return standing{state: Done}
	case inventoryStuck:
		return s.retry(Closing, o.at)
	}
	return s
}

// resume ends a state that waits, if its wake has come or its cause has changed.
func (s standing) resume(o observation) standing {
	held := s.state == Held || s.state == Abandoned || s.state == Blind
	switch {
	case held && o.finding == causeChanged:
		s.state, s.wake = Gone, o.at
	case !s.due(o.at):
	case held:
		s.state = Gone
	case s.state == Grace, s.state == Backoff:
		s.state = Finishing
	}
	return s
}

func (s standing) retry(in state, now time.Time) standing {
	return standing{state: in, wake: now.Add(min(firstRetry<<min(s.retries, 12), longestRetry)), retries: s.retries + 1, failing: in != Held}
}

func (s standing) due(now time.Time) bool { return !s.wake.IsZero() && !s.wake.After(now) }

func (s standing) finished() bool { return s.state == AwaitingPurge || s.state == Done }

// gauge is a value of the label of the metric helm_tidy_releases. The empty one is not counted.
type gauge string

const (
	gaugeInstalled gauge = "installed"
	gaugeWaiting   gauge = "waiting"
	gaugeAbandoned gauge = "abandoned"
	gaugeFailing   gauge = "failing"
)

func (s standing) gauge() gauge {
	switch {
	case s.finished():
		return ""
	case s.failing:
		return gaugeFailing
	case s.state == Installed:
		return gaugeInstalled
	case s.state == Abandoned:
		return gaugeAbandoned
	}
	return gaugeWaiting
}
