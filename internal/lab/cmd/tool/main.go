// Command tool prints the path of a pinned tool, installing it first if need be.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

type program struct {
	tool lab.Tool
	name string
}

func main() {
	programs := map[string]program{
		"helm3": {lab.Helm3.Tool(), "helm"},
		"helm4": {lab.Helm4.Tool(), "helm"},
	}
	for _, tool := range []lab.Tool{lab.Actionlint, lab.GolangciLint, lab.Helmfile, lab.Kustomize, lab.Shellcheck} {
		programs[tool.Package] = program{tool, tool.Package}
	}
	wanted, known := programs[strings.Join(os.Args[1:], " ")]
	if !known {
		fmt.Fprintln(os.Stderr, "Usage: tool", strings.Join(slices.Sorted(maps.Keys(programs)), "|"))
		os.Exit(2)
	}
	path, err := wanted.tool.Program(context.Background(), wanted.name)
	if err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
	fmt.Println(path)
}
