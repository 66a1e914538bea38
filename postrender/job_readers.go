package postrender

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// builtInJobReaders are the ClusterRoles of every cluster that may read Jobs.
var builtInJobReaders = []string{"view", "edit", "admin", "cluster-admin"}

// readableJobs are the Jobs that a chart's RBAC lets its pods read. A pod cannot wait for a Job without that right, so
// this finds the waits that no argument shows: by a label, from a script in a ConfigMap, or in the program's own code.
type readableJobs struct {
	all   bool
	named []string
}

func (r readableJobs) and(other readableJobs) readableJobs {
	return readableJobs{all: r.all || other.all, named: append(r.named, other.named...)}
}

func (r readableJobs) has(name string) bool { return r.all || slices.Contains(r.named, name) }

func jobsReadableBy(o manifest.Object) readableJobs {
	var readable readableJobs
	if o.Group != rbacv1.GroupName {
		return readable
	}
	readable.all = o.Text("roleRef", "kind") == "ClusterRole" && slices.Contains(builtInJobReaders, o.Text("roleRef", "name"))
	for _, rule := range o.ItemsOfLists("rules") {
		list := func(field string) []string { return rule.AppendTexts(nil, manifest.Path{field, manifest.Each}) }
		covers := func(field string, wanted ...string) bool {
			return slices.ContainsFunc(list(field), func(item string) bool { return item == "*" || slices.Contains(wanted, item) })
		}
		if covers("apiGroups", "batch") && covers("resources", "jobs", "jobs/status") && covers("verbs", "get", "list", "watch") {
			names := list("resourceNames")
			readable = readable.and(readableJobs{all: len(names) == 0, named: names})
		}
	}
	return readable
}
