package release

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// sqlDriver reads and writes Helm's tables in PostgreSQL. Helm's own driver will not do: it passes each record through
// Helm 3's types, which drop what Helm 4 has added, and it writes without a precondition.
type sqlDriver struct {
	mu sync.Mutex
	db *sql.DB // nil until it is first needed
}

func newSQLDriver() *sqlDriver { return &sqlDriver{} }

func (d *sqlDriver) database(ctx context.Context) (*sql.DB, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db == nil {
		db, err := openDatabase(ctx)
		if err != nil {
			return nil, fmt.Errorf("opening Helm's SQL storage: %w", err)
		}
		d.db = db
	}
	return d.db, nil
}

func (d *sqlDriver) heads(ctx context.Context, namespace, release string) ([]*record, error) {
	selector := all()
	if release != "" {
		selector = named(release)
	}
	return d.records(ctx, namespace, selector, func(r *record) { *r = record{stamp: r.stamp, labels: r.labels} })
}

func (d *sqlDriver) records(ctx context.Context, namespace string, selector labels.Selector, trim func(*record)) ([]*record, error) {
	db, err := d.database(ctx)
	if err != nil {
		return nil, err
	}
	name, _ := selector.RequiresExactMatch("name")
	rows, err := db.QueryContext(ctx, `SELECT namespace, key, name, version, status, body,
		(SELECT COALESCE(json_object_agg(l.key, l.value), '{}') FROM custom_labels_v1 l WHERE l.releaseKey = r.key AND l.releaseNamespace = r.namespace)
		FROM releases_v1 r WHERE owner = 'helm' AND ($1 = '' OR namespace = $1) AND ($2 = '' OR name = $2)`, namespace, name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var records []*record
	for rows.Next() {
		var (
			s              stamp
			stored, custom []byte
			set            labels.Set
		)
		if err := rows.Scan(&s.ref.Namespace, &s.ref.Name, &s.release, &s.revision, &s.status, &stored, &custom); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(custom, &set); err != nil {
			return nil, err
		}
		if set = labels.Merge(set, labels.Set{"owner": "helm", "name": s.release, "status": s.status.String(), "version": strconv.Itoa(s.revision)}); selector.Matches(set) {
			raw, err := unpack(stored)
			s.uid, s.resourceVersion = rowUID(s.ref, raw), rowVersion(stored)
			r := newRecord(s, set, raw, err)
			trim(r)
			records = append(records, r)
		}
	}
	return records, rows.Err()
}

// rowInfo is what the driver itself needs of a record's JSON.
type rowInfo struct {
	Info struct {
		Status       helm.Status   `json:"status"`
		LastDeployed helmtime.Time `json:"last_deployed"`
	} `json:"info"`
}

// rowUID stands in for a UID. A reinstall reuses the key, but has another time of deployment.
func rowUID(ref kube.Ref, raw []byte) string {
	var row rowInfo
	_ = json.Unmarshal(raw, &row) // newRecord reports a corrupt record
	return ref.Name + "@" + row.Info.LastDeployed.UTC().Format(time.RFC3339Nano)
}

// rowVersion stands in for a resourceVersion.
func rowVersion(stored []byte) string { return fmt.Sprintf("%x", sha256.Sum256(stored)) }

// ifUnchanged locks the record's row, and commits what write does if the row is still as it was read.
func (d *sqlDriver) ifUnchanged(ctx context.Context, r *record, write func(*sql.Tx) error) error {
	db, err := d.database(ctx)
	if err != nil {
		return err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var stored []byte
	err = tx.QueryRowContext(ctx, "SELECT body FROM releases_v1 WHERE namespace = $1 AND key = $2 FOR UPDATE", r.ref.Namespace, r.ref.Name).Scan(&stored)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return cluster.ErrGone
	case err != nil:
		return err
	case rowVersion(stored) != r.resourceVersion:
		return cluster.ErrChanged
	}
	if err := write(tx); err != nil {
		return err
	}
	return tx.Commit()
}

func (d *sqlDriver) update(ctx context.Context, r *record, raw []byte) error {
	var row rowInfo
	if err := json.Unmarshal(raw, &row); err != nil {
		return err
	}
	stored, err := r.pack(raw)
	if err != nil {
		return err
	}
	err = d.ifUnchanged(ctx, r, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE releases_v1 SET body = $3, status = $4, modifiedAt = $5 WHERE namespace = $1 AND key = $2",
			r.ref.Namespace, r.ref.Name, string(stored), row.Info.Status.String(), time.Now().Unix())
		return err
	})
	if err == nil {
		r.resourceVersion = rowVersion(stored)
	}
	return err
}

func (d *sqlDriver) delete(ctx context.Context, r *record) error {
	err := d.ifUnchanged(ctx, r, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM releases_v1 WHERE namespace = $1 AND key = $2", r.ref.Namespace, r.ref.Name); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, "DELETE FROM custom_labels_v1 WHERE releaseNamespace = $1 AND releaseKey = $2", r.ref.Namespace, r.ref.Name)
		return err
	})
	if errors.Is(err, cluster.ErrGone) {
		return nil
	}
	return err
}
