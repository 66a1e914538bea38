package e2e

import (
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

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
