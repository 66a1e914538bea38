package facts

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Objection is a guard's answer.
type Objection struct {
	Reason reason.Reason
	Detail string      // completes "The object …"
	Flags  optin.Flags // those that override it, if any do
	Cure   Cure

	// Firm is true if someone has put on the object itself that it must stay, or that it is theirs.
	Firm bool
	// Blocks is true if the object ought to go, so that the result is not clean while it stays.
	Blocks bool
	// User is the live object that uses it, if that is the objection.
	User *kube.Object
	// Withheld is the proof that the object has, if it has one.
	Withheld Proof
	// LeftBy is the release that has left the object, in a run that is about no release in particular.
	LeftBy kube.ReleaseID
	// Note is a fact that the guard has seen, and that will not be visible later.
	Note Note
}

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
