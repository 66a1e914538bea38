package watch

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheWayOfAReleaseThroughItsStates(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	const never = time.Duration(-1)
	type step struct {
		finding   finding
		at, until time.Duration
		state     state
		wake      time.Duration
		gauge     gauge
	}
	gone := step{sawNoRecord, 0, 0, Gone, 0, gaugeWaiting}
	const second = time.Second
	for name, steps := range map[string][]step{
		"an uninstall": {
			gone, {noDoubt, 0, 30 * second, Grace, 30 * second, gaugeWaiting},
			{sawNoRecord, second, 0, Grace, 30 * second, gaugeWaiting}, {timeCame, 29 * second, 0, Grace, 30 * second, gaugeWaiting},
			{timeCame, 30 * second, 0, Finishing, 30 * second, gaugeWaiting}, {nothingToDo, 31 * second, 0, Closing, 31 * second, gaugeWaiting},
			{inventoryRemoved, 31 * second, 0, Done, never, ""}, {sawRecord, 40 * second, 0, Done, never, ""},
		},
		"a deployer lets go, and only then does the grace begin": {
			gone, {askedFor, 0, 0, Held, never, gaugeWaiting}, {timeCame, time.Hour, 0, Held, never, gaugeWaiting},
			{causeChanged, time.Hour, 0, Gone, time.Hour, gaugeWaiting},
		},
		"objects live on": {
			gone, {livesOn, 0, 30 * second, Held, 30 * second, gaugeWaiting}, {timeCame, 30 * second, 0, Gone, 30 * second, gaugeWaiting},
			{livesOn, 30 * second, 30 * second, Abandoned, never, gaugeAbandoned},
		},
		"an attempt leaves something, and the next has no grace": {
			gone, {somethingLeft, 0, 0, Backoff, second, gaugeFailing}, {timeCame, second, 0, Finishing, second, gaugeFailing},
			{somethingLeft, second, 0, Backoff, 3 * second, gaugeFailing},
		},
		"a read fails, and it is judged anew": {
			gone, {cannotTell, 0, 0, Blind, second, gaugeFailing}, {timeCame, second, 0, Gone, second, gaugeFailing},
			{noDoubt, second, 31 * second, Grace, 31 * second, gaugeWaiting},
		},
		"its history is purged later": {
			gone, {historyNeedsTheRest, 0, 0, AwaitingPurge, never, ""}, {sawHistoryPurged, time.Hour, 0, Gone, time.Hour, gaugeWaiting},
		},
		"its record comes back": {gone, {noDoubt, 0, 30 * second, Grace, 30 * second, gaugeWaiting}, {sawRecord, second, 0, Installed, never, gaugeInstalled}},
	} {
		var s standing
		for i, want := range steps {
			s = s.next(observation{finding: want.finding, at: start.Add(want.at), until: start.Add(want.until)})
			wake := never
			if !s.wake.IsZero() {
				wake = s.wake.Sub(start)
			}
			assert.Equal(t, want, step{want.finding, want.at, want.until, s.state, wake, s.gauge()}, "%s, step %d", name, i)
		}
	}
}

func TestThePauseDoublesUpToAnHourButNotInAnOutage(t *testing.T) {
	for found, longest := range map[finding]time.Duration{cannotTell: time.Hour, serverAway: 8 * time.Second} {
		now, s := time.Now(), standing{state: Gone}
		for range 100 {
			s = s.next(observation{finding: found, at: now})
		}
		assert.Equal(t, longest, s.wake.Sub(now))
	}
}
