package plan

import "slices"

// topLevelWorkloads are the kinds that the post-renderer labels and that make pods for as long as they live.
var topLevelWorkloads = []Kind{
	Deployment, StatefulSet, DaemonSet, CronJob, ReplicationController,
	{Group: "argoproj.io", Kind: "Rollout"}, {Group: "apps.openshift.io", Kind: "DeploymentConfig"},
	{Group: "apps.kruise.io", Kind: "CloneSet"}, {Group: "apps.kruise.io", Kind: "StatefulSet"}, {Group: "apps.kruise.io", Kind: "DaemonSet"},
}

// labelled is the tracked proof of a sweep by name, which has no manifests to go by. A live workload
// with the same label means that the release runs without a record, as under Argo CD. Nothing shows whether
// the uninstall was meant to leave orphans, so what has not finished counts as abandoned.
func labelled(v view, o *Object) (Proof, bool) {
	if len(o.Owners) > 0 || !slices.Contains([]Kind{Pod, ReplicaSet, Job}, o.Kind) || !hasReleaseLabel(v, o) || suppliedByOthers(v, o) {
		return NoProof, false
	}
	proof := ProofAbandoned
	if Runs(o.Kind) && v.specKnown(o) && o.Spec.Ended {
		proof = ProofTracked
	}
	return proof, v.complete(o.Namespace, topLevelWorkloads...) && !slices.ContainsFunc(v.labelledWorkloads(), func(workload *Object) bool {
		return workload.Namespace == o.Namespace || v.release().Namespace != ""
	})
}

func hasReleaseLabel(v view, o *Object) bool {
	tracking := TrackingOf(o.Labels)
	return tracking.Release == v.release().Name && tracksOnlyThisRelease(v, o, tracking)
}

func (p *planner) labelledWorkloads() []*Object {
	if p.topLevel == nil {
		p.topLevel = []*Object{}
		for _, o := range p.Objects {
			if slices.Contains(topLevelWorkloads, o.Kind) && hasReleaseLabel(p, o) {
				p.topLevel = append(p.topLevel, o)
			}
		}
	}
	return p.topLevel
}
