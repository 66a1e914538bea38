package e2e

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lib/pq"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

var postgreSQL = lab.Tool{Package: "postgresql", Version: "18.6"}

// startPostgreSQL returns the connection string of an empty database, which listens on a Unix socket alone.
func startPostgreSQL(t *testing.T, s *scene.Scene) string {
	t.Helper()
	// Not t.TempDir: its path may be too long for a socket, and is closed to other users.
	dir, err := os.MkdirTemp("/tmp", "tidy-sql-")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, os.RemoveAll(dir)) })

	var asUser []string
	if os.Geteuid() == 0 {
		// PostgreSQL does not run as root, and cannot be moved out of root's cache, which is closed to other users.
		const nobody = 65534
		require.NoError(t, os.Chown(dir, nobody, nobody))
		t.Setenv("TIDY_LAB_CACHE", filepath.Join(dir, "tools"))
		asUser = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	}
	server, err := postgreSQL.Program(t.Context(), "postgres")
	require.NoError(t, err)
	bin := filepath.Dir(server)
	command := func(program string, args ...string) *exec.Cmd {
		line := slices.Concat(asUser, []string{filepath.Join(bin, program)}, args)
		cmd := exec.Command(line[0], line[1:]...)
		cmd.Dir, cmd.Env = dir, []string{"TZ=GMT"}
		return cmd
	}
	require.NoError(t, lab.RunQuietly(t.Context(), command("initdb", "--pgdata=data", "--username=helm", "--auth=trust", "--no-sync", "--no-locale")))
	process, err := lab.Start(command("postgres", "-D", "data", "-F", "-h", "", "-k", dir))
	require.NoError(t, err)
	t.Cleanup(func() { // killed, it would leave its shared memory behind
		process.Interrupt()
		assert.NoError(t, process.Wait(context.Background()))
	})
	s.Until("PostgreSQL to start", func() bool {
		require.False(t, process.Exited(), "PostgreSQL has exited")
		return lab.Run(t.Context(), command("pg_isready", "--host="+dir, "--username=helm", "--dbname=postgres")) == nil
	})
	return "host=" + dir + " user=helm dbname=postgres sslmode=disable"
}

func withDatabase(s *scene.Scene, connection string) *scene.Scene {
	return s.WithEnv("HELM_DRIVER=sql", "HELM_DRIVER_SQL_CONNECTION_STRING="+connection)
}

func TestADatabaseIsNeverMigrated(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.NewestHelm3) // alone, as it may set a variable
	oldHelm, err := lab.OldestHelm3.Tool().Program(t.Context(), "helm")
	require.NoError(t, err)
	s = withDatabase(s, startPostgreSQL(t, s))

	// Not through Helm, which migrates the database itself before it runs a plugin.
	tidy := s.Binary()
	s.Run(tidy, "uninstall", scene.Release, "--ignore-not-found").Exits(1).Says("no Helm tables")
	s.Run(oldHelm, "install", scene.Release, s.Chart("adopted-object")).Exits(0)
	s.Run(tidy, "uninstall", scene.Release).Exits(1).Says("older than 3.13")
	s.Run(tidy, "scan", scene.Release).Exits(1).Says("older than 3.13")
	s.Run(oldHelm, "status", scene.Release).Exits(0).Says("deployed")
	s.Intact("ConfigMap/shop-own")

	s.Helm("list").Exits(0)
	s.Run(tidy, "uninstall", scene.Release).Exits(0)
	s.HoldsOnly()
}

func TestABadConnectionStringIsNamedAndNotShown(t *testing.T) {
	s := withDatabase(scene.New(t), "postgres://helm:correct-horse@127.0.0.1:port/helm")
	s.Run(s.Binary(), "uninstall", scene.Release).Exits(1).Says("HELM_DRIVER_SQL_CONNECTION_STRING cannot be parsed").Omits("correct-horse")
}

func TestTheSQLDriverIsJournaledAndPurgedAlike(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.NewestHelm3) // alone, as it may set a variable
	s = withDatabase(s, startPostgreSQL(t, s))
	namesake, role := s.Neighbour(), "ClusterRole/"+s.Namespace
	namesake.Install("shared-hook", "--set=role="+s.Namespace)
	theirs := namesake.Contents()
	s.Install("shared-hook", "--set=role="+s.Namespace)
	s.Helm("upgrade", scene.Release, s.Chart("delete-hook-left-behind")).Exits(0)

	mark := s.Mark()
	tidy, _ := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/shop-settings")
	tidy.Kill()
	assert.Equal(t, "uninstalling", helmStatus(t, s).Status)

	s.Uninstall().Exits(0).Lists("removed", "hook", "ServiceAccount/hook-runner").Lists("kept", "other-release", role)
	assert.Equal(t, []string{"shop-farewell"}, jobsStarted(s, mark))
	s.HoldsOnly()
	s.Helm("history", scene.Release).Exits(1).Says("not found")
	namesake.Unchanged(theirs)
	assert.Equal(t, "deployed", helmStatus(t, namesake).Status)
}

// helmTables reads and writes a namespace's first revision of the release, behind Helm's back.
type helmTables struct {
	t  *testing.T
	db *sql.DB
}

const firstRevision = "key = 'sh.helm.release.v1." + scene.Release + ".v1' AND namespace = $1"

func openHelmTables(t *testing.T, connection string) helmTables {
	t.Helper()
	connector, err := pq.NewConnector(connection)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { assert.NoError(t, db.Close()) }) // or PostgreSQL would wait for it
	return helmTables{t, db}
}

func (h helmTables) text(query, namespace string) (text string) {
	h.t.Helper()
	require.NoError(h.t, h.db.QueryRowContext(h.t.Context(), query, namespace).Scan(&text))
	return text
}

func (h helmTables) record(namespace string) (fields map[string]json.RawMessage) {
	h.t.Helper()
	packed, err := base64.StdEncoding.DecodeString(h.text("SELECT body FROM releases_v1 WHERE "+firstRevision, namespace))
	require.NoError(h.t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(h.t, err)
	require.NoError(h.t, json.NewDecoder(reader).Decode(&fields))
	return fields
}

func (h helmTables) setBody(namespace, body string) {
	h.t.Helper()
	_, err := h.db.ExecContext(h.t.Context(), "UPDATE releases_v1 SET body = $2 WHERE "+firstRevision, namespace, body)
	require.NoError(h.t, err)
}

func TestTheSQLDriverKeepsWhatHelm3DoesNotKnow(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.Helm4) // alone, as it may set a variable
	connection := startPostgreSQL(t, s)
	s, tables := withDatabase(s, connection), openHelmTables(t, connection)
	namesake := s.Neighbour()
	for _, in := range []*scene.Scene{s, namesake} {
		in.Install("delete-hook-left-behind", "--labels=team=shop")
	}
	before, theirs := tables.record(s.Namespace), tables.record(namesake.Namespace)
	require.JSONEq(t, `"ssa"`, string(before["apply_method"]))
	before["from_a_later_helm"] = json.RawMessage(`{"list":[1,2]}`)
	raw, err := json.Marshal(before)
	require.NoError(t, err)
	tables.setBody(s.Namespace, base64.StdEncoding.EncodeToString(raw))

	s.Uninstall("--keep-history").Exits(0)

	after := tables.record(s.Namespace)
	for _, field := range []string{"apply_method", "from_a_later_helm", "chart", "manifest"} {
		assert.JSONEq(t, string(before[field]), string(after[field]), field)
	}
	assert.Equal(t, "uninstalled", helmStatus(t, s).Status)
	assert.Equal(t, "uninstalled", tables.text("SELECT status FROM releases_v1 WHERE "+firstRevision, s.Namespace))
	const teamLabels = "SELECT count(*) FROM custom_labels_v1 WHERE key = 'team' AND releaseNamespace = $1"
	assert.Equal(t, "1", tables.text(teamLabels, s.Namespace))

	s.Uninstall().Exits(0)

	s.Helm("history", scene.Release).Exits(1).Says("not found")
	assert.Equal(t, "0", tables.text(teamLabels, s.Namespace))
	assert.Equal(t, "1", tables.text(teamLabels, namesake.Namespace))
	assert.Equal(t, theirs, tables.record(namesake.Namespace))

	// Helm's own driver skips a corrupt row, which would make the release look uninstalled.
	tables.setBody(namesake.Namespace, "damaged!")
	namesake.Uninstall("--ignore-not-found").Exits(1).Says("revision 1", "cannot be decoded")
	namesake.Intact("ConfigMap/shop-settings")
}

func TestTheSQLDriverNeverWritesOverAReinstall(t *testing.T) {
	s := scene.New(t, scene.Alone, scene.Helm4) // alone, as it may set a variable
	s = withDatabase(s, startPostgreSQL(t, s))
	s.Install("adopted-object")
	tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodDelete, "/shop-own")
	s.Helm("uninstall", scene.Release).Exits(0)
	s.Install("adopted-object")

	gate.Open()

	tidy.Wait().Exits(1).Says("meanwhile")
	assert.Equal(t, "deployed", helmStatus(t, s).Status)
	s.Intact("ConfigMap/shop-own")
}
