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

func TestTheSQLDriverIsJournaledAndPurgedAlike(t *testing.T) {
	s := scene.New(t, scene.Alone) // as it may set a variable
	s = s.WithEnv("HELM_DRIVER=sql", "HELM_DRIVER_SQL_CONNECTION_STRING="+startPostgreSQL(t, s))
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
