// Package version says what the running binary was built from.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	helmtidy "github.com/helm-tidy/helm-tidy"
)

// Build describes one binary. What the build did not record is empty.
type Build struct {
	Version string
	Commit  string
	// Modified is true if the work tree differed from Commit.
	Modified bool
	HelmSDK  string
}

// Current describes the running binary.
func Current() (Build, error) {
	number, err := helmtidy.Version()
	if err != nil {
		return Build{}, err
	}
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return Build{Version: number}, nil
	}
	return describe(number, info), nil
}

func describe(number string, info *debug.BuildInfo) Build {
	build := Build{Version: number}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "vcs.revision":
			build.Commit = setting.Value
		case "vcs.modified":
			build.Modified = setting.Value == "true"
		}
	}
	for _, module := range info.Deps {
		if module.Path == "helm.sh/helm/v3" {
			build.HelmSDK = module.Version
		}
	}
	return build
}

func (b Build) String() string {
	source := "commit unknown"
	if b.Commit != "" {
		source = fmt.Sprintf("commit %.12s", b.Commit)
	}
	if b.Modified {
		source += " with uncommitted changes"
	}
	facts := []string{source}
	if b.HelmSDK != "" {
		facts = append(facts, "Helm SDK "+b.HelmSDK)
	}
	facts = append(facts, runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
	return fmt.Sprintf("helm tidy %s (%s)", b.Version, strings.Join(facts, ", "))
}
