package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"

	helm "helm.sh/helm/v3/pkg/release"
	helmdriver "helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// helmDriver goes through Helm's own SQL driver. That has no conditional write, so it
// compares just before writing, which leaves a short gap.
type helmDriver struct {
	opened map[string]helmdriver.Driver // by namespace
}

func newSQLDriver() helmDriver { return helmDriver{opened: map[string]helmdriver.Driver{}} }

func openSQL(ctx context.Context, namespace string) (helmdriver.Driver, error) {
	connection := os.Getenv(connectionVariable)
	if err := checkSchema(ctx, connection); err != nil {
		return nil, err
	}
	return helmdriver.NewSQL(connection, discardLog, namespace)
}

func discardLog(string, ...any) {}

func (d helmDriver) in(ctx context.Context, namespace string) (helmdriver.Driver, error) {
	if d.opened[namespace] == nil {
		opened, err := openSQL(ctx, namespace)
		if err != nil {
			return nil, fmt.Errorf("opening Helm's SQL storage: %w", err)
		}
		d.opened[namespace] = opened
	}
	return d.opened[namespace], nil
}

func (d helmDriver) stamps(ctx context.Context, namespace string, selector labels.Selector) ([]stamp, error) {
	records, err := d.records(ctx, namespace, selector, func(*record) {})
	stamps := make([]stamp, len(records))
	for i, r := range records {
		stamps[i] = r.stamp
	}
	return stamps, err
}

func (d helmDriver) records(ctx context.Context, namespace string, selector labels.Selector, trim func(*record)) ([]*record, error) {
	store, err := d.in(ctx, namespace)
	if err != nil {
		return nil, err
	}
	query := map[string]string{"owner": "helm"}
	if name, ok := selector.RequiresExactMatch("name"); ok {
		query["name"] = name
	}
	releases, err := store.Query(query)
	if err != nil && !errors.Is(err, helmdriver.ErrReleaseNotFound) {
		return nil, err
	}
	var records []*record
	for _, release := range releases {
		if release.Info != nil && selector.Matches(labels.Set{"owner": "helm", "name": release.Name, "status": release.Info.Status.String()}) {
			raw, err := json.Marshal(release)
			r := newRecord(stampOf(release), release.Labels, raw, err)
			trim(r)
			records = append(records, r)
		}
	}
	return records, nil
}

// stampOf makes do without a UID and a resourceVersion: a reinstall changes the time of deployment,
// and every write of tidy's changes the description.
func stampOf(release *helm.Release) stamp {
	key := fmt.Sprintf("sh.helm.release.v1.%s.v%d", release.Name, release.Version)
	return stamp{
		ref: plan.Ref{Namespace: release.Namespace, Name: key}, release: release.Name, revision: release.Version,
		uid:             key + "@" + strconv.FormatInt(release.Info.LastDeployed.UnixNano(), 10),
		resourceVersion: release.Info.Status.String() + ": " + release.Info.Description,
	}
}

func (d helmDriver) unchanged(ctx context.Context, r *record) (helmdriver.Driver, error) {
	store, err := d.in(ctx, r.ref.Namespace)
	if err != nil {
		return nil, err
	}
	stored, err := store.Get(r.ref.Name)
	switch {
	case errors.Is(err, helmdriver.ErrReleaseNotFound):
		return nil, cluster.ErrGone
	case err != nil:
		return nil, err
	case stampOf(stored) != r.stamp:
		return nil, cluster.ErrChanged
	}
	return store, nil
}

func (d helmDriver) update(ctx context.Context, r *record, raw []byte) error {
	store, err := d.unchanged(ctx, r)
	if err != nil {
		return err
	}
	release := &helm.Release{Labels: r.labels}
	if err := json.Unmarshal(raw, release); err != nil {
		return err
	}
	if err := store.Update(r.ref.Name, release); err != nil {
		return err
	}
	r.stamp = stampOf(release)
	return nil
}

func (d helmDriver) delete(ctx context.Context, r *record) error {
	store, err := d.unchanged(ctx, r)
	if errors.Is(err, cluster.ErrGone) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = store.Delete(r.ref.Name)
	return err
}
