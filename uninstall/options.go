// Package uninstall removes Helm releases, and what they leave behind, and reports the proof.
//
// Run, Prune, Sweep and Scan return a Report whatever happens, because a run that fails may already have
// deleted things. Report.Err has the failure, and Report.ExitCode the verdict.
package uninstall

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
)

// Target is where to work.
type Target struct {
	// Config reaches the cluster. With no QPS, requests are bounded only in how many are in flight.
	Config *rest.Config
	// Namespace holds the release records. A sweep looks in it.
	Namespace string
	// Driver is Helm's storage driver: secret (the default), configmap or sql.
	Driver string
	// CacheDir, if set, is a folder in which to remember what other releases list, so that each record is decoded once.
	CacheDir string
	// These are Helm's settings of the same names, for fetching Options.Chart. Each that is empty comes from the environment.
	RepositoryConfig, RepositoryCache, RegistryConfig string
	// Context is the name of the kubeconfig context, for messages.
	Context string
	// PinContext makes the commands in hints name Context, as they must if it is not the current one.
	PinContext bool
	// Server, if set, is the API server that the commands in hints name, as they must if the kubeconfig has another.
	Server string
	// Kubeconfig, if set, is the file that the commands in hints name.
	Kubeconfig string
	// Progress, if set, is told what the run is doing. It is called by one goroutine at a time.
	Progress func(Progress)
	// HookLog, if set, takes the pod logs that hooks ask to have shown.
	HookLog io.Writer
}

// Progress is one thing that a run does or waits for.
type Progress struct {
	Message string
	// Waiting marks a state, which the next Progress replaces, as against an event.
	Waiting bool
	// Notice marks a line that should stay in view: a warning, or the scope of a sweep.
	Notice bool
}

// Cascade says what becomes of the dependents of the release's objects, as for `helm uninstall`.
type Cascade string

// The cascade modes. The zero value is Background.
const (
	Background Cascade = "background"
	Foreground Cascade = "foreground"
	Orphan     Cascade = "orphan"
)

var propagation = map[Cascade]metav1.DeletionPropagation{
	"": metav1.DeletePropagationBackground, Background: metav1.DeletePropagationBackground,
	Foreground: metav1.DeletePropagationForeground, Orphan: metav1.DeletePropagationOrphan,
}

// Common holds the options that Run and Sweep share. Each is the flag of the same name.
type Common struct {
	DryRun           bool
	Timeout          time.Duration // for each release; zero is no limit
	DeleteData       bool
	DeleteAbandoned  bool
	ForcePods        bool
	RemoveFinalizers []string
	Strict           bool
}

// Options are the flags of `helm tidy uninstall`.
type Options struct {
	Common
	Cascade         Cascade
	Description     string
	IgnoreNotFound  bool
	KeepHistory     bool
	NoHooks         bool
	GCWait          time.Duration
	DeleteCRDs      bool
	DeleteNamespace bool
	DeleteWebhooks  bool
	AllowCollateral bool
	DeleteGenerated bool
	DeleteAll       bool
	Chart           string
	PlainHTTP       bool
	AllowProtected  bool

	// These choose the releases, in place of names. A release must meet all that are set.
	All       bool
	Selector  string
	OlderThan time.Duration
	Expired   bool
	// AllNamespaces and TrustedNamespaces widen a choice.
	AllNamespaces     bool
	TrustedNamespaces []string
}

// DefaultMaxDeletes is the default of --max-deletes.
const DefaultMaxDeletes = 1000

// SweepOptions are the arguments and flags of `helm tidy sweep`.
type SweepOptions struct {
	Common
	Release       string // NAME or NAMESPACE/NAME; empty for all that the collector owes
	AllNamespaces bool
	Jobs          bool
	Selector      string // narrows Jobs
	MinAge        time.Duration
	MaxDeletes    int // zero allows none
	Event         bool
	OldestFirst   bool
	// These are for the marked objects of Release.
	DeleteGenerated, DeleteCRDs, DeleteAll bool
}

func notNegative(flag string, value time.Duration) error {
	if value < 0 {
		return fmt.Errorf("%s is %s: it cannot be negative", flag, value)
	}
	return nil
}

func (c Common) validate() error {
	if slices.Contains(c.RemoveFinalizers, "") {
		return errors.New("--remove-finalizer needs a finalizer's name")
	}
	return notNegative("--timeout", c.Timeout)
}

func (o Options) validate(releases []string) error {
	errs := []error{o.Common.validate(), notNegative("--gc-wait", o.GCWait)}
	if _, known := propagation[o.Cascade]; !known {
		errs = append(errs, fmt.Errorf("--cascade is %q: it must be background, foreground or orphan", o.Cascade))
	}
	if o.DeleteNamespace && o.KeepHistory {
		errs = append(errs, errors.New("--delete-namespace cannot go with --keep-history: the history is stored in the namespace"))
	}
	if o.PlainHTTP && o.Chart == "" {
		errs = append(errs, errors.New("--plain-http is for fetching the chart, so it needs --chart"))
	}
	errs = append(errs, o.validateChoice(releases))
	for _, name := range releases {
		errs = append(errs, validateName(name))
	}
	return errors.Join(errs...)
}

func (o SweepOptions) validate() error {
	errs := []error{o.Common.validate(), notNegative("--min-age", o.MinAge)}
	if o.MaxDeletes < 0 {
		errs = append(errs, fmt.Errorf("--max-deletes is %d: it cannot be negative", o.MaxDeletes))
	}
	if _, err := labels.Parse(o.Selector); err != nil {
		errs = append(errs, fmt.Errorf("-l %q is not a label selector: %w", o.Selector, err))
	}
	if o.Selector != "" && !o.Jobs {
		errs = append(errs, errors.New("-l picks Jobs, so it needs --jobs"))
	}
	if o.OldestFirst && !o.Jobs {
		errs = append(errs, errors.New("--oldest-first picks Jobs, so it needs --jobs"))
	}
	if o.DeleteAbandoned && o.Release == "" {
		errs = append(errs, errors.New("--delete-abandoned needs a release's name; `helm tidy scan` lists the releases that have abandoned objects"))
	}
	if o.Release != "" {
		errs = append(errs, validateName(o.Release))
	}
	if (o.DeleteGenerated || o.DeleteCRDs || o.DeleteAll) && o.Release == "" {
		errs = append(errs, errors.New("--delete-all, --delete-crds and --delete-generated need a release's name; `helm tidy scan` lists the releases that have left something"))
	}
	if strings.Contains(o.Release, "/") && o.AllNamespaces {
		errs = append(errs, fmt.Errorf("%q names a namespace, so it cannot go with -A", o.Release))
	}
	return errors.Join(errs...)
}
