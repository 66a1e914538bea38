package facts

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Memory is what one plan of a run leaves for the next. The cluster cannot tell it: once an owner has
// gone, nothing on its dependents need say whose it was.
type Memory struct {
	Traced       map[types.UID]Trace
	CreatedHooks map[types.UID]CreatedHook
	Notes        sets.Set[Note] // of any kind but MeantToGo

	Kept       map[types.UID]Objection    // why each object was last listed as kept
	Leases     sets.Set[types.UID]        // those whose holder has been a pod that goes
	Collateral map[types.UID]*kube.Object // what --allow-collateral gives up, and the CRD or Namespace that takes it

	signsSeen Signs
	hadPods   bool      // a plan has had pods that go
	podsEnded time.Time // when a plan first had none any more
}

// NewMemory returns that of a run which has yet to plan.
func NewMemory() Memory {
	return Memory{
		Traced: map[types.UID]Trace{}, CreatedHooks: map[types.UID]CreatedHook{}, Notes: sets.New[Note](),
		Kept: map[types.UID]Objection{}, Leases: sets.New[types.UID](), Collateral: map[types.UID]*kube.Object{},
	}
}

// Recall takes in the journal of an interrupted run.
func (m *Memory) Recall(journal sets.Set[Note]) {
	for note := range journal {
		if note.Kind == MeantToGo {
			m.Traced[note.UID] = Trace{Journaled: true}
		} else {
			m.Notes.Insert(note)
		}
	}
}

// Observe takes in what a plan's facts show, and later ones will not.
func (m *Memory) Observe(f *Facts) {
	m.signsSeen = f.Signs()
	switch {
	case f.Run.SomePodGoes():
		m.hadPods, m.podsEnded = true, time.Time{}
	case m.hadPods && m.podsEnded.IsZero():
		m.podsEnded = f.Run.Now
	}
}

// Trace records that an earlier plan, or an interrupted run, meant to remove an object. It outlives
// the object, so that what the object leaves behind can still be tied to the release.
type Trace struct {
	Ref       kube.Ref
	Proof     Proof
	Set       *kube.ClaimSet
	TheirSet  bool      // the claims of Set are another release's
	Seen      time.Time // when a plan last had it
	Sent      bool      // tidy has deleted it
	Conflicts int       // writes that failed because it had changed, while its proof stayed the same
	Journaled bool      // an interrupted run left the UID in the record, and nothing more may be known
}

// CreatedHook is an object that one of this run's delete hooks has created.
type CreatedHook struct {
	// Expired is true once the hook has ended in a way for which its policy deletes it.
	Expired bool
}

// NoteSent records that the API server has accepted a write to the object.
func (m *Memory) NoteSent(uid types.UID) {
	if trace, traced := m.Traced[uid]; traced {
		trace.Sent = true
		m.Traced[uid] = trace
	}
}

// NoteConflict records that a write failed because the object had changed.
func (m *Memory) NoteConflict(uid types.UID) {
	if trace, traced := m.Traced[uid]; traced {
		trace.Conflicts++
		m.Traced[uid] = trace
	}
}
