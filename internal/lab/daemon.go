package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

var errPortTaken = errors.New("another program took the port")

// daemon is one component of the control plane.
type daemon struct {
	*Process
	name string
	log  string
	// startAgain starts another with the same arguments.
	startAgain func() (*daemon, error)
}

func startDaemon(dir, program string, args ...string) (*daemon, error) {
	name := filepath.Base(program)
	log, err := os.Create(filepath.Join(dir, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(program, args...)
	// etcd takes flags from ETCD_* variables, and the others would follow a proxy or an in-cluster configuration.
	cmd.Env = []string{"HOME=" + dir}
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	process, err := Start(cmd)
	if err != nil {
		return nil, err
	}
	startAgain := func() (*daemon, error) { return startDaemon(dir, program, args...) }
	return &daemon{Process: process, name: name, log: log.Name(), startAgain: startAgain}, nil
}

// await polls until ready succeeds. If the daemon exits or never gets there, the error ends with its log.
func (d *daemon) await(ctx context.Context, ready func(context.Context) error) error {
	var notReady error
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 3*time.Minute, true, func(ctx context.Context) (bool, error) {
		if d.Exited() {
			return false, errors.New("it exited")
		}
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		notReady = ready(ctx)
		return notReady == nil, nil
	})
	if err == nil || ctx.Err() != nil {
		return err
	}
	log, readErr := os.ReadFile(d.log)
	if strings.Contains(string(log), "address already in use") {
		err = errPortTaken
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Errorf("%s did not start: %w\nIts log ends:\n%s",
		d.name, errors.Join(err, notReady, readErr), strings.Join(lines[max(0, len(lines)-15):], "\n"))
}

func (d *daemon) stop() {
	if d != nil {
		d.Kill()
	}
}
