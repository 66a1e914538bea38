package release

import (
	"context"
	"fmt"

	"helm.sh/helm/v3/pkg/chartutil"
	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
)

// driver is where Helm keeps records. An empty namespace is all of them.
type driver interface {
	// heads returns the records of one release or, with no name, of all. They have nothing but their stamps and labels.
	heads(ctx context.Context, namespace, release string) ([]*record, error)
	// records hands each record to trim as it arrives, so that a caller need not hold them all whole.
	records(ctx context.Context, namespace string, selector labels.Selector, trim func(*record)) ([]*record, error)
	// update returns cluster.ErrChanged or cluster.ErrGone if the record is not as it was read.
	update(ctx context.Context, r *record, raw []byte) error
	delete(ctx context.Context, r *record) error
}

func stampsOf(ctx context.Context, d driver, namespace, release string) ([]stamp, error) {
	heads, err := d.heads(ctx, namespace, release)
	stamps := make([]stamp, len(heads))
	for i, head := range heads {
		stamps[i] = head.stamp
	}
	return stamps, err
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
	secrets, configMaps, err := newKubeDrivers(client)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, namespace: namespace, cache: newCache(cacheFolder, client.Host())}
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

// In returns the store of another namespace, with the same driver and cache.
func (s *Store) In(namespace string) *Store {
	moved := *s
	moved.namespace = namespace
	return &moved
}

// AsOf returns a store whose History may be as old as that resourceVersion of a record. The API server can then answer from
// its cache, and need not decode every Secret in the namespace.
func (s *Store) AsOf(resourceVersion string) *Store {
	cached := *s
	if driver, ok := s.driver.(kubeDriver); ok {
		driver.notOlderThan = resourceVersion
		cached.driver = driver
	}
	return &cached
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

// notPast leaves out the superseded and uninstalled revisions, which are most of the records.
func notPast() labels.Selector {
	past := []string{helm.StatusSuperseded.String(), helm.StatusUninstalled.String()}
	requirement, _ := labels.NewRequirement("status", selection.NotIn, past) // its arguments are constant and valid
	return all().Add(*requirement)
}
