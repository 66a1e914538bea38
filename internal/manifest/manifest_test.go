package manifest_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

func split(t *testing.T, in io.Reader) []manifest.Document {
	t.Helper()
	var docs []manifest.Document
	for doc, err := range manifest.Documents(in) {
		require.NoError(t, err)
		docs = append(docs, doc)
	}
	return docs
}

func names(in io.Reader) ([]string, error) {
	return manifest.Visit(manifest.Documents(in), func(tree *manifest.Tree) (string, error) { return tree.Root().Name, nil })
}

func TestAStreamIsCutWhereHelmCutsIt(t *testing.T) {
	got, err := names(strings.NewReader("metadata: {name: a}\ntext: |\n  ---\n--- # note\nmetadata: {name: b}\r\n---\r\n" +
		"--- {metadata: {name: c}}\n---metadata:\n  name: d\n---"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "b", "", "c", "d", ""}, got)
}

// FuzzDocuments holds that the pieces are the whole stream, cut at every marker and nowhere else, however it arrives.
func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"", "---", "\n---", "a\n--\n---\n----\r\n--- b", "\uFEFF---\n---\n", "a: |\n ---\n...\n---#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		if strings.HasPrefix(in, "\xff\xfe") || strings.HasPrefix(in, "\xfe\xff") {
			in = " " + in // UTF-16 does not come out as it went in
		}
		docs := split(t, strings.NewReader(in))
		require.Equal(t, docs, split(t, iotest.OneByteReader(strings.NewReader(in))))

		var joined string
		for i, doc := range docs {
			text := string(doc.Text)
			require.Equal(t, i+1, doc.Number)
			require.Equal(t, 1+strings.Count(joined, "\n"), doc.Line)
			require.NotContains(t, text, "\n---")
			require.True(t, i == 0 || strings.HasSuffix(joined, "\n") && strings.HasPrefix(text, "---"))
			joined += text
		}
		require.Equal(t, in, joined)
	})
}

func TestABrokenPipeIsNotTakenForTheEnd(t *testing.T) {
	broken := errors.New("broken")
	for _, start := range []string{"", "a: 1\n---\nb: 2\n", "a: 1\n---\nb: [2"} {
		_, err := names(io.MultiReader(strings.NewReader(start), iotest.ErrReader(broken)))
		assert.ErrorIs(t, err, broken, start)
	}
}

func TestResultsAndErrorsComeInTheOrderOfTheStream(t *testing.T) {
	const count = 20_000
	fine := strings.Repeat("---\nmetadata: {name: a}\n", count)

	got, err := names(strings.NewReader(fine + "---\nmetadata: {name: z}\n"))
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "z"}, got[count-1:])

	_, err = names(strings.NewReader(fine + strings.Repeat("---\n[\n", count)))
	assert.ErrorContains(t, err, "document 20001,")
}

func TestLimitsAreExact(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat("[", levels) + strings.Repeat("]", levels) }
	comment := func(size int) string { return "#" + strings.Repeat(" ", size-2) + "\n" }
	for name, tc := range map[string]struct{ at, past, want string }{
		"nesting": {"a: " + nested(manifest.MaxDepth-1), "a: " + nested(manifest.MaxDepth), "500 levels"},
		"nesting through an alias": {
			"a: &a " + nested(manifest.MaxDepth-1) + "\nb: *a", "a: &a " + nested(manifest.MaxDepth-1) + "\nb: [*a]", "500 levels",
		},
		"document size": {comment(manifest.MaxDocumentSize) + "---\n", comment(manifest.MaxDocumentSize+1) + "---\n", "16 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := names(strings.NewReader(tc.at))
			assert.NoError(t, err)
			_, err = names(strings.NewReader(tc.past))
			assert.ErrorContains(t, err, tc.want)
		})
	}
}
