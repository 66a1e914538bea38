// Package facts is what the rules may know. It is pure, and offers no way to set a verdict or to learn the mode.
//
// What one source can answer is a method of Release, Cluster, Others or Run. A question that takes several is a method
// of Facts, in the file for its subject. Where nobody has looked, a fact gives the answer that deletes less and leaves one
// of the Questions.
package facts

import (
	"maps"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Facts are the facts of one plan.
type Facts struct {
	Release *Release
	Cluster *Cluster
	Others  *Others
	Run     *Run

	*derived
}

// derived is worked out on demand, once for each plan. None of it depends on what goes.
type derived struct {
	signs       *Signs
	knownNames  map[string]sets.Set[string] // by namespace
	statefulSet map[string]statefulSets     // by namespace
	claimUsers  map[string]claimUsers       // by namespace
	topLevel    []*kube.Object              // the labelled workloads of a named sweep
}

// Evidence is what a run has to go by.
type Evidence string

// The sorts of evidence.
const (
	// Nothing is the evidence of a run about no release in particular.
	Nothing Evidence = "nothing"
	// Name is a release's name and namespace.
	Name Evidence = "a name"
	// Record is the release's stored revisions, or the watcher's inventory of them.
	Record Evidence = "a record"
)

// Questions are the facts whose absence made a rule hold back.
type Questions struct {
	Owners  sets.Set[kube.OwnerKey] // is this owner gone?
	Scopes  sets.Set[kube.Scope]    // what is in this listing?
	Mounts  sets.Set[string]        // which claims do this namespace's pods mount?
	Specs   sets.Set[types.UID]     // what is in this object, beyond its metadata?
	Names   sets.Set[kube.Ref]      // which objects, in any namespace, have this kind and name?
	Records sets.Set[string]        // what do the releases stored in this namespace list? "" is all
}

func newQuestions() Questions {
	return Questions{
		Owners: sets.New[kube.OwnerKey](), Scopes: sets.New[kube.Scope](), Mounts: sets.New[string](), Specs: sets.New[types.UID](), Records: sets.New[string](),
		Names: sets.New[kube.Ref](),
	}
}

// Of returns the facts about a release, which may be nil. Nothing has been found to go yet.
func Of(world *World, release *inventory.Inventory, evidence Evidence, options Options) *Facts {
	questions := newQuestions()
	return &Facts{
		Release: world.releaseFacts(release, evidence), Cluster: newCluster(world, questions), Others: world.othersFacts(questions), Run: newRun(world, options),
		derived: &derived{statefulSet: map[string]statefulSets{}, claimUsers: map[string]claimUsers{}},
	}
}

// Given returns the facts as they are if these objects go.
func (f *Facts) Given(going map[types.UID]Proof) *Facts {
	given, run := *f, *f.Run
	run.going, run.claimGoes, run.users, given.Run = going, kube.Unknown, nil, &run
	return &given
}

// Questions returns those that have been left so far, and goes on collecting into them.
func (f *Facts) Questions() Questions { return f.Cluster.questions }

// WithoutQuestions returns the same facts for a question that is not worth a request.
func (f *Facts) WithoutQuestions() *Facts {
	quiet, cluster, others := *f.Given(f.Run.going), *f.Cluster, *f.Others
	cluster.questions = newQuestions()
	others.questions, quiet.Cluster, quiet.Others = cluster.questions, &cluster, &others
	return &quiet
}

// points says how strongly the first object names the second.
func (f *Facts) points(from kube.Described, target *kube.Object) kube.Pointing {
	return from.Points(target.Ref, f.Cluster.TypeOf(target.Kind).Resource)
}

// Names reports whether the first object, which has been read in full, names the second in any way.
func (f *Facts) Names(from, target *kube.Object) bool {
	return from.Spec != nil && f.points(from.Described(), target) != kube.DoesNotPoint
}

// Add takes in the questions of another plan.
func (q Questions) Add(more Questions) {
	maps.Copy(q.Owners, more.Owners)
	maps.Copy(q.Scopes, more.Scopes)
	maps.Copy(q.Mounts, more.Mounts)
	maps.Copy(q.Specs, more.Specs)
	maps.Copy(q.Names, more.Names)
	maps.Copy(q.Records, more.Records)
}
