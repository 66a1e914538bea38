package kube

import (
	"slices"
	"strings"
)

// writer is the sort of thing that a field manager is.
type writer int

const (
	// Program is any that the tables below do not know, and so may be one of the release's pods.
	Program writer = iota
	// editor changes objects that something else has made.
	editor
	// Supplier puts objects in place for a person or a pipeline, or copies them from elsewhere.
	Supplier
)

// editors are whole names: Kubernetes itself, and the kubectl commands that cannot create an object.
var editors = []string{
	"kube-controller-manager", "kube-apiserver", "kube-scheduler", "kubelet", "cloud-controller-manager", "k3s", "rke2", "before-first-apply",
	"kubectl-annotate", "kubectl-label", "kubectl-patch", "kubectl-edit", "kubectl-scale", "kubectl-set", "kubectl-rollout",
}

// IsControllerManager reports whether the field manager is the program that runs Kubernetes' own controllers.
func IsControllerManager(name string) bool {
	return name == "kube-controller-manager" || name == "k3s" || name == "rke2"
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

func WriterOf(manager string) writer {
	name := strings.ToLower(manager)
	switch {
	case slices.Contains(editors, name):
		return editor
	case name == "oc", slices.ContainsFunc(suppliers, func(part string) bool { return strings.Contains(name, part) }):
		return Supplier
	}
	return Program
}

func ProgramsOf(o *Object) []string {
	return slices.DeleteFunc(slices.Clone(o.Managers), func(name string) bool { return WriterOf(name) != Program })
}

// HasProgram reports whether ProgramsOf has any.
func HasProgram(o *Object) bool {
	return slices.ContainsFunc(o.Managers, func(name string) bool { return WriterOf(name) == Program })
}
