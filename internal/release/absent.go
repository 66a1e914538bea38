package release

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Absent is the engine.Record of a release that has none, and must not get one while it is swept.
type Absent struct {
	engine.NoRecord
	Store *Store
	ID    plan.ReleaseID
}

// deploysTo reports whether the record's objects are in the namespace, or may be. "" is any.
func (r *record) deploysTo(namespace string) bool {
	return namespace == "" || r.corrupt != nil || r.body.Namespace == namespace
}

// Check returns engine.ErrReinstalled if the release has a current record in its namespace. A record
// there whose objects are elsewhere, as Flux can store one, is that of another release.
func (a Absent) Check(ctx context.Context) error {
	var records []*record
	stamps, err := currentStamps(ctx, a.Store.driver, a.ID.Namespace, named(a.ID.Name))
	if err == nil && len(stamps) > 0 {
		records, err = a.Store.driver.records(ctx, a.ID.Namespace, named(a.ID.Name), func(*record) {})
	}
	if err != nil {
		return fmt.Errorf("checking that it has not been installed again: %w", err)
	}
	for _, r := range records {
		if r.deploysTo(a.ID.Namespace) && slices.ContainsFunc(stamps, func(s stamp) bool { return s.storedAs() == r.storedAs() && s.revision <= r.revision }) {
			return engine.ErrReinstalled
		}
	}
	return nil
}

// Unfinished returns the namespace of a record in which an uninstall of the release is unfinished, if there is one.
func (a Absent) Unfinished(ctx context.Context) (string, error) {
	records, err := a.Store.driver.records(ctx, a.ID.Namespace, named(a.ID.Name), func(*record) {})
	for _, r := range records {
		if r.corrupt == nil && r.deploysTo(a.ID.Namespace) && r.body.Info.Status == helm.StatusUninstalled && unfinished(readJournal(r)) {
			return r.ref.Namespace, nil
		}
	}
	return "", err
}

// CheckUninstalled returns engine.ErrReinstalled unless the store has no record of the release, or only
// history, whichever driver holds it. It reads metadata only, unless there is a record of that name.
func (s *Store) CheckUninstalled(ctx context.Context, id plan.ReleaseID) error {
	for _, driver := range s.others {
		stamps, err := stampsOf(ctx, driver, s.namespace, named(id.Name))
		if err != nil {
			return fmt.Errorf("checking that it has not been installed again: %w", err)
		}
		if len(stamps) == 0 || slices.MaxFunc(stamps, func(a, b stamp) int { return cmp.Compare(a.revision, b.revision) }).status == helm.StatusUninstalled {
			continue
		}
		records, err := driver.records(ctx, s.namespace, named(id.Name), func(*record) {})
		if err != nil {
			return fmt.Errorf("checking that it has not been installed again: %w", err)
		}
		if slices.ContainsFunc(records, func(r *record) bool { return r.deploysTo(id.Namespace) }) {
			return engine.ErrReinstalled
		}
	}
	return nil
}
