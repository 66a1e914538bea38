package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// abandoned proves an object that Helm wrote for the release, although the release is not installed.
// That is what is left when someone deletes the records by hand, or Flux changes a targetNamespace.
func abandoned(v view, o *Object) (Proof, bool) {
	return ProofAbandoned, v.release().annotatedOn(o) && abandonedByItsRelease(v, o)
}

func abandonedByItsRelease(v view, o *Object) bool {
	id, _ := o.HelmRelease()
	if id.Name == "" || id.Namespace == "" || len(o.Owners) > 0 || copiesMarks(o) || !hasHelmAsManager(v, o) {
		return false
	}
	// Under Flux a record can be in any namespace, and only its content says where the release is.
	installed := func(other *Inventory) bool {
		return other.Name == id.Name && (other.Namespace == id.Namespace || other.Corrupt)
	}
	return v.allRecordsRead() && !slices.ContainsFunc(v.otherReleases(), installed) && !mayBeAskedFor(v, o, id)
}

// mayBeAskedFor reports whether a live deployment names the release, or is named by the object's marks, or that cannot be
// ruled out. Flux repairs a failed install by uninstalling it, and installs again later.
func mayBeAskedFor(v view, o *Object, id ReleaseID) bool {
	askForDeployments(v, "")
	marked := &Inventory{Marks: sets.New(MarksOf(o.Labels, o.Annotations)...)}
	return deploymentAskingFor(v, id) != nil || !v.complete("", DeploymentKinds...) || slices.ContainsFunc(v.deployments(), func(deployment *Object) bool {
		return marked.installedBy(deployment) && !hasSuccessor(v, deployment)
	})
}

// claimOfAbandonedSet is claim for the StatefulSets that are abandoned.
func claimOfAbandonedSet(v view, o *Object) (Proof, bool) {
	if o.Kind != Claim || !slices.ContainsFunc(v.statefulSets(o.Namespace), func(set statefulSet) bool {
		trace, _ := v.traceByName(set.ref)
		return set.names(o) && (trace.Proof == ProofAbandoned || (set.live != nil && v.proofOf(set.live.UID) == ProofAbandoned))
	}) {
		return NoProof, false
	}
	return claim(v, o)
}

// abandonedByAnyRelease mentions the abandoned objects in a scan that has no name. It reads no record for
// a release that has one in the scanned namespace, so a cluster without any costs nothing more.
func abandonedByAnyRelease(v view, o *Object) (Verdict, bool) {
	id, annotated := o.HelmRelease()
	if !annotated || !v.complete(o.Namespace, Secret, ConfigMap) || v.hasRecordBeside(id) || !abandonedByItsRelease(v, o) {
		return Verdict{}, false
	}
	objection, guarded := firstObjection(v, o, ProofAbandoned, keepPolicy, container, data)
	if !guarded || objection.Flag != "" {
		objection = withFlag(abandonedObjection(id), objection.Flag)
	}
	return Verdict{Object: o, Objection: objection}, true
}

// hasRecordBeside reports whether a record of that name has been seen in the release's namespace.
func (p *planner) hasRecordBeside(id ReleaseID) bool {
	if p.recorded == nil {
		p.recorded = map[ReleaseID]bool{}
		for _, o := range p.Objects {
			if isRecord(o) {
				p.recorded[ReleaseID{Name: o.Labels["name"], Namespace: o.Namespace}] = true
			}
		}
	}
	return p.recorded[id]
}
