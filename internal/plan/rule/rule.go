// Package rule has the rules that decide what may be deleted, each a named value over the facts. Start at modes.go, which
// lists the rules of each kind of run. No rule calls another, or knows the mode: a question that two share is a fact.
//
// Each rule's Doc is its row in docs/rules.md, which a test generates.
package rule

import (
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Mode is the rules of one kind of run.
//
// An object goes if one of the Proofs holds for it or for an owner of it, and none of the Guards keeps it. The first
// proof that holds, and the first guard that objects, give the reason.
type Mode struct {
	Name, Doc string
	// Evidence is what the run has to go by.
	Evidence facts.Evidence
	// Doubts are reasons not to touch the release at all. While one holds, no proof does.
	Doubts []DoubtRule
	Proofs []Proof
	Guards []Guard
	// Exemptions name the objects that no guard can save.
	Exemptions []Condition
	// Mentions add to the report what has no proof. They delete nothing.
	Mentions []Mention
	// Needs hold some deletes back until other objects have gone. A mode that has any also deletes in stages.
	Needs []Need
	// OrderedBy, if set, limits stages and needs to the runs that have one of these flags.
	OrderedBy optin.Flags
	// MarksBy, if set, are the guards by which --delete-all would judge. What they let go, and the run keeps, gets a mark.
	MarksBy []Guard
}

// Proof says why an object may be deleted.
type Proof struct {
	Name, Doc string
	Gives     facts.Proof
	Holds     func(*facts.Facts, *kube.Object) bool
	// GivesFor, if set, completes Gives from the object.
	GivesFor func(*kube.Object) facts.Proof
	// Conditions are those that a mode has added.
	Conditions []Condition
}

// Prove applies the proof.
func (p Proof) Prove(f *facts.Facts, o *kube.Object) (facts.Proof, bool) {
	for _, condition := range p.Conditions {
		if !condition.Holds(f, o) {
			return facts.Proof{}, false
		}
	}
	holds := p.Holds(f, o)
	if holds && p.GivesFor != nil {
		return p.GivesFor(o), true
	}
	return p.Gives, holds
}

func (p Proof) only(conditions ...Condition) Proof {
	p.Conditions = slices.Concat(p.Conditions, conditions)
	return p
}

// Condition narrows a proof, or exempts an object from the guards.
type Condition struct {
	// Doc completes "The object …".
	Doc   string
	Holds func(*facts.Facts, *kube.Object) bool
}

// Candidate is an object, and the proof by which it would go.
type Candidate struct {
	*kube.Object
	Proof facts.Proof
}

// Guard says why an object that has a proof must stay all the same.
type Guard struct {
	Name, Doc string
	// Reasons are those that it can give.
	Reasons  []reason.Reason
	LiftedBy string
	Keeps    func(*facts.Facts, Candidate) (facts.Objection, bool)
	// Unless are the traits for which a mode has turned the guard off. Only, if set, are those for which it is on.
	Unless, Only facts.Trait
	// Asks are the guards that a mode has given this one to consult.
	Asks []Guard
}

func (g Guard) unless(traits facts.Trait) Guard {
	g.Unless |= traits
	return g
}

func (g Guard) only(traits facts.Trait) Guard {
	g.Only = traits
	return g
}

// sparing leaves some kinds to a later guard.
func (g Guard) sparing(kinds func(kube.Kind) bool) Guard {
	keeps := g.Keeps
	g.Keeps = func(f *facts.Facts, c Candidate) (facts.Objection, bool) {
		objection, kept := keeps(f, c)
		return objection, kept && !kinds(c.Kind)
	}
	return g
}

// FirstObjection asks the guards in order.
func FirstObjection(f *facts.Facts, c Candidate, guards ...Guard) (facts.Objection, bool) {
	for i := range guards {
		if c.Proof.Is(guards[i].Unless) || (guards[i].Only != 0 && !c.Proof.Is(guards[i].Only)) {
			continue
		}
		if objection, keeps := guards[i].Keeps(f, c); keeps {
			return objection, true
		}
	}
	return facts.Objection{}, false
}

// Mention says why an object that has no proof belongs in the report.
type Mention struct {
	Name, Doc string
	Reasons   []reason.Reason
	Finds     func(f *facts.Facts, o *kube.Object, ask Ask) (facts.Objection, bool)
	// Asks are the guards that a mode has given the mention to consult.
	Asks []Guard
}

// Ask returns what those guards would say if the object had this proof.
type Ask func(facts.Proof) (facts.Objection, bool)

// Find applies the mention.
func (m Mention) Find(f *facts.Facts, o *kube.Object) (facts.Objection, bool) {
	return m.Finds(f, o, func(proof facts.Proof) (facts.Objection, bool) {
		return FirstObjection(f, Candidate{o, proof}, m.Asks...)
	})
}

func (m Mention) asking(guards ...Guard) Mention {
	m.Asks = guards
	return m
}

// Need finds objects that cannot go unless others are still there, as custom resources with a finalizer need their operator.
type Need struct {
	Name, Doc string
	Finds     func(*facts.Facts, []Going) []Hold
}

// Going is an object that goes.
type Going struct {
	Candidate
	// Early is true if it goes before the post-delete hooks.
	Early bool
}

// Hold keeps the Needed objects until the First have gone.
type Hold struct {
	First, Needed []*kube.Object
	Why           string // completes "stays until Kind/name has gone, because …"
}

// DoubtRule says why a release whose record has gone may not have been uninstalled.
type DoubtRule struct {
	Name, Doc string
	Finds     func(*facts.Facts) *Doubt
}

// Doubt says why a release whose record has gone may not have been uninstalled. Many things look like an
// uninstall from the records alone: deleting them by hand, Fleet's keepResources, or Flux's repair of a failed install.
type Doubt struct {
	Cause  DoubtCause
	Detail string
	// Object is the live object that is the cause, if one is. The doubt lasts at least until that changes.
	Object *kube.Object
}

// DoubtCause is a sort of Doubt.
type DoubtCause int

const (
	// Unreadable means that something which could show the release to be alive could not be read.
	Unreadable DoubtCause = iota
	// InstalledElsewhere means that another record has the release's name and namespace.
	InstalledElsewhere
	// StillAskedFor means that Flux or Fleet may install it again.
	StillAskedFor
	// AwaitsSuccessor means that Flux or Fleet is about to install the release under another name.
	AwaitsSuccessor
	// LivesOn means that the record has gone and the release's objects have not.
	LivesOn
)
