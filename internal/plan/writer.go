package plan

import (
	"slices"
	"strings"
)

// writer is the sort of thing that a field manager is.
type writer int

const (
	// program is any that the tables below do not know, and so may be one of the release's pods.
	program writer = iota
	// editor changes objects that something else has made.
	editor
	// supplier puts objects in place for a person or a pipeline, or copies them from elsewhere.
	supplier
)

// editors are whole names: Kubernetes itself, and the kubectl commands that cannot create an object.
var editors = []string{
	"kube-controller-manager", "kube-apiserver", "kube-scheduler", "kubelet", "cloud-controller-manager", "k3s", "rke2", "before-first-apply",
	"kubectl-annotate", "kubectl-label", "kubectl-patch", "kubectl-edit", "kubectl-scale", "kubectl-set", "kubectl-rollout",
}

// suppliers are parts of a name, in lower case.
var suppliers = []string{
	// A person's tools.
	"kubectl", "kubeadm", "k9s", "lens", "node-fetch", "headlamp", "dashboard", "mozilla", "curl", "rancher",
	// Deployers.
	"helm", "terraform", "hashicorp", "tofu", "pulumi", "argocd", "kustomize", "flux", "fleet", "kapp", "kpt", "configsync", "ansible",
	"crossplane", "skaffold", "werf", "spinnaker",
	// Tools that restore objects, or keep them in step with a source.
	"velero", "kasten", "trilio", "external-secrets", "vault", "sealed-secrets", "secrets-store", "sops", "onepassword", "doppler",
	"infisical", "reflector", "replicator", "kubed", "sync", "trust-manager",
}

func writerOf(manager string) writer {
	name := strings.ToLower(manager)
	switch {
	case slices.Contains(editors, name):
		return editor
	case name == "oc", slices.ContainsFunc(suppliers, func(part string) bool { return strings.Contains(name, part) }):
		return supplier
	}
	return program
}

// writtenByProgram reports whether a program is among the object's field managers, and no supplier is. A
// Secret that someone applied with kubectl is theirs, even if an operator has annotated it since.
func writtenByProgram(v view, o *Object) bool {
	return len(programsOf(o)) > 0 && !slices.ContainsFunc(o.Managers, func(name string) bool { return writerOf(name) == supplier || isHelm(v, name) })
}

func programsOf(o *Object) []string {
	return slices.DeleteFunc(slices.Clone(o.Managers), func(name string) bool { return writerOf(name) != program })
}

// suppliedByOthers reports whether a supplier other than Helm is among the object's field managers.
func suppliedByOthers(v view, o *Object) bool {
	return slices.ContainsFunc(o.Managers, func(name string) bool { return writerOf(name) == supplier && !isHelm(v, name) })
}
