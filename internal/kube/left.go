package kube

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// Left is tidy's mark on an object that an uninstall has kept. It stands in for the proof that went with the record.
type Left struct {
	Release         ReleaseID
	RecordNamespace string
	Proof           reason.Reason
	Needs           optin.Flags
	At              time.Time
	// ChartMarks are the other deployers' marks on the object that its own chart, or its own deployer, gave it.
	ChartMarks []Mark
}

// leftVersion is that of storedLeft. Users' objects hold every released version, so a field may be added only if an older
// tidy would delete no more without it. docs/litter.md describes the format, and testdata/ pins it.
const leftVersion = 1

type storedLeft struct {
	Version         int           `json:"version"`
	Release         string        `json:"release"`
	Namespace       string        `json:"namespace"`
	RecordNamespace string        `json:"recordNamespace"`
	Proof           reason.Reason `json:"proof"`
	Flags           []string      `json:"flags"`
	At              time.Time     `json:"at"`
	// UID is the object's own, so that a copy of the mark proves nothing.
	UID        types.UID `json:"uid"`
	ChartMarks []Mark    `json:"chartMarks,omitempty"`
}

// MarkedFlags are those that a mark can ask for. --delete-all stands for them all.
const MarkedFlags = optin.Generated | optin.CRDs | optin.Data | optin.All

// Annotation returns the value of helm-tidy/left for the object with that UID.
func (l Left) Annotation(uid types.UID) string {
	text, _ := json.Marshal(storedLeft{ // plain data
		Version: leftVersion, Release: l.Release.Name, Namespace: l.Release.Namespace, RecordNamespace: l.RecordNamespace,
		Proof: l.Proof, Flags: l.Needs.Names(), At: l.At.UTC().Truncate(time.Second), UID: uid, ChartMarks: l.ChartMarks,
	})
	return string(text)
}

var errMalformedMark = errors.New("is malformed")

// ParseLeft reads the mark of an object that has the label helm-tidy/left-by. Its error completes "The mark …".
func ParseLeft(label, annotation string, uid types.UID) (*Left, error) {
	var stored storedLeft
	err := json.Unmarshal([]byte(annotation), &stored)
	needs, known := optin.Parse(stored.Flags)
	switch {
	case stored.Version > leftVersion:
		return nil, fmt.Errorf("has version %d, and this tidy reads up to %d", stored.Version, leftVersion)
	case err != nil, stored.Version < 1, stored.Release != label, label == "", !isNamespaceName(stored.Namespace), !isNamespaceName(stored.RecordNamespace),
		!stored.Proof.IsProof(), !known, needs == 0, needs&^MarkedFlags != 0, stored.UID == "":
		return nil, errMalformedMark
	case stored.UID != uid:
		return nil, errors.New("was copied from another object")
	}
	return &Left{
		Release: ReleaseID{Name: label, Namespace: stored.Namespace}, RecordNamespace: stored.RecordNamespace,
		Proof: stored.Proof, Needs: needs, At: stored.At, ChartMarks: stored.ChartMarks,
	}, nil
}

func isNamespaceName(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }
