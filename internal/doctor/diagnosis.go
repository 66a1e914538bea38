package doctor

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Diagnosis is the result of an examination. Its JSON is what `doctor -o json` prints.
type Diagnosis struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Healthy is true when nothing was found, nothing that matters was unreadable, and nothing failed.
	Healthy bool `json:"healthy"`
	// Findings has causes before their effects.
	Findings   []Finding              `json:"findings"`
	Probe      *Probe                 `json:"probe,omitempty"`
	NotChecked []uninstall.NotChecked `json:"notChecked"`
	Warnings   []string               `json:"warnings,omitempty"`
	Error      string                 `json:"error,omitempty"`

	err error
}

// Finding is one thing that is wrong.
type Finding struct {
	Problem Problem  `json:"problem"`
	Summary string   `json:"summary"`
	Objects []Object `json:"objects,omitempty"`
	Cause   string   `json:"cause"`
	// Cure says what to try first, and leads in to the Commands.
	Cure     string   `json:"cure"`
	Commands []string `json:"commands"`
}

// Problem is the class of a finding. Scripts read it, so a value never changes.
type Problem string

// The problems.
const (
	UnavailableAPI    Problem = "unavailable-api"
	ConversionWebhook Problem = "conversion-webhook"
	AdmissionWebhook  Problem = "admission-webhook"
	NoCollector       Problem = "no-collector"
	ProbeLeft         Problem = "probe-left"
	Owed              Problem = "owed"
	Foreground        Problem = "foreground"
	Finalizer         Problem = "finalizer"
	NodeUnreachable   Problem = "node-unreachable"
	InUse             Problem = "in-use"
	Terminating       Problem = "terminating"
	Waiting           Problem = "waiting"
)

// Object is an object that a finding is about.
type Object struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid,omitempty"`
}

func (o Object) String() string {
	return kube.Ref{Kind: kube.Kind{Kind: o.Kind}, Namespace: o.Namespace, Name: o.Name}.Qualified()
}

func identify(ref kube.Ref, uid types.UID) Object {
	return Object{Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name, UID: uid}
}

// Probe is how the collector did with a throwaway dependent.
type Probe struct {
	Collected bool `json:"collected"`
	// Seconds is the time that it took, or that it was given in vain.
	Seconds float64 `json:"seconds"`
}

func newDiagnosis() *Diagnosis {
	return &Diagnosis{APIVersion: "helm-tidy/v1", Kind: "Diagnosis", Findings: []Finding{}, NotChecked: []uninstall.NotChecked{}}
}

// Failed returns the diagnosis of an examination that could not start.
func Failed(err error) *Diagnosis { return newDiagnosis().close(err) }

// Err returns why the examination failed, if it did.
func (d *Diagnosis) Err() error { return d.err }

// ExitCode returns the status that `helm tidy doctor` exits with.
func (d *Diagnosis) ExitCode() int {
	switch {
	case d.err != nil:
		return uninstall.ExitError
	case len(d.Findings) > 0:
		return uninstall.ExitRemaining
	}
	for _, gap := range d.NotChecked {
		if gap.Needed {
			return uninstall.ExitNotChecked
		}
	}
	return uninstall.ExitClean
}

func (d *Diagnosis) close(err error) *Diagnosis {
	if d.err = err; err != nil {
		d.Error = err.Error()
	}
	d.Healthy = d.ExitCode() == uninstall.ExitClean
	return d
}
