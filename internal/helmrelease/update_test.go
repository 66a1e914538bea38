package helmrelease

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	release = "kind: HelmRelease\nmetadata: {name: shop}\nspec:\n  # how often\n  interval: 10m\n"
	theirs  = "    - kustomize: {patches: [{patch: their-own}]}\n"
	earlier = "  postRenderers:\n    - kustomize: {patches: [{patch: helm-tidy~1release}]}\n"
	ours    = "    - kustomize: {patches: [{patch: helm-tidy/release}]}\n"
)

func update(file string) (string, error) {
	updated, err := Update([]byte(file), "shop", []byte("postRenderers:\n"+ours))
	return string(updated), err
}

func TestUpdateReplacesOnlyTidysPatches(t *testing.T) {
	const list = "  postRenderers:\n"
	other := strings.Replace(release, "shop", "blog", 1) + "---\n"
	for name, c := range map[string]struct{ before, after string }{
		"the first time":          {release, release + list + ours},
		"again":                   {release + list + ours, release + list + ours},
		"appended twice":          {release + earlier + earlier, release + list + ours},
		"beside the user's":       {release + earlier + theirs, release + list + theirs + ours},
		"beside another release":  {other + release, other + release + list + ours},
		"saved on Windows":        {"\ufeff" + strings.ReplaceAll(release, "\n", "\r\n"), release + list + ours},
		"with an empty list":      {release + list, release + list + ours},
		"named by spec, not name": {other + strings.Replace(release, "shop", "x", 1) + "  releaseName: shop\n", other + strings.Replace(release, "shop", "x", 1) + "  releaseName: shop\n" + list + ours},
	} {
		got, err := update(c.before)
		require.NoError(t, err, name)
		assert.Equal(t, c.after, got, name)
	}
}

func TestUpdateNamesWhatIsWrongWithTheFile(t *testing.T) {
	for file, cause := range map[string]string{
		"":                          "no HelmRelease",
		"kind: [":                   "line 1",
		"password: *hunter2":        "unknown anchor [redacted]",
		"kind: HelmRelease":         "no spec",
		release + "---\n" + release: "2 HelmReleases",
	} {
		_, err := update(file)
		assert.ErrorContains(t, err, cause)
	}
}
