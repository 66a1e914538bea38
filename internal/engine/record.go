package engine

import (
	"context"
	"errors"
)

// Record is wherever the release is stored, by what a run needs of it. A run that writes no record has only a Check, and one
// about no release has nothing.
type Record struct {
	Check   Check
	Journal JournalStore
	// Hooks need a Journal. Without them, the run leaves the delete hooks out.
	Hooks  HookSource
	Closer Closer
}

// Check returns ErrReinstalled if the release's name now stands for something that was not surveyed.
type Check func(context.Context) error

// JournalStore lets another run carry on where this one stops.
type JournalStore interface {
	// Load returns what an earlier run has left.
	Load() Journal
	// Save stores the journal, and the hooks' runs.
	Save(context.Context, Journal) error
}

// HookSource has the release's delete hooks.
type HookSource interface {
	// DeleteHooks returns those of PreDeleteHooks or PostDeleteHooks, in the order in which they run.
	DeleteHooks(Phase) []*Hook
}

// Closer ends the release's record.
type Closer interface {
	// BarReinstall keeps the release in a status under which Helm refuses to install it again, or ends that.
	BarReinstall(ctx context.Context, barred bool) error
	// Finish gives up the record, now that nothing can need it. It reports whether it has purged it.
	Finish(context.Context) (purged bool, err error)
}

// What a Record's parts can return.
var (
	ErrReinstalled = errors.New("it was installed, upgraded or rolled back meanwhile")
	ErrTakenOver   = errors.New("another process is uninstalling it; run again when that one has ended")
	// ErrPurged means that another uninstall has finished, and so has run the hooks.
	ErrPurged = errors.New("its record has been purged")
	// ErrReadOnly means that the record cannot be updated: the user may not, or it has no room.
	ErrReadOnly = errors.New("its record cannot be updated")
)

func (e *Engine) check(ctx context.Context) error {
	if e.Record.Check == nil {
		return nil
	}
	return e.Record.Check(ctx)
}
