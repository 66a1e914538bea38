package watch

import (
	"slices"
	"sync"
	"time"
)

// followed is one release that the watcher knows, and how far it has come with it. Only the reconcile of its place touches it.
type followed struct {
	*entry
	storage storage

	// standing changes only through memory.observe.
	standing

	awaited      *awaited // the object whose change could end a doubt
	attempt      *attempt
	lastReported string // so that a retry which comes to the same end says nothing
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

// memory holds the followed releases. A place has several when Flux has changed a release's namespace.
type memory struct {
	mu       sync.Mutex
	releases map[place][]*followed
	// installed is what other releases may be told of each place that has a record.
	installed map[place]*contents
}

func newMemory() *memory {
	return &memory{releases: map[place][]*followed{}, installed: map[place]*contents{}}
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
}

// observe moves the release to its next state, and lets go of what only the one before needed.
func (m *memory) observe(f *followed, found finding, until time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f.standing = f.next(observation{finding: found, at: time.Now(), until: until})
	if f.state != Finishing {
		f.attempt = nil
	}
	if f.state != Held && f.state != Abandoned && f.state != Blind {
		f.awaited.stop()
		f.awaited = nil
	}
}

// note is observe for a finding that comes with no time.
func (m *memory) note(f *followed, found finding) { m.observe(f, found, time.Time{}) }

func (m *memory) count(wanted gauge) (count int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, releases := range m.releases {
		for _, f := range releases {
			if f.gauge() == wanted {
				count++
			}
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
