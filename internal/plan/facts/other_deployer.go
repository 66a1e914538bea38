package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// ChartHasMark reports whether the release's own manifests gave the object this mark. Many charts annotate their hooks for
// Argo CD as well, and Flux and Fleet label all that they install.
func (f *Facts) ChartHasMark(o *kube.Object, mark kube.Mark) bool {
	return f.Release.Marks.Has(mark) || (f.MarkedForRelease(o) && slices.Contains(o.Left.ChartMarks, mark))
}

// TrackedByDeployer tells of a deployer, other than the release's own, that applies the object.
func (f *Facts) TrackedByDeployer(o *kube.Object) (Objection, bool) {
	objection := func(tool, sign string) (Objection, bool) {
		return Objection{Reason: reason.OtherDeployer, Detail: fmt.Sprintf("is tracked by %s (%s)", tool, sign)}, true
	}
	for _, mark := range o.DeployerMarks() {
		switch {
		case mark.Meaning == kube.DoNotDelete, f.ChartHasMark(o, mark.Mark):
		case mark.Meaning == kube.Tracks, f.namesAnotherDeployment(o, mark.Mark):
			return objection(mark.Tool, mark.Key+": "+mark.Value)
		}
	}
	if manager := o.ArgoManager(); manager != "" {
		return objection(kube.ArgoCD, "field manager "+manager)
	}
	return Objection{}, false
}

// namesAnotherDeployment compares a Flux or Fleet mark with the release's own. If the release has no
// record, only the names can tell: Flux calls a release after its HelmRelease, perhaps behind a namespace.
func (f *Facts) namesAnotherDeployment(o *kube.Object, mark kube.Mark) bool {
	release := f.Release
	switch {
	case release.Evidence == Nothing, f.IsOwnDeployment(mark):
		return false
	case release.Evidence == Record:
		return true
	}
	sameName := mark.Key == kube.FluxNameLabel && strings.HasSuffix("-"+release.Name, "-"+mark.Value)
	return !sameName && !release.AnnotatedOn(o)
}
