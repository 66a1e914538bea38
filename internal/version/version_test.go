package version

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatTheBuildRecordedIsClaimed(t *testing.T) {
	commit := debug.BuildSetting{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}
	for want, info := range map[string]debug.BuildInfo{
		"helm tidy 1.2.3 (commit unknown, go":      {},
		"helm tidy 1.2.3 (commit 0123456789ab, go": {Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "false"}}},
		"(commit 0123456789ab with uncommitted changes, go": {
			Settings: []debug.BuildSetting{commit, {Key: "vcs.modified", Value: "true"}},
		},
		"(commit unknown, Helm SDK v3.1.4, go": {Deps: []*debug.Module{{Path: "helm.sh/helm/v3", Version: "v3.1.4"}}},
	} {
		assert.Contains(t, describe("1.2.3", &info).String(), want)
	}
}
