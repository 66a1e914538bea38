// Command bench times helm tidy against plain Helm, on one control plane with default controller limits.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

type part struct {
	name string
	run  func(*bench, context.Context) error
}

func (p part) String() string { return p.name }

// The last four leave the cluster larger, or without a collector.
var parts = []part{
	{"render", (*bench).render}, {"small", (*bench).small}, {"large", (*bench).large}, {"remote", (*bench).remote},
	{"chain", (*bench).chain}, {"journal", (*bench).journal}, {"neighbours", (*bench).neighbours}, {"together", (*bench).together},
	{"crowd", (*bench).crowd}, {"crds", (*bench).crds}, {"watch", (*bench).watch}, {"sweep", (*bench).sweep},
}

type bench struct {
	*lab.Rig
	metadata   metadata.Interface
	dynamic    dynamic.Interface
	namespaces int
	// estate is how many releases growEstate has made.
	estate int
}

func main() { lab.Main(run) }

func run(ctx context.Context) (err error) {
	chosen := os.Args[1:]
	for _, name := range chosen {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("%q is not a part: choose from %v", name, parts)
		}
	}
	rig, err := lab.StartRig(ctx, lab.ClusterOptions{Kubernetes: lab.Kubernetes134})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.Stop()) }()
	b := &bench{Rig: rig}
	if b.metadata, err = metadata.NewForConfig(rig.Cluster.Config()); err != nil {
		return err
	}
	if b.dynamic, err = dynamic.NewForConfig(rig.Cluster.Config()); err != nil {
		return err
	}
	for _, p := range parts {
		if len(chosen) == 0 || slices.Contains(chosen, p.name) {
			if err := p.run(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	return nil
}

func (b *bench) render(ctx context.Context) error {
	return b.goBenchmark(ctx, "Post-rendering", "./e2e", "PostRender")
}

func (b *bench) journal(ctx context.Context) error {
	return b.goBenchmark(ctx, "Encoding a large record", "./internal/release", "JournalWrite")
}

func (b *bench) goBenchmark(ctx context.Context, title, folder, name string) error {
	fmt.Printf("\n## %s\n\n", title)
	cmd := exec.Command("go", "test", folder, "-run", "^$", "-bench", name, "-benchtime", "5x")
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.Checkout.Path(), os.Stdout, os.Stderr
	return lab.Run(ctx, cmd)
}
