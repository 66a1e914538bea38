package plan

// data keeps what may hold something that cannot be made again, unless --delete-data. What the
// manifest lists goes as it does under Helm.
func data(p *planner, o *Object, proof Reason) (Objection, bool) {
	var holds bool
	if p.Mode == Sweep {
		holds = holdsData(o.Kind) || Custom(o.Kind)
	} else {
		holds = proof == ReasonClaim || (proof == ReasonHook && holdsData(o.Kind)) ||
			(proof != ReasonManifest && (o.Kind == Claim || o.Kind == Volume))
	}
	return Objection{Reason: ReasonData, Detail: "holds data", Flag: "--delete-data"}, holds && !p.DeleteData
}
