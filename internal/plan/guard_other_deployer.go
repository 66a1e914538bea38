package plan

import (
	"fmt"
	"slices"
	"strings"
)

// otherDeployer keeps what has another tool's "do not delete" mark, and what another deployer tracks.
func otherDeployer(v view, o *Object, proof Proof) (Objection, bool) {
	if _, created := v.createdHook(o.UID); created && proof == ProofHookPolicy || copiesMarks(o) {
		return Objection{}, false
	}
	for _, known := range deployerMarks {
		mark, has := known.on(o.Labels, o.Annotations)
		// A chart that keeps its CRDs often says so to Argo CD as well, and --delete-all lifts both.
		if has && known.meaning == doNotDelete && (proof != ProofKeptCRD || !v.release().Marks.Has(mark)) {
			detail := fmt.Sprintf("has %s's mark %s: %s", known.tool, known.key, known.value)
			return Objection{Reason: ReasonOtherDeployer, Detail: detail, marked: true}, true
		}
	}
	return trackedByDeployer(v, o)
}

// trackedByDeployer does not count a mark that the release's own manifests carry. Many charts annotate
// their hooks for Argo CD as well, and Flux and Fleet label all that they install.
func trackedByDeployer(v view, o *Object) (Objection, bool) {
	objection := func(tool, sign string) (Objection, bool) {
		return Objection{Reason: ReasonOtherDeployer, Detail: fmt.Sprintf("is tracked by %s (%s)", tool, sign)}, true
	}
	for _, known := range deployerMarks {
		mark, has := known.on(o.Labels, o.Annotations)
		switch {
		case !has, known.meaning == doNotDelete, v.release().Marks.Has(mark):
		case known.meaning == tracks, namesAnotherDeployment(v, o, mark):
			return objection(known.tool, mark.Key+": "+mark.Value)
		}
	}
	if i := slices.IndexFunc(o.Managers, func(name string) bool { return slices.Contains(argoManagers, name) }); i >= 0 {
		return objection(argoCD, "field manager "+o.Managers[i])
	}
	return Objection{}, false
}

// namesAnotherDeployment compares a Flux or Fleet mark with the release's own. If the release has no
// record, only the names can tell: Flux calls a release after its HelmRelease, perhaps behind a namespace.
func namesAnotherDeployment(v view, o *Object, mark Mark) bool {
	release := v.release()
	switch {
	case release.Name == "", v.ownSigns().marks.Has(mark):
		return false
	case release.Manifest != nil:
		return true
	}
	sameName := mark.Key == fluxHelmRelease && strings.HasSuffix("-"+release.Name, "-"+mark.Value)
	return !sameName && !release.annotatedOn(o)
}
