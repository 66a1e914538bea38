package release

import (
	"context"
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// driver is where Helm keeps records. An empty namespace is all of them.
type driver interface {
	stamps(ctx context.Context, namespace string, selector labels.Selector) ([]stamp, error)
	// records hands each record to trim as it arrives, so that a caller need not hold them all whole.
	records(ctx context.Context, namespace string, selector labels.Selector, trim func(*record)) ([]*record, error)
	// update returns cluster.ErrChanged or cluster.ErrGone if the record is not as it was read.
	update(ctx context.Context, r *record, raw []byte) error
	delete(ctx context.Context, r *record) error
}

// Store is the release records of one namespace.
type Store struct {
	client    *cluster.Client
	namespace string
	driver    driver
	others    []driver // where other releases are looked for
	cache     *cache
}

// Open returns the store that HELM_DRIVER names. With a cache folder, it remembers there what other releases list.
func Open(client *cluster.Client, namespace, name, cacheFolder string) (*Store, error) {
	secrets, configMaps := kubeDriver{client, plan.Secret}, kubeDriver{client, plan.ConfigMap}
	s := &Store{client: client, namespace: namespace, cache: newCache(cacheFolder, client.Config.Host)}
	switch name {
	case "", "secret", "secrets":
		s.others = []driver{secrets, configMaps}
	case "configmap", "configmaps":
		s.others = []driver{configMaps, secrets}
	case "sql":
		s.others = []driver{newSQLDriver(), secrets, configMaps}
	default:
		return nil, fmt.Errorf("HELM_DRIVER is %q: it must be secret, configmap or sql", name)
	}
	s.driver = s.others[0]
	return s, nil
}

// ValidateName returns an error if Helm would not accept the name for a release.
func ValidateName(name string) error {
	if err := chartutil.ValidateReleaseName(name); err != nil {
		return fmt.Errorf("%q is not a release name: %w", name, err)
	}
	return nil
}

func named(release string) labels.Selector {
	return labels.SelectorFromValidatedSet(labels.Set{"owner": "helm", "name": release})
}

func all() labels.Selector { return labels.SelectorFromValidatedSet(labels.Set{"owner": "helm"}) }

// current leaves out the revisions that no longer claim anything.
func current() labels.Selector {
	past := []string{helm.StatusSuperseded.String(), helm.StatusUninstalled.String()}
	requirement, _ := labels.NewRequirement("status", selection.NotIn, past) // its arguments are constant and valid
	return all().Add(*requirement)
}

// Names returns the releases that have a record in the namespace.
func (s *Store) Names(ctx context.Context) ([]string, error) {
	stamps, err := s.driver.stamps(ctx, s.namespace, all())
	names := make([]string, len(stamps))
	for i, stamp := range stamps {
		names[i] = stamp.release
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
