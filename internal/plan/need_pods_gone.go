package plan

// leftoverNeedsPodsGone holds back the Leases and the generated objects until the release's pods have
// ended. A pod that still runs would make them again, and without its Lease a second leader could start.
func leftoverNeedsPodsGone(_ view, going []*Verdict) []need {
	n := need{why: "a pod that still runs could use it, or make it again"}
	for _, verdict := range going {
		switch {
		case verdict.Kind == Pod && verdict.Stage <= Rest:
			n.first = append(n.first, verdict.Object)
		case verdict.Stage == Hooks && (verdict.Proof == ProofLease || verdict.Proof == ProofGenerated):
			n.needed = append(n.needed, verdict.Object)
		}
	}
	if len(n.needed) == 0 {
		return nil
	}
	return []need{n}
}
