package postrender

import (
	"iter"
	"strings"
	"unicode"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// containerInputs are the fields in which a container can be told which Job to wait for.
var containerInputs = []manifest.Path{
	{"command", manifest.Each},
	{"args", manifest.Each},
	{"env", manifest.Each, "value"},
	{"lifecycle", "postStart", "exec", "command", manifest.Each},
	{"startupProbe", "exec", "command", manifest.Each},
	{"readinessProbe", "exec", "command", manifest.Each},
	{"livenessProbe", "exec", "command", manifest.Each},
}

// podInputs are the commands, arguments and environment values of one object's containers.
type podInputs struct {
	texts []string
	// ownJob is the object's name if it is a Job, which does not wait for itself.
	ownJob string
}

// podInputsOf looks for containers at any depth, so that it covers custom resources that run pods too.
func podInputsOf(o manifest.Object) podInputs {
	var inputs podInputs
	if workloads[o.GroupKind()].isJob() {
		inputs.ownJob = o.Name
	}
	for _, container := range o.ItemsOfLists("containers", "initContainers") {
		for _, path := range containerInputs {
			inputs.texts = container.AppendTexts(inputs.texts, path)
		}
	}
	return inputs
}

// jobNames is a set of names of Jobs. Namespaces are left out, since a command can name any.
type jobNames map[string]bool

// awaitedJobs returns the Jobs that would get the default TTL, but that another workload names or that the chart's
// RBAC lets pods read. Pods may wait for such a Job to complete, and none would start once the TTL had removed it.
func awaitedJobs[T any](docs []planned[T]) jobNames {
	expiring, awaited := jobNames{}, jobNames{}
	var readable readableJobs
	for _, doc := range docs {
		readable = readable.and(doc.readableJobs)
	}
	for _, doc := range docs {
		for _, name := range doc.expiringJobs {
			expiring[name], awaited[name] = true, readable.has(name)
		}
	}
	if len(expiring) == 0 {
		return nil
	}
	for _, doc := range docs {
		for _, inputs := range doc.podInputs {
			for word := range inputs.words() {
				if expiring[word] && word != inputs.ownJob {
					awaited[word] = true
				}
			}
		}
	}
	return awaited
}

// words finds "migrate" in "job/migrate", "--job=migrate" and "${JOB:-migrate}", but not in "db-migrate" or "migrate.sh".
func (p podInputs) words() iter.Seq[string] {
	separates := func(char rune) bool {
		return char != '-' && char != '.' && char != '_' && !unicode.IsLetter(char) && !unicode.IsDigit(char)
	}
	return func(yield func(string) bool) {
		for _, text := range p.texts {
			for word := range strings.FieldsFuncSeq(strings.ReplaceAll(text, ":-", " "), separates) {
				if !yield(strings.Trim(word, ".")) {
					return
				}
			}
		}
	}
}
