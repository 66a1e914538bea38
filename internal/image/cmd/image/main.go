// Command image builds the project's image, and pushes or saves it. scripts/image runs it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/helm-tidy/helm-tidy/internal/image"
)

// localName is the chart's default image.
const localName = "helm-tidy:local"

var errUsage = errors.New("usage: scripts/image push REGISTRY/NAME:TAG [ARCH...], or scripts/image save FILE [ARCH]")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 2 && args[0] == "push":
		return push(ctx, args[1], published)
	case len(args) > 2 && args[0] == "push":
		architectures, err := parseArchitectures(args[2:])
		if err != nil {
			return err
		}
		return push(ctx, args[1], architectures)
	case len(args) == 2 && args[0] == "save":
		return save(ctx, args[1], runtime.GOARCH)
	case len(args) == 3 && args[0] == "save":
		return save(ctx, args[1], args[2])
	}
	return errUsage
}

func push(ctx context.Context, reference string, architectures []image.Architecture) error {
	// Without strictness, a name that lacks a registry would be sent to a public one.
	tag, err := name.NewTag(reference, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("%q is not of the form REGISTRY/NAME:TAG: %w", reference, err)
	}
	images, err := build(ctx, architectures)
	if err != nil {
		return err
	}
	index, err := image.Index(images...)
	if err != nil {
		return err
	}
	if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w", tag, err)
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	fmt.Printf("%s@%s\n", tag, digest)
	return nil
}

func save(ctx context.Context, file, architecture string) error {
	architectures, err := parseArchitectures([]string{architecture})
	if err != nil {
		return err
	}
	images, err := build(ctx, architectures)
	if err != nil {
		return err
	}
	if err := tarball.WriteToFile(file, name.MustParseReference(localName), images[0]); err != nil {
		return err
	}
	fmt.Println(localName)
	return nil
}
