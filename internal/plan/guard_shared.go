package plan

import "strings"

// shared keeps a CRD or Namespace that is not in the manifest, unless it is asked for and nobody else uses it.
func shared(p *planner, o *Object, proof Reason) (Objection, bool) {
	objection := func(detail, flag string) (Objection, bool) {
		return Objection{Reason: ReasonShared, Detail: detail, Flag: flag}, true
	}
	switch {
	case !IsContainer(o.Kind):
		return Objection{}, false
	case p.Mode != Uninstall:
		return objection("may hold other people's objects", "")
	case o.Kind == Namespace && (o.Name == "default" || strings.HasPrefix(o.Name, "kube-")):
		return objection("belongs to Kubernetes", "")
	case o.Kind == Namespace && o.Name == p.Release.Home && p.KeepHistory:
		return objection("holds the history that --keep-history keeps", "")
	case proof == ReasonManifest:
		return Objection{}, false
	case o.Kind == CRD && !p.DeleteCRDs:
		return objection("is for the whole cluster", "--delete-crds")
	case o.Kind == Namespace && o.Name != p.Release.Namespace:
		return objection("may hold other people's objects", "")
	case o.Kind == Namespace && !p.DeleteNamespace:
		return objection("may hold other people's objects", "--delete-namespace")
	}
	if contents := p.contents(o); contents.Any() {
		return objection(contents.String(), "")
	}
	return Objection{}, false
}
