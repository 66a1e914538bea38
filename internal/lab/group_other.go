//go:build !linux && !darwin

package lab

import (
	"errors"
	"os/exec"
	"syscall"
)

type processGroup struct{}

func startInNewGroup(*exec.Cmd) (*processGroup, error) {
	return nil, errors.New("the lab runs only on Linux and macOS; on Windows, use WSL")
}

func (*processGroup) signal(syscall.Signal) {}
func (*processGroup) end()                  {}
