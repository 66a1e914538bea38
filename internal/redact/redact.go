// Package redact takes a manifest's content out of the errors of Helm, its parsers and the API server. They quote
// what they refuse, which may be a Secret's value, and errors end up in CI logs.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	placeholder = "[redacted]"
	// goString is text that was printed with %q. It is the only form of quoting whose end can be found for certain.
	// The patterns for the others reach to the last place where they could end.
	goString = `"(?:[^"\\]|\\.)*"`
)

// quotations are the forms in which content appears. Each pattern's first and second groups stay, and what lies
// between them goes. Names of objects and fields are in none of these forms, so a message still says where to look.
var quotations = []*regexp.Regexp{
	// The API server's validation. For a patch that it cannot decode, the value is the whole object.
	regexp.MustCompile(`((?:Invalid|Unsupported|Duplicate) value: |Not found: )(?:` + goString + `|'.*'|[\w.*&\[\]]*[{\[(].*[}\])]|[^\s:,]+)()`),
	// The diff that follows the refusal to change a Pod's or a claim's spec.
	regexp.MustCompile(`(?s)(Forbidden: [^\n]*\n)[\s\x{a0}]*(?:@@ |[\w.&*]+\{).*()`),
	// The JSON decoder of older servers shows the bytes around a fault.
	regexp.MustCompile(`(?s)(byte of )\.\.\.\|.*\|\.\.\.()`),
	regexp.MustCompile(`(cannot unmarshal number )[-\d.e+]+( into)`),
	// Server-side apply, and the validation of a custom resource.
	regexp.MustCompile(`(?s)(, got )(?:&|map\[|\[).*()`),
	regexp.MustCompile(`(must be of type [\w,-]+: )` + goString + `()`),
	// A whole object or map, as JSON or in Go's syntax.
	regexp.MustCompile(`(?s)()(?:map\[[^\]]*:.*\]|map\[[\w {}]+\][\w .*\[\]]*\{.*\}|\{\\*".*\})()`),
	// The YAML parsers. To them, a password that starts with * and has no quotes is an alias.
	regexp.MustCompile("(?s)(!!\\w+ )`.*`( into | as a )"),
	regexp.MustCompile(`(anchor )'.*'( referenced| value contains itself)`),
	regexp.MustCompile(`(?s)(invalid map key: |, key: |node contents:\s).*()`),
	// A chart's values.schema.json.
	regexp.MustCompile(`(at '[^']*': )'.*'( does not match pattern| is not valid)`),
}

// Message returns an error's text without the content that it quotes.
func Message(text string) string {
	body := strings.TrimRight(text, "\n") // some forms reach to the end, and the line must still be ended
	ending := text[len(body):]
	for _, quotation := range quotations {
		body = quotation.ReplaceAllString(body, "${1}"+placeholder+"${2}")
	}
	return body + ending
}

// shortestSecret keeps values such as "1" and "on" from being taken out of every word that has them.
const shortestSecret = 5

// Values returns the text without the given values. It is for messages of no known form, such as a webhook's.
func Values(text string, values []string) string {
	longestFirst := slices.SortedFunc(slices.Values(values), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range longestFirst {
		if value = strings.TrimSpace(value); len(value) >= shortestSecret {
			pairs = append(pairs, value, placeholder)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
