package postrender_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// splitItem is an item of a List as Helm 4 hands it to a post-renderer.
func splitItem(template, kind, fields string) string {
	apiVersion := map[string]string{"Job": "batch/v1", "ConfigMap": "v1"}[kind]
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata:\n  annotations:\n    postrenderer.helm.sh/postrender-filename: '%s'\n%s\n",
		apiVersion, kind, template, fields)
}

func TestItemsOfASplitListMeanWhatTheyDidInTheList(t *testing.T) {
	configMap := func(fields string) string { return splitItem("a.yaml", "ConfigMap", fields) }
	for name, items := range map[string][]string{
		"an edit stays in its own item": {splitItem("a.yaml", "Job", "spec: &task {template: {spec: {}}}"), configMap("data: *task"), splitItem("a.yaml", "Job", "spec: *task")},
		"a merge":                       {configMap("data: &d {a: b, c: d}"), configMap("data: {!!merge <<: *d, c: e}")},
		"a scalar":                      {configMap("data: {a: &port '80'}"), configMap("data: {b: *port}")},
		"an anchor on an alias's user":  {configMap("data: &one {a: b}"), configMap("data: &two {<<: *one, c: d}"), configMap("data: *two")},
		"the latest definition counts":  {configMap("data: &d {a: b}"), configMap("data: &d {c: d}"), configMap("old: *d\ndata: &d {e: f}"), configMap("data: *d")},
		"an & in a script defines none": {configMap("data: &d {a: b}"), configMap("data: {run: 'x &d y'}"), configMap("data: *d")},
	} {
		t.Run(name, func(t *testing.T) {
			list := "apiVersion: v1\nkind: List\nitems:"
			for _, item := range items {
				list += "\n-" + strings.ReplaceAll(strings.TrimPrefix(item, "---"), "\n", "\n  ")
			}
			want := withItems(parse(t, list))
			editAsTheManualSays(want, "shop")

			out := render(t, shop, strings.Join(items, ""))

			assert.Equal(t, want, parse(t, out))
			assert.Equal(t, out, render(t, shop, out))
		})
	}
}

func TestAnItemThatOnlySeemsToUseAnEarlierAnchorPassesByteForByte(t *testing.T) {
	in := splitItem("a.yaml", "ConfigMap", "data: &d {a: b}") + splitItem("a.yaml", "ConfigMap", "data: {glob: 'ls *d'} # note") +
		splitItem("a.yaml", "ConfigMap", "data: &d {c: d}\nmore: *d")
	assert.Equal(t, in, render(t, shop, in))
}

func TestAnAliasThatItsTemplateDoesNotDefineIsAnError(t *testing.T) {
	defines := splitItem("a.yaml", "ConfigMap", "data: &d {a: b}")
	for name, tc := range map[string]struct{ in, want string }{
		"beside one that is defined": {defines + splitItem("a.yaml", "ConfigMap", "data: *d\nmore: *typo"), "document 2 (a.yaml), line 15 of the input: invalid YAML: unknown anchor"},
		"another template's":         {defines + splitItem("b.yaml", "ConfigMap", "data: *d"), "document 2 (b.yaml), line 14 of the input: invalid YAML: unknown anchor"},
		"a later item's":             {splitItem("a.yaml", "ConfigMap", "data: *d") + defines, "document 1 (a.yaml), line 7 of the input: invalid YAML: unknown anchor"},
		"only in a script":           {splitItem("a.yaml", "ConfigMap", "run: 'x &d'") + splitItem("a.yaml", "ConfigMap", "data: *d"), "unknown anchor"},
		"not split by Helm 4":        {"data: &d {a: b}\n---\ndata: *d\n", "document 2, line 3 of the input: invalid YAML: unknown anchor"},
		"a merge of a scalar":        {splitItem("a.yaml", "ConfigMap", "a: &d text") + splitItem("a.yaml", "ConfigMap", "<<: *d"), "line 14 of the input: invalid YAML: << takes a mapping"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := shop.Run(bytes.NewBufferString(tc.in))
			assert.ErrorContains(t, err, tc.want)
		})
	}
}

func TestAliasesAcrossItemsAreLimitedToo(t *testing.T) {
	doubling := splitItem("a.yaml", "ConfigMap", "data: &a0 "+strings.Repeat("x", 1<<20))
	repeating := doubling + strings.Repeat(splitItem("a.yaml", "ConfigMap", "data: [*a0, *a0, *a0]"), 22)
	for i := range 40 {
		doubling += splitItem("a.yaml", "ConfigMap", fmt.Sprintf("data: &a%d [*a%d, *a%[2]d]", i+1, i))
	}
	for want, in := range map[string]string{"4 MiB for one document": doubling, "64 MiB for the input": repeating} {
		_, err := shop.Run(bytes.NewBufferString(in))
		assert.ErrorContains(t, err, want)
	}
}
