package plan

import (
	"slices"
	"strings"
)

// generated proves an ownerless object that the release made while it ran, such as the TLS Secret of
// its webhook. Nothing on such an object says whose it is, so four things must all hold:
//
//  1. The release points at it, or it has the release's instance label.
//  2. It is no older than the release, and a program wrote it.
//  3. The release could have made it.
//  4. Nothing that stays uses it.
func generated(v view, o *Object) (Proof, bool) {
	return ProofGenerated, mayBeGenerated(v, o) && doubtAboutGenerated(v, o) == ""
}

// mayBeGenerated is the first two conditions.
func mayBeGenerated(v view, o *Object) bool {
	release := v.release()
	if len(o.Owners) > 0 || !release.noOlder(o) || !writtenByProgram(o) || release.Lists(o.Ref) || isRecord(o) || EveryNamespaceHas(o) {
		return false
	}
	return (o.Namespace == release.Namespace && instanceOf(o) == release.Name) ||
		slices.ContainsFunc(v.stored(), func(d described) bool { return points(v, d, o) == pointsAt })
}

// doubtAboutGenerated says which of the last two conditions fails, if one does.
func doubtAboutGenerated(v view, o *Object) string {
	// What showed an earlier plan that the release made it may have been deleted since.
	trace := v.traceOf(o.UID)
	settled := trace.Proof == ProofGenerated || trace.Journaled || pointsBackAtRelease(v, o)
	if !settled {
		create := request{verbs: []string{"create"}, resource: v.typeOf(o.Kind).Resource, namespace: o.Namespace, name: o.Name}
		if allowed, unknown := v.may(create, v.release().accounts()...); unknown {
			return "it cannot be told whether the release's ServiceAccounts may create it"
		} else if !allowed {
			return "none of the release's ServiceAccounts may create it"
		}
		if maker := stayingObjectNamedBy(v, o); maker != nil {
			return "its annotations name " + maker.String() + ", which stays"
		}
	}
	return userThatStays(v, o)
}

// pointsBackAtRelease reports whether an annotation of the object names the very object of the release
// that names it, as the Secret of a cert-manager Certificate does. That may be a dependent: an Ingress's Certificate is.
func pointsBackAtRelease(v view, o *Object) bool {
	if slices.ContainsFunc(v.stored(), func(d described) bool { return o.annotationNames(d.Ref) && points(v, d, o) == pointsAt }) {
		return true
	}
	return slices.ContainsFunc(v.inNamespace(o.Namespace), func(other *Object) bool {
		return Custom(other.Kind) && v.goes(other.UID) && o.annotationNames(other.Ref) && v.specKnown(other) && points(v, other.described(), o) == pointsAt
	})
}

func (o *Object) annotationNames(ref Ref) bool {
	return ref != o.Ref && (slices.Contains(o.NamesInAnnotations, ref.Namespace+"/"+ref.Name) ||
		(slices.Contains(o.NamesInAnnotations, ref.Name) && (ref.Namespace == o.Namespace || ref.Namespace == "")))
}

// stayingObjectNamedBy returns an object that stays, for which a controller may have made this one.
func stayingObjectNamedBy(v view, o *Object) *Object {
	for _, other := range v.inNamespace(o.Namespace) {
		if (Custom(other.Kind) || other.Kind == Ingress || isWorkload(other.Kind)) && !v.goes(other.UID) && o.annotationNames(other.Ref) {
			return other
		}
	}
	return nil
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

// unprovenGenerated mentions an object of which only the first two conditions hold.
func unprovenGenerated(v view, o *Object) (Verdict, bool) {
	if !mayBeGenerated(v, o) || v.release().annotatedForOther(o) {
		return Verdict{}, false
	}
	programs := strings.Join(slices.DeleteFunc(slices.Clone(o.Managers), func(name string) bool { return writerOf(name) != program }), ", ")
	detail := "may have been made for the release by " + programs
	if doubt := doubtAboutGenerated(v, o); doubt != "" {
		detail += ", but " + doubt
	}
	return Verdict{Object: o, Objection: Objection{Reason: ReasonUnproven, Detail: detail}}, true
}
