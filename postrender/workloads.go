package postrender

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// workload says where a kind keeps the things that are edited.
type workload struct {
	// podOwnerSpec holds the pod template and the selector. A Pod has none.
	podOwnerSpec manifest.Path
	// jobTemplate is set for a kind that makes Jobs.
	jobTemplate manifest.Path
	// runsJobs says that podOwnerSpec is a JobSpec.
	runsJobs bool
}

var (
	replicated = workload{podOwnerSpec: manifest.Path{"spec"}}

	workloads = map[schema.GroupKind]workload{
		{Kind: "Pod"}:                   {},
		{Kind: "ReplicationController"}: replicated,

		{Group: "apps", Kind: "Deployment"}:  replicated,
		{Group: "apps", Kind: "ReplicaSet"}:  replicated,
		{Group: "apps", Kind: "StatefulSet"}: replicated,
		{Group: "apps", Kind: "DaemonSet"}:   replicated,

		{Group: "extensions", Kind: "Deployment"}: replicated,
		{Group: "extensions", Kind: "ReplicaSet"}: replicated,
		{Group: "extensions", Kind: "DaemonSet"}:  replicated,

		{Group: "batch", Kind: "Job"}: {podOwnerSpec: manifest.Path{"spec"}, runsJobs: true},
		{Group: "batch", Kind: "CronJob"}: {
			podOwnerSpec: manifest.Path{"spec", "jobTemplate", "spec"},
			jobTemplate:  manifest.Path{"spec", "jobTemplate"},
			runsJobs:     true,
		},

		{Group: "argoproj.io", Kind: "Rollout"}:                replicated,
		{Group: "apps.openshift.io", Kind: "DeploymentConfig"}: replicated,
		{Group: "apps.kruise.io", Kind: "CloneSet"}:            replicated,
		{Group: "apps.kruise.io", Kind: "StatefulSet"}:         replicated,
		{Group: "apps.kruise.io", Kind: "DaemonSet"}:           replicated,
	}
)

func (w workload) isJob() bool { return w.runsJobs && w.jobTemplate == nil }

func isWorkload(o manifest.Object) bool {
	_, ok := workloads[o.GroupKind()]
	return ok
}
