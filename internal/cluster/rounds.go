package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const (
	// roundDeadline is how long a round waits for a run that is busy. Such a straggler is not waited for again until it asks.
	roundDeadline = 250 * time.Millisecond
	// meetingDeadline is how long the first at a meeting waits for the others.
	meetingDeadline = time.Second
)

// Rounds lets runs that go on at the same time share their reads. Listings and discoveries are gathered until every run
// is waiting, and then each is sent once. So an answer is never older than its question, as one from a cache would be.
// The zero value is ready for use, with one Client.
type Rounds struct {
	mu      sync.Mutex
	members map[*member]struct{}
	round   *round   // the one that is gathering, if any
	meeting *meeting // likewise
	// whole has the last read in full of each object, by any of the runs.
	whole map[types.UID]*kube.Object
}

// member is one run. The lock of its Rounds guards it.
type member struct {
	*Rounds
	asking, met, straggles bool
	asleepUntil            time.Time
}

type round struct {
	ctx      context.Context
	client   *Client
	reads    map[Listing]*read
	deadline time.Time
	timer    *time.Timer
}

type read struct {
	releases sets.Set[string]
	done     chan struct{}
	Listed
}

type meeting struct {
	ended chan struct{}
	timer *time.Timer
}

type memberKey struct{}

func memberOf(ctx context.Context) *member {
	m, _ := ctx.Value(memberKey{}).(*member)
	return m
}

// Join returns the context of a run that takes part until it calls leave. Only one goroutine at a time may list with it.
func (r *Rounds) Join(ctx context.Context) (_ context.Context, leave func()) {
	m := &member{Rounds: r}
	r.change(func() {
		if r.members == nil {
			r.members, r.whole = map[*member]struct{}{}, map[types.UID]*kube.Object{}
		}
		r.members[m] = struct{}{}
	})
	return context.WithValue(ctx, memberKey{}, m), func() { r.change(func() { delete(r.members, m) }) }
}

// change makes a change under the lock, and then starts whatever has nobody left to wait for.
func (r *Rounds) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
	if r.meeting != nil && r.all(func(m *member) bool { return m.met || m.straggles }) {
		r.endMeeting()
	}
	if r.round != nil && r.all(r.round.needNotWaitFor) {
		r.send()
	}
}

func (r *Rounds) all(are func(*member) bool) bool {
	for m := range r.members {
		if !are(m) {
			return false
		}
	}
	return true
}

func (o *round) needNotWaitFor(m *member) bool {
	return m.asking || m.met || m.straggles || m.asleepUntil.After(o.deadline)
}

func (r *Rounds) send() {
	sent := r.round
	sent.timer.Stop()
	for m := range r.members {
		m.straggles, m.asking = m.straggles || !sent.needNotWaitFor(m), false
	}
	r.round = nil
	go Each(sent.client, slices.Collect(maps.Keys(sent.reads)), func(listing Listing) struct{} {
		read := sent.reads[listing]
		read.Listed = sent.client.listFor(sent.ctx, listing, sets.List(read.releases)...)
		if listing.Depth == Whole {
			r.noteWhole(read.Objects)
		}
		close(read.done)
		return struct{}{}
	})
}

func (r *Rounds) noteWhole(objects []*kube.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, o := range objects {
		if !kube.Custom(o.Kind) { // the status of those is read too, which no generation counts
			r.whole[o.UID] = o
		}
	}
}

// withSharedSpec adds to an object's metadata what another run has read in full, if the metadata shows that to be unchanged.
func withSharedSpec(ctx context.Context, o *kube.Object) *kube.Object {
	m := memberOf(ctx)
	if m == nil {
		return o
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return withKnownSpec(o, m.whole[o.UID])
}

// anyRelease is the Release of the one listing that stands for those of each release's records.
const anyRelease = "*"

func (m *member) ask(ctx context.Context, client *Client, listings []Listing) []Listed {
	reads := make([]*read, len(listings))
	m.change(func() {
		round := m.gathering(ctx, client)
		for i, listing := range listings {
			key := listing
			if listing.Release != "" {
				key.Release = anyRelease
			}
			if round.reads[key] == nil {
				round.reads[key] = &read{releases: sets.New[string](), done: make(chan struct{})}
			}
			reads[i] = round.reads[key]
			reads[i].releases.Insert(listing.Release)
		}
		m.asking, m.straggles = true, false
	})
	answers := make([]Listed, len(listings))
	for i, read := range reads {
		select {
		case <-read.done:
			answers[i] = read.of(listings[i].Release)
		case <-ctx.Done():
			answers[i].Err = ctx.Err()
		}
	}
	return answers
}

func (r *read) of(release string) Listed {
	if release == "" {
		return r.Listed
	}
	return Listed{slices.DeleteFunc(slices.Clone(r.Objects), func(o *kube.Object) bool { return o.Labels["name"] != release }), r.Err}
}

// gathering returns the open round, and opens one if need be.
func (r *Rounds) gathering(ctx context.Context, client *Client) *round {
	if r.round == nil {
		// The first to ask may give up before the others.
		opened := &round{ctx: context.WithoutCancel(ctx), client: client, reads: map[Listing]*read{}, deadline: time.Now().Add(roundDeadline)}
		opened.timer = time.AfterFunc(roundDeadline, func() {
			r.change(func() {
				if r.round == opened {
					r.send()
				}
			})
		})
		r.round = opened
	}
	return r.round
}

// Meet waits a moment for the other runs of the context's Rounds to get as far, so that they share the reads that follow.
// It returns at once if the context has joined none.
func Meet(ctx context.Context) {
	m := memberOf(ctx)
	if m == nil {
		return
	}
	var joined *meeting
	m.change(func() {
		if joined = m.meeting; joined == nil {
			joined = &meeting{ended: make(chan struct{})}
			joined.timer = time.AfterFunc(meetingDeadline, func() {
				m.change(func() {
					if m.meeting == joined {
						m.endMeeting()
					}
				})
			})
		}
		m.meeting, m.met, m.straggles = joined, true, false
	})
	select {
	case <-joined.ended:
	case <-ctx.Done():
	}
}

func (r *Rounds) endMeeting() {
	r.meeting.timer.Stop()
	close(r.meeting.ended)
	r.meeting = nil
	for m := range r.members {
		m.met = false
	}
}

// Pause is Sleep for a run. No round waits for it longer than it would for any other.
func Pause(ctx context.Context, duration time.Duration) error {
	if m := memberOf(ctx); m != nil {
		m.change(func() { m.asleepUntil = time.Now().Add(duration) })
	}
	return Sleep(ctx, duration)
}
