package plan

import "github.com/helm-tidy/helm-tidy/internal/track"

// prunedHook proves a hook that no stored revision lists any more, such as the migration Job of an
// upgrade that --history-max has pruned. Only the object itself can tell whose it is, so every sign must agree.
func prunedHook(v view, o *Object) (Proof, bool) {
	release := v.release()
	if !o.annotated(track.HelmHook) || o.Namespace != release.Namespace || len(o.Owners) > 0 {
		return NoProof, false
	}
	labelled := hasReleaseLabel(v, o) || (instanceOf(o) == release.Name && TrackingOf(o.Labels).Release == "")
	return ProofHook, labelled && hasHelmAsManager(v, o) && release.noOlder(o) && !release.uninstallBeganBefore(o)
}
