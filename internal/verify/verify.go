// Package verify tells a chart's author what `helm uninstall` would leave of the chart, and which change cures that.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// Chart is a chart as Helm's command line takes it.
type Chart struct {
	Ref     string
	Version string
}

// Options are the arguments and flags of `helm tidy verify`.
type Options struct {
	Chart Chart
	// From is the chart that is installed first. With no Ref, that is Chart itself.
	From    Chart
	Allow   []string
	Timeout time.Duration
	Helm    Helm
}

// Helm is how to call Helm.
type Helm struct {
	Path string
	// Env is added to the environment, and chooses the cluster.
	Env []string
	// ValueFiles are the values of -f, and Flags all the others, for template, install and upgrade alike.
	ValueFiles, Flags []string
	// Stdin is the value file "-".
	Stdin io.Reader
}

// Verification is the result. Its JSON is what `-o json` prints.
type Verification struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Clean is true when all could be checked, and every leftover is allowed.
	Clean   bool `json:"clean"`
	Offline bool `json:"offline,omitempty"`
	// Namespace is the one that the chart was installed in or rendered for. The release had the same name.
	Namespace  string                 `json:"namespace,omitempty"`
	Leftovers  []Leftover             `json:"leftovers"`
	NotChecked []uninstall.NotChecked `json:"notChecked,omitempty"`
	Warnings   []string               `json:"warnings,omitempty"`
	Error      string                 `json:"error,omitempty"`

	err      error
	rendered *rendering
}

// Leftover is an object that plain Helm would leave. Its dependents are not listed.
type Leftover struct {
	Kind      string           `json:"kind"`
	Namespace string           `json:"namespace,omitempty"`
	Name      string           `json:"name"`
	Reason    uninstall.Reason `json:"reason"`
	// Template is the chart's file that made it, if one did.
	Template string `json:"template,omitempty"`
	Cause    string `json:"cause"`
	Cure     string `json:"cure"`
	Allowed  bool   `json:"allowed,omitempty"`
}

// leftovers are findings by their object.
type leftovers map[kube.Ref]finding

// Failed returns the result of a run that could not start.
func Failed(err error) *Verification { return (&Verification{}).close(nil, nil, err) }

// Err returns why the run failed or refused, if it did.
func (v *Verification) Err() error { return v.err }

// ExitCode returns the status that `helm tidy verify` exits with.
func (v *Verification) ExitCode() int {
	switch {
	case v.err != nil:
		return uninstall.ExitError
	case slices.ContainsFunc(v.Leftovers, func(l Leftover) bool { return !l.Allowed }):
		return uninstall.ExitRemaining
	case len(v.NotChecked) > 0:
		return uninstall.ExitNotChecked
	}
	return uninstall.ExitClean
}

func (v *Verification) close(found leftovers, allow []string, err error) *Verification {
	v.APIVersion, v.Kind, v.Leftovers = "helm-tidy/v1", "Verification", []Leftover{}
	for _, ref := range slices.SortedFunc(maps.Keys(found), kube.Ref.Compare) {
		f := found[ref]
		l := Leftover{
			Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name, Reason: f.reason, Template: v.rendered.templateOf(ref), Cause: f.cause, Cure: f.cure,
		}
		l.Allowed = allowance(allow).covers(l, v.Namespace)
		v.Leftovers = append(v.Leftovers, l)
	}
	if v.err = err; err != nil {
		v.Error = err.Error()
	}
	v.Clean = v.ExitCode() == uninstall.ExitClean
	return v
}

// offlineName is the name that `helm template` gives a release by default.
const offlineName = "release-name"

// Offline finds the leftovers in the rendered chart. It cannot see what pods make while they run.
func Offline(ctx context.Context, options Options) *Verification {
	v := &Verification{Offline: true, Namespace: offlineName}
	h, err := options.prepare(offlineName)
	if err != nil {
		return v.close(nil, nil, err)
	}
	defer h.close()
	if v.rendered, err = h.render(ctx, nil, nil); err != nil {
		return v.close(nil, nil, err)
	}
	return v.close(v.rendered.leftovers(), options.Allow, nil)
}

func (o Options) validate() error {
	if err := allowance(o.Allow).validate(); err != nil {
		return err
	}
	for _, flag := range o.Helm.Flags {
		name, _, _ := strings.Cut(flag, "=")
		if name == "-n" || name == "--namespace" || (strings.HasPrefix(name, "--kube") && name != "--kube-version") {
			return fmt.Errorf("%s cannot be passed on to Helm: verify makes its own namespace, in the cluster that the flags before -- choose", name)
		}
	}
	switch {
	case o.Chart.Ref == "":
		return errors.New("the chart's name is empty")
	case o.Timeout <= 0:
		return errors.New("--timeout must be above zero")
	}
	return nil
}

// first returns the chart that is installed, before the upgrade.
func (o Options) first() Chart {
	if o.From == (Chart{}) {
		return o.Chart
	}
	return Chart{Ref: cmp.Or(o.From.Ref, o.Chart.Ref), Version: o.From.Version}
}
