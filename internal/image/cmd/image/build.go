package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/helm-tidy/helm-tidy/internal/image"
)

var published = []image.Architecture{image.AMD64, image.ARM64}

func parseArchitectures(names []string) ([]image.Architecture, error) {
	var architectures []image.Architecture
	for _, name := range names {
		architecture := image.Architecture(name)
		if !slices.Contains(published, architecture) {
			return nil, fmt.Errorf("unknown architecture %q; choose from %v", name, published)
		}
		architectures = append(architectures, architecture)
	}
	return architectures, nil
}

// build expects the project's root as the working directory.
func build(ctx context.Context, architectures []image.Architecture) ([]v1.Image, error) {
	dir, err := os.MkdirTemp("", "tidy-image-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	var images []v1.Image
	for _, architecture := range architectures {
		fmt.Fprintf(os.Stderr, "Building the image for linux/%s\n", architecture)
		binary := filepath.Join(dir, string(architecture))
		cmd := exec.CommandContext(ctx, filepath.Join("scripts", "build"), binary)
		cmd.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+string(architecture))
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("compiling for linux/%s: %w", architecture, err)
		}
		built, err := image.Tidy(architecture, binary, "LICENSE")
		if err != nil {
			return nil, err
		}
		images = append(images, built)
	}
	return images, nil
}
