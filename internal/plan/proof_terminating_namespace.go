package plan

// terminatingNamespace proves the Namespace that an interrupted uninstall has deleted, and that took the release's record
// with it. Nothing is left to delete, but the uninstall is not finished until the Namespace has gone.
func terminatingNamespace(v view, o *Object) (Proof, bool) {
	return ProofRequested, o.Ref == Ref{Kind: Namespace, Name: v.release().StorageNamespace} && o.Deleting() && v.options().DeleteNamespace
}
