package facts

import (
	"iter"
	"maps"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Others are the other installed releases. Only their names are known until their records have been read.
type Others struct {
	*othersIndex
	world     *World
	questions Questions
}

type othersIndex struct {
	all []*inventory.Inventory

	// These are worked out on demand.
	listedBy   map[kube.Ref]*inventory.Inventory
	byName     map[string][]*inventory.Inventory
	references kube.References
}

func (w *World) othersFacts(questions Questions) *Others {
	if w.others == nil || !slices.Equal(w.others.all, w.Others) {
		w.others = &othersIndex{all: w.Others}
	}
	return &Others{othersIndex: w.others, world: w, questions: questions}
}

// All returns the releases.
func (o *Others) All() []*inventory.Inventory { return o.all }

// Read reports whether All has what the releases stored in the namespace list. "" is all namespaces.
func (o *Others) Read(namespace string) bool {
	read := o.world.RecordsRead.HasAny("", namespace)
	if !read {
		o.questions.Records.Insert(namespace)
	}
	return read
}

// ReadAbout reports whether All has every release that may list the object.
func (o *Others) ReadAbout(ref kube.Ref) bool {
	if ref.Kind == kube.Namespace && o.world.AllRecordsListed {
		return o.Read(ref.Name) // which spares the releases that have nothing to do with it
	}
	return o.Read(ref.Namespace)
}

// AllRead reports whether All has the releases of every namespace, whichever driver stores them.
func (o *Others) AllRead() bool { return o.Read("") && o.world.AllRecordsListed }

// Known reports whether the records tell what the release lists, or that it is not installed.
// The records of one namespace say nothing of a release in another.
func (o *Others) Known(id kube.ReleaseID) bool {
	return o.Read(id.Namespace) && !slices.ContainsFunc(o.named(id.Name), func(other *inventory.Inventory) bool { return other.Corrupt })
}

func (o *Others) named(name string) []*inventory.Inventory {
	if o.byName == nil {
		o.byName = map[string][]*inventory.Inventory{}
		for _, other := range o.all {
			o.byName[other.Name] = append(o.byName[other.Name], other)
		}
	}
	return o.byName[name]
}

// ThatLists returns the first release that lists the name, or nil.
func (o *Others) ThatLists(ref kube.Ref) *inventory.Inventory {
	if o.listedBy == nil {
		o.listedBy = map[kube.Ref]*inventory.Inventory{}
		for _, other := range slices.Backward(o.all) {
			for _, refs := range []iter.Seq[kube.Ref]{maps.Keys(other.Manifest), maps.Keys(other.Hooks), maps.Keys(other.CRDFolder)} {
				for listed := range refs {
					o.listedBy[listed] = other
				}
			}
		}
	}
	return o.listedBy[ref]
}

// ThatHas is ThatLists for a live object, and so also knows a hook by its generateName.
func (o *Others) ThatHas(object *kube.Object) *inventory.Inventory {
	if other := o.ThatLists(object.Ref); other != nil || object.GenerateName == "" || len(object.Owners) > 0 {
		return other
	}
	for _, other := range o.all {
		if _, isHook := other.HookOf(object); isHook {
			return other
		}
	}
	return nil
}

// storedReferences has what their manifests and hooks refer to.
func (o *Others) storedReferences() kube.References {
	if o.references == nil {
		o.references = kube.References{}
		for _, other := range o.all {
			for _, d := range other.Described() {
				o.references.Add(d)
			}
		}
	}
	return o.references
}
