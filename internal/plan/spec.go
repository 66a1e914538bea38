package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	rbacv1 "k8s.io/api/rbac/v1"
)

// Spec is what the rules know of an object beyond its metadata. It is read in the same way from a
// stored manifest and from a live object, and holds no Secret's values. A Namespace that is empty in
// it stands for the object's own.
type Spec struct {
	Pointers []Pointer `json:"pointers,omitempty"`
	Words    []Word    `json:"words,omitempty"` // of its containers' commands and arguments
	// Programs are its containers' images and the names of their variables, as Fold gives them, with spaces between.
	Programs string `json:"programs,omitempty"`
	// Arguments are its containers' commands and arguments, likewise. They may hold a password, so they are never stored.
	Arguments string `json:"-"`
	// Account is the ServiceAccount that its pods run as. It is empty if the object describes no pods.
	Account string `json:"account,omitempty"`
	// Drivers are the CSI drivers that a pod, a volume or a StorageClass names.
	Drivers []string `json:"drivers,omitempty"`

	// The rest are each for the kinds named.
	Rules   []rbacv1.PolicyRule `json:"rules,omitempty"`   // Role, ClusterRole
	Binding *Binding            `json:"binding,omitempty"` // RoleBinding, ClusterRoleBinding
	Lock    *Lock               `json:"-"`                 // Lease
	Storage *Storage            `json:"-"`                 // PersistentVolumeClaim, PersistentVolume
	Ended   bool                `json:"-"`                 // Pod, Job: it has succeeded or failed
	Volume  *VolumeUse          `json:"-"`                 // PersistentVolume
	AsksFor []ReleaseID         `json:"asksFor,omitempty"` // one of DeploymentKinds
	Webhook *Ref                `json:"webhook,omitempty"` // CRD: the Service that converts its objects
}

// Pointer is a field that names another object.
type Pointer struct {
	Ref
	// UseOnly marks a field that names what somebody else provides, as an image pull secret does. It
	// shows that the object is in use, and is no sign that the release made it.
	UseOnly bool `json:"useOnly,omitempty"`
}

// Word is a word of an argument that could be an object's name, alone or as namespace/name. An
// argument may be a password, so only a digest of the name is kept, and the watcher stores not even that.
type Word struct {
	Namespace string `json:"namespace,omitempty"`
	Digest    string `json:"digest"`
}

// NewWord returns the word for a name. The namespace is empty for a bare word.
func NewWord(namespace, name string) Word { return Word{Namespace: namespace, Digest: digest(name)} }

func digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// Binding gives a role to its subjects.
type Binding struct {
	Role     Ref              `json:"role"`
	Subjects []rbacv1.Subject `json:"subjects"`
}

// Lock is the state of a Lease.
type Lock struct {
	Holder  string
	Expires time.Time // zero if it was never renewed
}

// Storage is the state of a claim or a volume.
type Storage struct {
	// Bound is true once a claim has a volume, or a volume has had a claim. Until then it holds nothing.
	Bound bool
	Size  string
}

// Fold drops case and punctuation, in which a program's field manager differs from its image.
func Fold(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.IsLetter(char) || unicode.IsDigit(char) {
			return unicode.ToLower(char)
		}
		return -1
	}, text)
}

// VolumeUse is the claim that a PersistentVolume is reserved for, and whether it outlives that claim.
type VolumeUse struct {
	Claim    OwnerKey
	Retained bool
}

// namedByBareWord are the kinds that programs commonly take the name of as an argument.
var namedByBareWord = []Kind{Secret, ConfigMap, Service, Lease}

// writeVerbs are the verbs by which a Role that names an object shows that its holder maintains it.
var writeVerbs = []string{"create", "update", "patch", "delete", rbacv1.VerbAll}

// pointing is how strongly one object names another.
type pointing int

const (
	doesNotPoint pointing = iota
	usesOnly
	pointsAt
)

// described is a stored or live object, with its Spec.
type described struct {
	Ref
	*Spec
	// home is the namespace of the names that have none: the object's own or, at cluster scope, its release's.
	home string
	// release stores the object, unless it is a live one.
	release *Inventory
}

// points says how the object names the target. resource is the target's plural.group.
func (d described) points(target Ref, resource string) pointing {
	here := target.Namespace == "" || target.Namespace == d.home
	found := doesNotPoint
	note := func(matches, useOnly bool) {
		if matches && useOnly {
			found = max(found, usesOnly)
		} else if matches {
			found = pointsAt
		}
	}
	for _, pointer := range d.Pointers {
		placed := pointer.Namespace == target.Namespace || (pointer.Namespace == "" && here)
		note(placed && pointer.Kind == target.Kind && pointer.Name == target.Name, pointer.UseOnly)
	}
	if len(d.Words) > 0 && target.Namespace != "" {
		qualified := NewWord(target.Namespace, target.Name)
		bare := here && slices.Contains(d.Words, Word{Digest: qualified.Digest})
		note((bare && slices.Contains(namedByBareWord, target.Kind)) || slices.Contains(d.Words, qualified), false)
		note(bare && target.Kind == Job, true) // its pods may wait for that Job
	}
	note(d.Account != "" && d.account() == target, true)
	note(d.Binding != nil && d.role() == target, true)
	for _, rule := range d.Rules {
		if here && slices.Contains(rule.ResourceNames, target.Name) && covers(rule, resource) {
			note(true, !slices.ContainsFunc(rule.Verbs, func(verb string) bool { return slices.Contains(writeVerbs, verb) }))
		}
	}
	return found
}

// covers reports whether the rule is about the resource, which is plural.group.
func covers(rule rbacv1.PolicyRule, resource string) bool {
	plural, group, _ := strings.Cut(resource, ".")
	return hasOrAll(rule.APIGroups, group) && hasOrAll(rule.Resources, plural)
}

func hasOrAll(list []string, item string) bool {
	return slices.Contains(list, item) || slices.Contains(list, rbacv1.ResourceAll)
}

func (o *Object) described() described { return described{Ref: o.Ref, Spec: o.Spec, home: o.Namespace} }

// points says how strongly the first object names the second.
func points(v view, from described, target *Object) pointing {
	return from.points(target.Ref, v.typeOf(target.Kind).Resource)
}
