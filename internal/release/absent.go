package release

import (
	"context"
	"fmt"
	"slices"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Absent is a release that has no record, or only history, and must not get one while its leftovers go.
type Absent struct {
	Store *Store
	ID    kube.ReleaseID
	// StorageNamespace is where its records would be. "" is anywhere.
	StorageNamespace string
}

// deploysTo reports whether the record's objects are in the namespace, or may be. "" is any.
func (r *record) deploysTo(namespace string) bool {
	return namespace == "" || r.corrupt != nil || r.body.Namespace == namespace
}

// Check returns engine.ErrReinstalled if the release has a current record, whichever driver holds it. A record of that
// name whose objects are elsewhere, as Flux can store one, is that of another release. Check reads metadata only,
// unless there is such a record.
func (a Absent) Check(ctx context.Context) error {
	for _, driver := range a.Store.others {
		var records []*record
		stamps, err := currentStamps(ctx, driver, a.StorageNamespace, a.ID.Name)
		if err == nil && len(stamps) > 0 {
			records, err = driver.records(ctx, a.StorageNamespace, named(a.ID.Name), func(*record) {})
		}
		if err != nil && (driver == a.Store.driver || !cluster.Forbidden(err)) { // the other drivers are a courtesy
			return fmt.Errorf("checking that it has not been installed again: %w", err)
		}
		for _, r := range records {
			if r.deploysTo(a.ID.Namespace) && slices.ContainsFunc(stamps, func(s stamp) bool { return s.storedAs() == r.storedAs() && s.revision <= r.revision }) {
				return engine.ErrReinstalled
			}
		}
	}
	return nil
}

// Unfinished returns the namespace of a record in which an uninstall of the release is unfinished, if there is one.
func (a Absent) Unfinished(ctx context.Context) (string, error) {
	records, err := a.Store.driver.records(ctx, a.StorageNamespace, named(a.ID.Name), func(*record) {})
	for _, r := range records {
		if r.corrupt == nil && r.deploysTo(a.ID.Namespace) && r.body.Info.Status == helm.StatusUninstalled && unfinished(readJournal(r)) {
			return r.ref.Namespace, nil
		}
	}
	return "", err
}
