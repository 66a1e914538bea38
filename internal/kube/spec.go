package kube

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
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

	// StatusNames are the values in a custom resource's status that could be a name, or namespace/name.
	StatusNames []string `json:"-"`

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
func NewWord(namespace, name string) Word { return Word{Namespace: namespace, Digest: Digest(name)} }

func Digest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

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

// Bytes returns the Size as a number. It is zero if there is none.
func (s Storage) Bytes() int64 {
	quantity, _ := resource.ParseQuantity(s.Size)
	return quantity.Value()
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
	Released bool // its claim has gone
}
