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
	// ClearClaimRef makes a Released volume available to a new claim.
	ClearClaimRef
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
	detail := fmt.Sprintf("keeps the data of %s, and is Released: no claim can bind to it until its claimRef is cleared", claim.Ref)
	return Verdict{Object: o, Objection: Objection{Reason: ReasonReleased, Detail: detail, Cure: ClearClaimRef}},
		v.goes(claim.UID) || (v.traced(claim.UID) && v.seenToGo(claim.UID))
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

// LostKey is a Secret that goes while a claim stays whose pods used it.
type LostKey struct{ Secret, Claim Ref }

// LostKeys returns the Secrets that may hold the password to data that stays. A reinstall would make a new one.
func (p *Plan) LostKeys() []LostKey {
	var lost []LostKey
	for _, claim := range p.Verdicts {
		if claim.Kind != Claim || claim.Fate != Kept {
			continue
		}
		for _, ref := range slices.SortedFunc(slices.Values(secretsUsedWith(p.planner, claim.Object).UnsortedList()), Ref.Compare) {
			if secret := p.planner.byRef[ref]; secret != nil && p.planner.goes(secret.UID) {
				lost = append(lost, LostKey{Secret: ref, Claim: claim.Ref})
			}
		}
	}
	return lost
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

// UnrecordedCRDs returns the CRDs that are listed because they may be from a subchart's crds/ folder.
func (p *Plan) UnrecordedCRDs() []*Verdict {
	return slices.DeleteFunc(slices.Clone(p.Verdicts), func(v *Verdict) bool {
		return v.Reason != ReasonUnproven || !mayBeFromSubchart(p.planner, v.Object)
	})
}
