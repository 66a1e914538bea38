package plan

import (
	"fmt"
	"slices"
)

// Cure names the command that mends an object which stays, and is the worse for the uninstall.
type Cure int

const (
	// NoCure is for an object that is fine as it is.
	NoCure Cure = iota
	// RenewClaimRef lets a new claim with the old one's name bind to a Released volume, and no other.
	RenewClaimRef
	// StopConversion lets a CRD's objects be read without its conversion webhook.
	StopConversion
)

// releasedVolume mentions a PersistentVolume that outlives a claim that goes. It goes on naming the old
// claim's UID, so the claim of a reinstall would never bind to it.
func releasedVolume(v view, o *Object) (Verdict, bool) {
	if o.Kind != Volume || !v.someClaimGoes() || !v.specKnown(o) || o.Spec.Volume == nil || !o.Spec.Volume.Retained {
		return Verdict{}, false
	}
	claim := o.Spec.Volume.Claim
	detail := fmt.Sprintf("keeps the data of %s, and is Released: no claim can bind to it while its claimRef has the old one's UID", claim.Ref)
	return Verdict{Object: o, Objection: Objection{Reason: ReasonReleased, Detail: detail, Cure: RenewClaimRef}}, claimGoes(v, claim.UID)
}

func (p *planner) someClaimGoes() bool {
	if p.claimGoes == nil {
		goes := false
		for uid := range p.going {
			goes = goes || p.Objects[uid].Kind == Claim
		}
		for _, trace := range p.Traced {
			goes = goes || trace.Ref.Kind == Claim
		}
		p.claimGoes = &goes
	}
	return *p.claimGoes
}

// noteBrokenConversions adds to the verdict of a kept CRD that its conversion webhook's Service goes.
// From then on its objects cannot be read in every version, which can stall the garbage collector.
func (p *planner) noteBrokenConversions() {
	for _, v := range p.verdicts {
		if v.Kind == CRD && v.Fate == Kept && v.CallsWebhook && v.Cure == NoCure && p.specKnown(v.Object) && v.Spec.Webhook != nil && serviceGoes(p, *v.Spec.Webhook) {
			v.Detail += ", and its conversion webhook is " + v.Spec.Webhook.Qualified() + ", which goes"
			v.Cure = StopConversion
		}
	}
}

// LostKeys returns the Secrets that go although they may hold the password to a bound claim that stays, and those claims.
// That takes --delete-data, or an owner that takes the Secret with it. It may leave questions.
func (p *Plan) LostKeys() (secrets, claims []*Object) {
	planner := p.planner
	for _, v := range p.Verdicts {
		if !v.Going() || v.Kind != Secret {
			continue
		}
		var opened *Object
		if opensData(planner, v.Object, func(claim *Object) bool {
			opened = claim
			return !planner.goes(claim.UID) && isBound(planner, claim) == Yes
		}) == Yes && opened != nil {
			if secrets = append(secrets, v.Object); !slices.Contains(claims, opened) {
				claims = append(claims, opened)
			}
		}
	}
	return secrets, claims
}

// Stranded returns the objects that stay and have a finalizer, where the operator that would lift it
// may be one of the workloads that go. Deleting one of them afterwards would hang.
func (p *Plan) Stranded() []*Object {
	planner := p.planner
	if !slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Going() && isWorkload(v.Kind) && v.Reason != ReasonHook }) {
		return nil
	}
	operated := planner.Release.OperatedKinds(planner.Types)
	var stranded []*Object
	for _, o := range planner.Objects {
		if verdict := p.Verdict(o.UID); operated.Has(o.Kind) && o.AwaitsController() && (verdict == nil || !verdict.Going()) {
			stranded = append(stranded, o)
		}
	}
	sortByRef(stranded)
	return stranded
}
