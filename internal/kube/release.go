package kube

import (
	"cmp"
	"fmt"
)

// ReleaseID names a release as its objects' annotations do. An empty Namespace stands for any.
type ReleaseID struct {
	Name      string
	Namespace string
}

func (id ReleaseID) String() string {
	if id.Namespace == "" {
		return fmt.Sprintf("release %q", id.Name)
	}
	return fmt.Sprintf("release %q in %s", id.Name, id.Namespace)
}

func (id ReleaseID) LivesIn(namespace string) bool {
	return namespace != "" && (id.Namespace == "" || id.Namespace == namespace)
}

// MayBe reports whether another ID, whose namespace may be unknown, could mean this release.
func (id ReleaseID) MayBe(other ReleaseID) bool {
	return id.Name == other.Name && (id.Namespace == "" || other.LivesIn(id.Namespace))
}

// Compare orders releases by namespace and name.
func (id ReleaseID) Compare(other ReleaseID) int {
	return cmp.Or(cmp.Compare(id.Namespace, other.Namespace), cmp.Compare(id.Name, other.Name))
}
