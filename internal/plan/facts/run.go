package facts

import (
	"cmp"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Run is what the user has asked for, what earlier plans remember, and what this plan has found to go so far.
type Run struct {
	Options
	// Began and Now are by the API server's clock.
	Began, Now time.Time
	// Risks is the data that would go along with an object, by that object. It is known once it is settled what goes.
	Risks map[types.UID][]DataAtRisk
	// Judged reports whether the plan has a verdict on the object. It is for the mentions, which come after the proofs and guards.
	Judged func(types.UID) bool

	world       *World
	going       map[types.UID]Proof
	tracesByRef map[kube.Ref]Trace // of two with one name, the one that tidy has deleted
	freed       sets.Set[kube.Ref] // the names of the manifests' objects that have gone during the run
	claimGoes   kube.Fact          // Unknown until it is asked
	users       *Users
}

func newRun(w *World, options Options) *Run {
	r := &Run{
		Options: options, Began: w.Began, Now: w.Now, Risks: map[types.UID][]DataAtRisk{},
		world: w, tracesByRef: map[kube.Ref]Trace{}, freed: sets.New[kube.Ref](),
	}
	for uid, trace := range w.Traced {
		if trace.Proof.Reason == reason.Manifest && w.Object(uid) == nil {
			r.freed.Insert(trace.Ref)
		}
		if trace.Ref.Name != "" && !r.tracesByRef[trace.Ref].Sent { // the journal has no names
			r.tracesByRef[trace.Ref] = trace
		}
	}
	return r
}

// Goes reports whether the object has been found to go so far. For a proof, the answer can only turn to true.
func (r *Run) Goes(uid types.UID) bool {
	_, going := r.going[uid]
	return going
}

// Going yields those objects, with their proofs.
func (r *Run) Going() iter.Seq2[*kube.Object, Proof] {
	return func(yield func(*kube.Object, Proof) bool) {
		for uid, proof := range r.going {
			if o := r.world.Object(uid); o != nil && !yield(o, proof) {
				return
			}
		}
	}
}

// ProofOf returns the proof of an object that goes, or that went.
func (r *Run) ProofOf(uid types.UID) Proof { return cmp.Or(r.going[uid], r.Trace(uid).Proof) }

// SomePodGoes reports whether a pod has been found to go.
func (r *Run) SomePodGoes() bool { return r.someGoes(kube.Pod) }

// SomeClaimGoes reports whether a claim has been found to go, or went.
func (r *Run) SomeClaimGoes() bool {
	if r.claimGoes == kube.Unknown {
		goes := r.someGoes(kube.Claim)
		for ref := range r.tracesByRef {
			goes = goes || ref.Kind == kube.Claim
		}
		r.claimGoes = kube.Known(goes)
	}
	return r.claimGoes == kube.Yes
}

func (r *Run) someGoes(kind kube.Kind) bool {
	for o := range r.Going() {
		if o.Kind == kind {
			return true
		}
	}
	return false
}

// Traced reports whether an earlier plan, or an interrupted run, meant to remove the object.
func (r *Run) Traced(uid types.UID) bool {
	_, traced := r.world.Traced[uid]
	return traced
}

// Trace returns what is remembered of such an object. It is zero for any other.
func (r *Run) Trace(uid types.UID) Trace { return r.world.Traced[uid] }

// TraceByName finds only what this run has planned.
func (r *Run) TraceByName(ref kube.Ref) (Trace, bool) {
	trace, traced := r.tracesByRef[ref]
	return trace, traced
}

// AlreadyDeleted reports whether tidy has deleted the object, which is still terminating.
func (r *Run) AlreadyDeleted(o *kube.Object) bool { return o.Deleting() && r.Trace(o.UID).Sent }

// Noted reports whether an earlier plan, or an interrupted run, has left the note.
func (r *Run) Noted(note Note) bool { return r.world.Notes.Has(note) }

// NameWasFreed reports whether a manifest's object of that name has gone during the run.
func (r *Run) NameWasFreed(ref kube.Ref) bool { return r.freed.Has(ref) }

// PodsEndedAt is zero unless this run has seen the last of its pods go.
func (r *Run) PodsEndedAt() time.Time { return r.world.podsEnded }

// WasOrphaned reports whether the object's owner went, or goes, without its dependents.
func (r *Run) WasOrphaned(uid types.UID) bool { return r.Noted(Note{UID: uid, Kind: Orphaned}) }

// WasLease reports whether the Lease's holder has been a pod that goes.
func (r *Run) WasLease(uid types.UID) bool { return r.world.Leases.Has(uid) }

// CreatedHook reports whether one of this run's delete hooks has created the object.
func (r *Run) CreatedHook(uid types.UID) (CreatedHook, bool) {
	hook, created := r.world.CreatedHooks[uid]
	return hook, created
}
