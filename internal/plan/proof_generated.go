package plan

import (
	"slices"
	"strings"
)

// generated proves an ownerless object that the release made while it ran, such as the TLS Secret of its webhook. The
// release must have written it, and must point at it or have labelled it. No other release may have labelled it.
func generated(v view, o *Object) (Proof, bool) {
	return ProofGenerated, mayBeGenerated(v, o) && doubtAboutGenerated(v, o) == ""
}

// mayBeGenerated is enough to list an object.
func mayBeGenerated(v view, o *Object) bool {
	release := v.release()
	if len(o.Owners) > 0 || !release.noOlder(o) || !writtenByProgram(v, o) || release.Lists(o.Ref) || isRecord(o) || EveryNamespaceHas(o) {
		return false
	}
	return release.labels(o) || slices.ContainsFunc(v.stored(), func(d described) bool { return points(v, d, o) == pointsAt })
}

// doubtAboutGenerated says why such an object is not proven, if it is not.
func doubtAboutGenerated(v view, o *Object) string {
	if labelledForAnother(v, o) {
		return "it has the labels of another release"
	}
	// What showed an earlier plan that the release made it may have been deleted since.
	if trace := v.traceOf(o.UID); trace.Proof == ProofGenerated || trace.Journaled {
		return ""
	}
	return doubtAboutAuthor(v, o)
}

// labelledForAnother reports whether the object has another release's instance label, tracking label or selector.
func labelledForAnother(v view, o *Object) bool {
	release := v.release()
	if slices.ContainsFunc([]string{instanceOf(o), TrackingOf(o.Labels).Release}, func(name string) bool {
		return name != "" && name != release.Name && !release.Instances.Has(name)
	}) {
		return true
	}
	v.recordsRead(o.Namespace) // if they cannot be read, the guard unreadRecords keeps it
	return slices.ContainsFunc(v.otherReleases(), func(other *Inventory) bool { return other.hasSelectorOf(o) })
}

// lookWherePointed asks for the listings of the other namespaces that the release's arguments name, as
// --service=kube-system/kubelet does. Most words with a slash name no namespace, and cost nothing.
func (p *planner) lookWherePointed() {
	for _, d := range p.stored() {
		for _, word := range d.Words {
			if word.Namespace != "" && p.byRef[Ref{Kind: Namespace, Name: word.Namespace}] != nil {
				for _, kind := range namedByBareWord {
					p.ask(Scope{Kind: kind, Namespace: word.Namespace})
				}
			}
		}
	}
}

// unprovenGenerated mentions an object that the release may have made.
func unprovenGenerated(v view, o *Object) (Verdict, bool) {
	if !mayBeGenerated(v, o) || v.release().annotatedForOther(o) {
		return Verdict{}, false
	}
	detail := "may have been made for the release by " + strings.Join(programsOf(o), ", ")
	if doubt := doubtAboutGenerated(v, o); doubt != "" {
		detail += ", but " + doubt
	}
	return Verdict{Object: o, Objection: Objection{Reason: ReasonUnproven, Detail: detail}}, true
}
