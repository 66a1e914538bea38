// Package optin names the flags by which a user lets go of what tidy would keep.
package optin

import (
	"slices"
	"strings"
)

// Flags is a set of those flags. Several are joined with |.
type Flags uint8

// The flags, in the order in which messages name them.
const (
	Abandoned Flags = 1 << iota
	Generated
	CRDs
	Namespace
	Webhooks
	Data
	// All is --delete-all, for the one thing that no other flag allows: a CRD that its chart has marked to be kept.
	All
	Collateral
)

var names = []string{
	"--delete-abandoned", "--delete-generated", "--delete-crds", "--delete-namespace", "--delete-webhooks", "--delete-data", "--delete-all", "--allow-collateral",
}

// Has reports whether any of the other flags is in the set.
func (f Flags) Has(other Flags) bool { return f&other != 0 }

// Names returns the flags as a command line has them.
func (f Flags) Names() (found []string) {
	for i, name := range names {
		if f.Has(1 << i) {
			found = append(found, name)
		}
	}
	return found
}

func (f Flags) String() string { return strings.Join(f.Names(), " ") }

// Parse undoes Names. It reports whether it knows them all.
func Parse(flags []string) (parsed Flags, known bool) {
	for _, name := range flags {
		i := slices.Index(names, name)
		if i < 0 {
			return 0, false
		}
		parsed |= 1 << i
	}
	return parsed, true
}
