package facts

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Note is a fact about an object that the cluster will not show later. The journal stores it as text, in a format that
// released versions have written: the UID alone, or followed by a slash, the kind and the value.
type Note struct {
	UID   types.UID
	Kind  NoteKind
	Value string // only for a kind that ends in a slash
}

// NoteKind is what a Note says.
type NoteKind string

const (
	// MeantToGo says that a plan had a proof for the object.
	MeantToGo NoteKind = ""
	// Orphaned says that an orphan finalizer set the object free, which leaves no sign on it.
	Orphaned NoteKind = "orphaned"
	// Detached says that it lacked Helm's annotations while the release's other objects, which go first, had them.
	Detached NoteKind = "detached"
	// KeyToData says that the release's pods used the Secret together with a claim that stays.
	KeyToData NoteKind = "key-to-data"
	// HeldBy says that the Lease's holder, of which the value is a digest, was a pod that goes.
	HeldBy NoteKind = "held-by/"
	// CollateralOwnerIn says that the object went as collateral, and had a dependent in the namespace that the value names.
	CollateralOwnerIn NoteKind = "collateral-owner-in/"
)

// HolderNote is the note on a Lease that has been read in full.
func HolderNote(lease *kube.Object) Note {
	return Note{UID: lease.UID, Kind: HeldBy, Value: kube.Digest(lease.Spec.Lock.Holder)}
}

func (n Note) String() string {
	if n.Kind == MeantToGo {
		return string(n.UID)
	}
	return string(n.UID) + "/" + string(n.Kind) + n.Value
}

// ParseNote undoes String. A note of a kind that this version does not know passes for a UID, and so is stored again as it was.
func ParseNote(text string) Note {
	for _, kind := range []NoteKind{Orphaned, Detached, KeyToData} {
		if uid, found := strings.CutSuffix(text, "/"+string(kind)); found {
			return Note{UID: types.UID(uid), Kind: kind}
		}
	}
	for _, kind := range []NoteKind{HeldBy, CollateralOwnerIn} {
		if uid, value, found := strings.Cut(text, "/"+string(kind)); found {
			return Note{UID: types.UID(uid), Kind: kind, Value: value}
		}
	}
	return Note{UID: types.UID(text)}
}

// ParseNotes reads a stored journal.
func ParseNotes(texts []string) sets.Set[Note] {
	notes := sets.New[Note]()
	for _, text := range texts {
		notes.Insert(ParseNote(text))
	}
	return notes
}

// FormatNotes returns the notes as they are stored, in order.
func FormatNotes(notes sets.Set[Note]) (texts []string) {
	for note := range notes {
		texts = append(texts, note.String())
	}
	slices.Sort(texts)
	return texts
}
