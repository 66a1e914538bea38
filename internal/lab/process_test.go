package lab

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// family starts a grandchild, says so, and waits. Both hold stdout open, so its end proves that both are dead.
func family(stdout *os.File) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "sleep 600 & echo started; wait")
	cmd.Stdout = stdout
	return cmd
}

// awaitFamily calls start with a pipe, waits for family to speak on it, and returns a check that it has died.
func awaitFamily(t *testing.T, start func(stdout *os.File)) (requireDead func()) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { reader.Close() })
	require.NoError(t, reader.SetReadDeadline(time.Now().Add(2*time.Minute)))
	start(writer)
	require.NoError(t, writer.Close())
	line, err := bufio.NewReader(reader).ReadString('\n')
	require.NoError(t, err)
	require.Equal(t, "started\n", line)
	return func() {
		_, err := io.ReadAll(reader)
		require.NoError(t, err, "a process is still alive")
	}
}

func TestGrandchildrenDieWithAParentThatIsKilled(t *testing.T) {
	const asParent = "TIDY_LAB_TEST_AS_PARENT"
	if os.Getenv(asParent) != "" {
		require.NoError(t, Run(t.Context(), family(os.Stdout)))
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=yes")
	requireDead := awaitFamily(t, func(stdout *os.File) {
		parent.Stdout = stdout
		require.NoError(t, parent.Start())
	})
	require.NoError(t, parent.Process.Kill())
	require.ErrorContains(t, parent.Wait(), "killed")
	requireDead()
}

func TestACancelledWaitKillsGrandchildren(t *testing.T) {
	var process *Process
	requireDead := awaitFamily(t, func(stdout *os.File) {
		var err error
		process, err = Start(family(stdout))
		require.NoError(t, err)
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, process.Wait(ctx), context.Canceled)
	requireDead()
}

func TestADaemonThatExitsIsReportedWithItsLog(t *testing.T) {
	for log, portTaken := range map[string]bool{"unknown flag": false, "bind: address already in use": true} {
		d, err := startDaemon(t.TempDir(), "/bin/sh", "-c", "echo "+log+"; exit 1")
		require.NoError(t, err)
		err = d.await(t.Context(), func(context.Context) error { return io.EOF })
		assert.ErrorContains(t, err, log)
		if portTaken {
			assert.ErrorIs(t, err, errPortTaken)
		} else {
			assert.NotErrorIs(t, err, errPortTaken)
		}
	}
}
