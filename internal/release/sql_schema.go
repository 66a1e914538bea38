package release

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"time"

	"github.com/lib/pq"
)

const (
	connectionVariable = "HELM_DRIVER_SQL_CONNECTION_STRING"
	// requiredMigration made the last of the tables that sqlDriver uses. Helm 3.13 brought it.
	requiredMigration = "custom_labels"
	undefinedTable    = "42P01"
)

// openDatabase connects to the database that Helm is configured to use.
func openDatabase(ctx context.Context) (*sql.DB, error) {
	connector, err := pq.NewConnector(os.Getenv(connectionVariable))
	if err != nil {
		return nil, errors.New(connectionVariable + " cannot be parsed") // the error may quote the password
	}
	db := sql.OpenDB(connector)
	db.SetConnMaxIdleTime(time.Minute) // a Store is never closed
	if err := checkSchema(ctx, db); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// checkSchema returns an error if the database lacks a table. Migrating it is left to Helm, because an older Helm can
// read none of the releases in a migrated database.
func checkSchema(ctx context.Context, db *sql.DB) error {
	var current bool
	err := db.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM gorp_migrations WHERE id = $1)", requiredMigration).Scan(&current)
	if cause, ok := errors.AsType[*pq.Error](err); ok && cause.Code == undefinedTable {
		return errors.New("the database has no Helm tables: check " + connectionVariable)
	}
	if err == nil && !current {
		return errors.New("the database was made by a Helm older than 3.13, which could not read it once tidy had migrated it: " +
			"upgrade every Helm that uses it, and run helm list")
	}
	return err
}
