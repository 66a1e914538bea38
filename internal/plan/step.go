package plan

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Action is a write that a plan allows.
type Action int

// The actions. The zero value is none, so that a Step which no plan has issued writes nothing.
const (
	// Delete deletes the object.
	Delete Action = iota + 1
	// Free deletes again, in the background, an object that is stuck in foreground deletion.
	Free
	// Force deletes a pod without waiting for its node.
	Force
	// Unfinalize removes the finalizers that the user named.
	Unfinalize
	// Create creates an object of a delete hook.
	Create
	// Mark puts tidy's mark on an object that is kept.
	Mark
)

// Step is the permission for one write. Only a plan can issue one, and nothing can change it afterwards.
type Step struct {
	verdict         Verdict
	write           Write
	awaitsCollector bool
	forHook         bool
}

// Write is all that a step sends.
type Write struct {
	Action Action
	Target kube.Ref
	// UID and ResourceVersion are the preconditions. One is empty only where the write could never meet it.
	UID             types.UID
	ResourceVersion string
	Propagation     metav1.DeletionPropagation
	// Finalizers are those that the object must still have for Unfinalize, which leaves it with Remaining.
	Finalizers, Remaining []string
	// Manifest is for Create.
	Manifest *unstructured.Unstructured
	// LeftBy and Left are the label and the annotation of a Mark.
	LeftBy, Left string
}

// Write returns a copy.
func (s Step) Write() Write {
	write := s.write
	write.Finalizers, write.Remaining, write.Manifest = slices.Clone(write.Finalizers), slices.Clone(write.Remaining), write.Manifest.DeepCopy()
	return write
}

// Action returns the sort of write.
func (s Step) Action() Action { return s.write.Action }

// Object returns the object as the plan saw it.
func (s Step) Object() *kube.Object { return s.verdict.Object }

// Verdict returns what the step follows from.
func (s Step) Verdict() Verdict { return s.verdict }

// AwaitsCollector reports whether this is the garbage collector's work, at which it gets its chance first.
func (s Step) AwaitsCollector() bool { return s.awaitsCollector }

// ForHook reports whether the delete makes way for a hook, or follows its delete policy.
func (s Step) ForHook() bool { return s.forHook }

// BeginsDelete reports whether tidy, and not the collector, is the first to delete the object.
func (s Step) BeginsDelete() bool {
	return s.Action() == Delete && !s.awaitsCollector && !s.Object().Deleting()
}
