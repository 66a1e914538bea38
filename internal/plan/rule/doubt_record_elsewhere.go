package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// RecordElsewhere covers a record that has moved, as it does when Flux's storageNamespace changes.
var RecordElsewhere = DoubtRule{
	Name: "RecordElsewhere",
	Doc:  "Another record has the release's name and namespace, or one of that name cannot be read.",
	Finds: func(f *facts.Facts) *Doubt {
		release := f.Release
		for _, other := range f.Others.All() {
			switch {
			case other.Name != release.Name:
			case !f.Others.Read(other.StorageNamespace), other.Corrupt:
				return &Doubt{Cause: Unreadable, Detail: "a record of that name in " + other.StorageNamespace + " could not be read"}
			case other.Namespace == release.Namespace:
				return &Doubt{Cause: InstalledElsewhere, Detail: "it is installed, with its record in " + other.StorageNamespace}
			}
		}
		return nil
	},
}
