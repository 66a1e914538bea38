package postrender_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// author writes manifests in all the ways that YAML allows.
type author struct {
	t *rapid.T
	// anchors are those of finished label maps in the present document.
	anchors []string
	serial  int
}

// value writes what follows a key's colon, in flow style or at an indentation.
type value func(indent string, flow bool) string

type entry struct {
	key   string
	value value
}

func (a *author) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(a.t, "chance") == n }

func pick[T any](a *author, choices ...T) T {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(a.t, "choice")]
}

func plain(text string) value { return func(string, bool) string { return " " + text } }

// awkward is a scalar that a YAML round trip is liable to alter.
func (a *author) awkward() value {
	return func(indent string, flow bool) string {
		if flow || a.oneIn(2) {
			return " " + pick(a, "yes", "'yes'", "Off", "0755", `"0755"`, "1e3", "1_000", "0x1F", "0o17", "12:30", "2001-01-01",
				"~", "", `""`, "!!str 12", "!!float 3", "'<<'", "é✓😀", `"a\tb\u0085\e"`, `"a\n\n"`, `"\n a"`, `"a \nb"`, "'it''s # not'",
				"\"a\u2028"+indent+" b\"", "two\n"+indent+" lines", "two\n\n"+indent+" paragraphs", "[]", "[a, {b: }]", strings.Repeat("word ", 30)+"end")
		}
		text := " " + pick(a, "|", "|-", "|+", ">", ">-", ">+") + "\n" + indent + "first"
		for range rapid.IntRange(0, 4).Draw(a.t, "lines") {
			text += "\n" + pick(a, "", indent+"more", indent+"  indented", indent+"# no comment", indent+"--- ", indent+"\ttab", indent+"labels: ")
		}
		return text
	}
}

func (a *author) mapping(entries ...entry) value {
	return func(indent string, flow bool) string {
		flow = flow || len(entries) == 0 || a.oneIn(8)
		step := pick(a, "  ", "    ", " ")
		var lines []string
		for _, e := range entries {
			key := e.key
			if key != "<<" && a.oneIn(10) {
				key = `"` + key + `"`
			}
			lines = append(lines, key+":"+e.value(indent+step, flow))
		}
		if flow {
			return " {" + strings.Join(lines, pick(a, ", ", ",\n"+indent+" ")) + "}"
		}
		text := pick(a, "", "", " # é", "\n", "\n# note")
		for _, line := range lines {
			text += "\n" + indent + line
		}
		return text
	}
}

func (a *author) shuffled(entries ...entry) value {
	if a.oneIn(6) {
		entries = append(entries, entry{"extra", a.awkward()})
	}
	return a.mapping(rapid.Permutation(entries).Draw(a.t, "order")...)
}

func (a *author) labels() value {
	return func(indent string, flow bool) string {
		if a.oneIn(5) {
			return pick(a, "", " null", " ~", " {}", " !!map {}", " !!null ''")
		}
		entries := []entry{{pick(a, "app", "tier"), a.awkward()}}
		if len(a.anchors) > 0 && a.oneIn(2) {
			alias := "*" + pick(a, a.anchors...) + " "
			if a.oneIn(2) {
				return " " + alias
			}
			entries = append(entries, entry{"<<", plain(pick(a, alias, "["+alias+", {app: merged}]"))})
		}
		if a.oneIn(6) {
			entries = append(entries, entry{"helm-tidy/release", plain(pick(a, "old", "'old'", `"shop"`, "shop", "123", "yes", "", "a b"))})
		}
		text := a.shuffled(entries...)(indent, flow)
		if a.oneIn(3) && !strings.Contains(text, "helm-tidy/") { // a selector may come to alias it
			a.serial++
			a.anchors = append(a.anchors, fmt.Sprint("a", a.serial))
			return " &" + a.anchors[len(a.anchors)-1] + text
		}
		return text
	}
}

func (a *author) metadata(entries ...entry) entry {
	for range pick(a, 1, 1, 0, 2) {
		entries = append(entries, entry{"labels", a.labels()})
	}
	return entry{"metadata", a.shuffled(entries...)}
}

func (a *author) template(spec value) value {
	return a.shuffled(append(pick(a, []entry{a.metadata()}, nil, []entry{{"metadata", plain("")}}), entry{"spec", spec})...)
}

func (a *author) object() value {
	pod := a.shuffled(entry{"note", a.awkward()})
	job := a.shuffled(append(pick(a, nil, []entry{{"ttlSecondsAfterFinished", plain(pick(a, "0", "600", "", "null"))}}),
		entry{"template", a.template(pod)})...)
	selector := func(indent string, flow bool) string {
		if len(a.anchors) > 0 {
			return " {matchLabels: *" + pick(a, a.anchors...) + " }"
		}
		return " {matchLabels: {app: web}}"
	}
	type kind struct {
		apiVersion, name string
		spec             value
	}
	k := pick(a,
		kind{"apps/v1", "Deployment", a.shuffled(entry{"selector", selector}, entry{"template", a.template(pod)})},
		kind{"batch/v1", "Job", job},
		kind{"batch/v1", "CronJob", a.shuffled(entry{"jobTemplate", a.template(job)})},
		kind{"v1", "Pod", pod},
		kind{"v1", "Service", a.shuffled(entry{"selector", a.labels()})})
	annotations := pick(a, plain("null"), a.mapping(entry{"helm.sh/hook", plain("pre-install")}))
	return a.shuffled(entry{"apiVersion", plain(k.apiVersion)}, entry{"kind", plain(k.name)},
		a.metadata(entry{"name", plain("web")}, entry{"annotations", annotations}), entry{"spec", k.spec})
}

func (a *author) list() value {
	return a.shuffled(entry{"apiVersion", plain("v1")}, entry{"kind", plain("List")}, entry{"items", func(indent string, flow bool) string {
		first, second := a.object()(indent+"  ", flow), a.object()(indent+"  ", flow)
		if flow {
			return " [" + first + "," + second + "]"
		}
		return "\n" + indent + "-" + first + "\n" + indent + "- " + strings.TrimLeft(second, " \n")
	}})
}

// documents are each complete with their --- line.
func documents(t *rapid.T) []string {
	docs := make([]string, rapid.IntRange(1, 3).Draw(t, "documents"))
	for i := range docs {
		a := &author{t: t}
		root := pick(a, a.object, a.object, a.object, a.list, func() value { return plain("# nothing") })()
		docs[i] = pick(a, "---\n", "---\n# Source: chart/templates/a.yaml\n", "--- # note\n") + root(pick(a, "", "", "  "), false) + "\n"
		if a.oneIn(5) {
			docs[i] = strings.ReplaceAll(docs[i], "\n", "\r\n")
		}
	}
	return docs
}
