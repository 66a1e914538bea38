package release

import (
	"context"
	"database/sql"
	"errors"

	"github.com/lib/pq"
)

const (
	connectionVariable = "HELM_DRIVER_SQL_CONNECTION_STRING"
	// newestMigration is the last that the Helm SDK applies to a database. Helm 3.13 brought it.
	newestMigration = "custom_labels"
	undefinedTable  = "42P01"
)

// checkSchema returns an error if Helm's SQL driver would migrate the database, as it does on opening
// one. An older Helm can then read none of the releases in it.
func checkSchema(ctx context.Context, connection string) error {
	connector, err := pq.NewConnector(connection)
	if err != nil {
		return errors.New(connectionVariable + " cannot be parsed") // the error may quote the password
	}
	db := sql.OpenDB(connector)
	defer func() { _ = db.Close() }()

	var current bool
	err = db.QueryRowContext(ctx, "SELECT EXISTS (SELECT FROM gorp_migrations WHERE id = $1)", newestMigration).Scan(&current)
	if cause, ok := errors.AsType[*pq.Error](err); ok && cause.Code == undefinedTable {
		return errors.New("the database has no Helm tables: check " + connectionVariable)
	}
	if err == nil && !current {
		return errors.New("the database was made by a Helm older than 3.13, which could not read it once tidy had migrated it: " +
			"upgrade every Helm that uses it, and run helm list")
	}
	return err
}
