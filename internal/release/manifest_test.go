package release

import (
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"helm.sh/helm/v3/pkg/releaseutil"
)

func TestAManifestIsCutWhereHelmCutsIt(t *testing.T) {
	pieces := []string{"---", "\n---", "\n---\n", "\n", "\r\n", " ", "\t", "\v", "\u00a0", "-", "...", "# note", "kind: Pod"}
	random := rand.New(rand.NewPCG(1, 0))
	for range 5000 {
		var manifest strings.Builder
		for range random.IntN(12) {
			manifest.WriteString(pieces[random.IntN(len(pieces))])
		}
		split := releaseutil.SplitManifests(manifest.String())
		keys := slices.Collect(maps.Keys(split))
		sort.Sort(releaseutil.BySplitManifestsOrder(keys))
		var want []string
		for _, key := range keys {
			if split[key] != "" {
				want = append(want, split[key])
			}
		}
		require.Equal(t, want, documents(manifest.String()), "%q", manifest.String())
	}
}
