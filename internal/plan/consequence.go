package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// This file has the questions that only a report asks.

// noteBrokenConversions adds to the verdict of a kept CRD that its conversion webhook's Service goes.
// From then on its objects cannot be read in every version, which can stall the garbage collector.
func (p *planner) noteBrokenConversions() {
	for _, v := range p.verdicts {
		if v.Kind == kube.CRD && v.Fate == Kept && v.CallsWebhook && v.Cure == facts.NoCure && p.Cluster.SpecKnown(v.Object) && v.Spec.Webhook != nil && p.ServiceGoes(*v.Spec.Webhook) {
			v.Detail += ", and its conversion webhook is " + v.Spec.Webhook.Qualified() + ", which goes"
			v.Cure = facts.StopConversion
		}
	}
}

// LostKeys returns the Secrets that go although they may hold the password to a bound claim that stays, and those claims.
// That takes --delete-data, or an owner that takes the Secret with it. It may leave questions.
func (p *Plan) LostKeys() (secrets, claims []*kube.Object) {
	planner := p.planner
	for _, v := range p.Verdicts {
		if !v.Going() || v.Kind != kube.Secret {
			continue
		}
		var opened *kube.Object
		if planner.OpensData(v.Object, func(claim *kube.Object) bool {
			opened = claim
			return !planner.Run.Goes(claim.UID) && planner.IsBound(claim) == kube.Yes
		}) == kube.Yes && opened != nil {
			if secrets = append(secrets, v.Object); !slices.Contains(claims, opened) {
				claims = append(claims, opened)
			}
		}
	}
	return secrets, claims
}

// Stranded returns the objects that stay and have a finalizer, where the operator that would lift it
// may be one of the workloads that go. Deleting one of them afterwards would hang.
func (p *Plan) Stranded() []*kube.Object {
	planner := p.planner
	if !slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Going() && kube.IsWorkload(v.Kind) && v.Reason != reason.Hook }) {
		return nil
	}
	operated := planner.Release.OperatedKinds(planner.Cluster.Served())
	var stranded []*kube.Object
	for kind := range operated {
		for _, o := range planner.Cluster.In(kube.Scope{Kind: kind}) {
			if verdict := p.Verdict(o.UID); o.AwaitsController() && (verdict == nil || !verdict.Going()) {
				stranded = append(stranded, o)
			}
		}
	}
	kube.SortByRef(stranded)
	return stranded
}

// Use is an object of the latest manifest that goes, as it does under Helm, although somebody else uses it.
type Use struct{ Object, User *kube.Object }

// UsedByOthers returns those objects. It may leave questions.
func (p *Plan) UsedByOthers() []Use {
	users := p.planner.UsersAmong(func(o *kube.Object) bool {
		verdict := p.Verdict(o.UID)
		return !kube.EveryNamespaceHas(o) && (verdict == nil || slices.Contains([]reason.Reason{reason.OtherRelease, reason.OtherDeployer, reason.Unproven}, verdict.Reason))
	})
	var uses []Use
	for _, v := range p.Verdicts {
		if v.Proof.Is(facts.InManifest) && v.Going() && !v.Deleting() {
			if found := users.AmongLive(v.Object, false); found.User != nil {
				uses = append(uses, Use{Object: v.Object, User: found.User})
			}
		}
	}
	return uses
}

// NeedsChart reports whether CRDs may be the release's that a run cannot remove without the chart.
func (p *Plan) NeedsChart() bool {
	return slices.ContainsFunc(p.planner.Cluster.In(kube.Scope{Kind: kube.CRD}), func(o *kube.Object) bool {
		return p.planner.IsUnrecordedCRD(o) && (p.planner.Run.DeleteCRDs || p.Verdict(o.UID) != nil)
	})
}

// LabelAsksForData reports whether data is kept in a Namespace that has the label helm-tidy/delete-data.
func (p *Plan) LabelAsksForData() bool {
	return slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Reason == reason.Data && p.planner.LabelAsksForData(v.Namespace) })
}

// KeepsForHistory reports whether an object is kept that could go once the history is purged.
func (p *Plan) KeepsForHistory() bool {
	return slices.ContainsFunc(p.Verdicts, func(v *Verdict) bool { return v.Reason == reason.InUse || v.Reason == reason.Data })
}

// MayHaveShed returns the installed releases for which a prune may find something. It may leave questions.
func (p *Plan) MayHaveShed() sets.Set[*inventory.Inventory] { return p.planner.MayHaveShed() }

// askForSizes has the claims and volumes of the report read in full.
func (p *planner) askForSizes() {
	for _, v := range p.verdicts {
		if kube.IsStorage(v.Kind) && !v.Deleting() {
			p.Cluster.SpecKnown(v.Object)
		}
	}
}
