package lab

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// Checkout is the root folder of this project's source.
type Checkout string

// FindCheckout returns the checkout that holds the working directory.
func FindCheckout() (Checkout, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for !exists(filepath.Join(dir, "plugin.yaml")) || !exists(filepath.Join(dir, "go.mod")) {
		if dir == filepath.Dir(dir) {
			return "", errors.New("the working directory is not inside a checkout of helm-tidy")
		}
		dir = filepath.Dir(dir)
	}
	return Checkout(dir), nil
}

// Path returns the path of a file in the checkout.
func (c Checkout) Path(elements ...string) string {
	return filepath.Join(append([]string{string(c)}, elements...)...)
}

// Chart returns the folder of a chart in charts-testdata.
func (c Checkout) Chart(name string) string { return c.Path("charts-testdata", name) }

// StagePlugin builds the plugin into dir, ready for `helm plugin install`, and leaves the checkout's bin alone.
func (c Checkout) StagePlugin(ctx context.Context, dir string) error {
	return RunQuietly(ctx, exec.Command(c.Path("scripts", "stage"), dir))
}
