package postrender

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"
)

// AddFlags binds the renderer's fields to flags, with their present values as the defaults.
func (r *Renderer) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.ReleaseName, "release-name", r.ReleaseName, "name of the release (default: $HELM_TIDY_RELEASE, else from the workloads' labels)")
	flags.StringVar(&r.ReleaseNamespace, "release-namespace", r.ReleaseNamespace, "namespace of the release, to add as a label")
	flags.Var(ttlFlag{&r.JobTTL}, "job-ttl", "how long finished Jobs are kept, failed ones too, or off")
	flags.Var(scopeFlag{&r.JobTTLScope}, "job-ttl-scope", "which Jobs get the TTL: transient for hooks and CronJobs only, or all")
	flags.VarPF(negatedFlag{&r.SkipPodLabels}, "pod-labels", "", "label pod templates too, which rolls an existing release's pods once").NoOptDefVal = "true"
}

func (r Renderer) validate() error {
	if !isLabelValue(r.ReleaseName) {
		return fmt.Errorf("release name %q cannot be a label: it takes up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end", r.ReleaseName)
	}
	if r.ReleaseNamespace != "" && len(validation.IsDNS1123Label(r.ReleaseNamespace)) > 0 {
		return fmt.Errorf("release namespace %q is not a namespace's name: it takes up to 63 lower-case letters, digits and '-'", r.ReleaseNamespace)
	}
	return errors.Join(r.JobTTL.validate(), r.JobTTLScope.validate())
}

type ttlFlag struct{ ttl *TTL }

func (ttlFlag) Type() string            { return "duration" }
func (f ttlFlag) Set(text string) error { return f.ttl.UnmarshalText([]byte(text)) }
func (f ttlFlag) String() string        { return f.ttl.String() }

type scopeFlag struct{ scope *Scope }

func (scopeFlag) Type() string     { return "scope" }
func (f scopeFlag) String() string { return string(cmp.Or(*f.scope, TransientJobs)) }

func (f scopeFlag) Set(text string) error {
	*f.scope = Scope(text)
	return f.scope.validate()
}

// negatedFlag is a flag that is on by default, for a field whose zero value must be that default.
type negatedFlag struct{ off *bool }

func (negatedFlag) Type() string     { return "bool" }
func (f negatedFlag) String() string { return strconv.FormatBool(!*f.off) }

func (f negatedFlag) Set(text string) error {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return errors.New("give true or false")
	}
	*f.off = !on
	return nil
}
