package postrender_test

import (
	"bytes"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/helm-tidy/helm-tidy/postrender"
)

// TestMain sets defaults that -rapid.seed and -rapid.checks override.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func releaseName(t *rapid.T) string {
	return rapid.SampledFrom([]string{"shop", "123", "yes", "true", "null", "1e3", "0755", "1.10"}).Draw(t, "release")
}

func TestOutputIsTheInputPlusTheEditsAsHelmParsesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in, name := strings.Join(documents(t), ""), releaseName(t)
		want := parse(t, in)
		editAsTheManualSays(want, name)

		out := render(t, postrender.Renderer{ReleaseName: name}, in)

		require.Equal(t, want, parse(t, out), "in:\n%s\nout:\n%s", in, out)
		require.Equal(t, strings.Count(in, "# Source:"), strings.Count(out, "# Source:"))
	})
}

func TestASecondPassChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := postrender.Renderer{
			ReleaseName:      rapid.SampledFrom([]string{"", "shop", "yes"}).Draw(t, "release"),
			ReleaseNamespace: rapid.SampledFrom([]string{"", "demo"}).Draw(t, "namespace"),
			SkipPodLabels:    rapid.Bool().Draw(t, "skip"),
		}
		once := render(t, r, strings.Join(documents(t), ""))
		require.Equal(t, once, render(t, r, once))
	})
}

func TestADocumentThatNeedsNoEditPassesByteForByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		docs := documents(t)
		out := render(t, postrender.Renderer{ReleaseName: "other"}, strings.Join(docs, ""))
		for _, doc := range docs {
			edited := parse(t, doc)
			editAsTheManualSays(edited, "other")
			if reflect.DeepEqual(edited, parse(t, doc)) {
				require.Contains(t, out, doc)
			}
		}
	})
}

// FuzzRender holds that whatever is accepted comes out readable, with the same objects, and at rest.
func FuzzRender(f *testing.F) {
	for seed := range 20 {
		f.Add(strings.Join(rapid.Custom(documents).Example(seed), ""))
	}
	f.Fuzz(func(t *testing.T, in string) {
		r := postrender.Renderer{ReleaseName: "shop"}
		out, err := r.Run(bytes.NewBufferString(in))
		if err != nil {
			require.Nil(t, out)
			return
		}
		require.Equal(t, out.String(), render(t, r, out.String()))
		if before, err := asHelmParses(in); err == nil {
			require.Len(t, parse(t, out.String()), len(before))
		}
	})
}
