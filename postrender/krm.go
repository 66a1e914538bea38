package postrender

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
)

// withFunctionConfig applies the settings that come with a ResourceList. They are named as the flags are, under data
// as in a ConfigMap, or under spec.
func (r Renderer) withFunctionConfig(root manifest.Object) (Renderer, error) {
	if root.Kind != "ResourceList" || root.Group != "config.kubernetes.io" {
		return r, nil
	}
	configured := new(r)
	flags := pflag.NewFlagSet("functionConfig", pflag.ContinueOnError)
	configured.AddFlags(flags)
	for _, section := range []manifest.Path{{"functionConfig", "data"}, {"functionConfig", "spec"}} {
		for _, key := range root.Keys(section...) {
			path, flag := below(section, key), flags.Lookup(key)
			if flag == nil {
				var known []string
				flags.VisitAll(func(f *pflag.Flag) { known = append(known, f.Name) })
				return r, root.Fault(path, errors.New("unknown setting; there are "+strings.Join(known, ", ")))
			}
			if err := flag.Value.Set(root.Text(path...)); err != nil {
				return r, root.Fault(path, err)
			}
			if err := configured.validate(); err != nil {
				return r, root.Fault(path, err)
			}
		}
	}
	return *configured, nil
}
