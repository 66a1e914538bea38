package watch

import (
	"slices"
	"sync"
	"time"
)

// followed is one release that the watcher knows, and how far it has come with it. Only the reconcile of its place touches it.
type followed struct {
	*inventory
	storage storage

	// The rest is for a release whose record has gone.
	dueAt        time.Time // nothing is to be done before this
	quietSince   time.Time // when it was first found to have no doubt, if it has none
	awaited      *awaited  // the object whose change could end a doubt
	attempt      *attempt
	failures     int
	lastReported string // so that a retry which comes to the same end says nothing
	// finished is true of a release whose history is kept, so that the record does not pass for a new one.
	finished bool
	// historyKept is true while its latest record is there, as uninstalled.
	historyKept bool
	// foundAsHistory is true if the release was uninstalled before the watcher first saw it.
	foundAsHistory bool
}

// storage is the state of an inventory's ConfigMap.
type storage int

const (
	notStored storage = iota
	outdated
	upToDate
	// tooLarge means that the inventory is in memory only, until its release changes.
	tooLarge
)

func (f *followed) changed() {
	if f.storage == upToDate {
		f.storage = outdated
	}
}

// state is a value of the label of the metric helm_tidy_releases.
type state string

const (
	installed state = "installed"
	waiting   state = "waiting"
	abandoned state = "abandoned"
	failing   state = "failing"
)

// memory holds the followed releases. A place has several when Flux has changed a release's namespace.
type memory struct {
	mu       sync.Mutex
	releases map[place][]*followed
	states   map[*followed]state
	// installed is what other releases may be told of each place that has a record.
	installed map[place]*contents
}

func newMemory() *memory {
	return &memory{releases: map[place][]*followed{}, states: map[*followed]state{}, installed: map[place]*contents{}}
}

func (m *memory) at(at place) []*followed {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.releases[at])
}

func (m *memory) put(f *followed) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.releases[f.place()] = append(m.releases[f.place()], f)
}

func (m *memory) forget(f *followed) {
	f.awaited.stop()
	m.mu.Lock()
	defer m.mu.Unlock()
	at := f.place()
	if m.releases[at] = slices.DeleteFunc(m.releases[at], func(other *followed) bool { return other == f }); len(m.releases[at]) == 0 {
		delete(m.releases, at)
	}
	delete(m.states, f)
}

// setState takes "" for a release that is not to be counted.
func (m *memory) setState(f *followed, now state) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.states[f] = now
}

func (m *memory) count(wanted state) (count int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, now := range m.states {
		if now == wanted {
			count++
		}
	}
	return count
}

// setInstalled takes nil for a place that has no record, or only history.
func (m *memory) setInstalled(at place, listed *contents) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if delete(m.installed, at); listed != nil {
		m.installed[at] = listed
	}
}

func (m *memory) installedWhere(wanted func(place, *contents) bool) (found []*contents) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for at, listed := range m.installed {
		if wanted(at, listed) {
			found = append(found, listed)
		}
	}
	return found
}
