package release

import (
	"context"
	"runtime"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"
	helm "helm.sh/helm/v3/pkg/release"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
)

// decodedRecord is what a record lists, or why that cannot be told.
type decodedRecord struct {
	revision *cachedRevision
	err      error
}

// fewReleases is the number of releases up to which their records are asked for by name.
const fewReleases = 20

// decode returns what each record of the sources lists, but for the unwanted. It reads only those that are not in the cache.
func (s *Store) decode(ctx context.Context, sources []source, unwanted func(stamp) bool) (map[stamp]decodedRecord, error) {
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	decoded := map[stamp]decodedRecord{}
	for _, source := range sources {
		missing := map[string]stamp{} // by UID
		for _, stamp := range source.stamps {
			if unwanted(stamp) {
				continue
			}
			if cached := s.cache.get(stamp); cached != nil {
				decoded[stamp] = decodedRecord{revision: cached}
			} else if stamp.status != helm.StatusSuperseded {
				missing[stamp.uid] = stamp
			} else if err := s.decodeSuperseded(ctx, source, stamp, decoded); err != nil {
				return nil, err
			}
		}
		if err := s.decodeMissing(ctx, source, selectorFor(missing), missing, decoded); err != nil {
			return nil, err
		}
	}
	s.cache.keepOnly(sources)
	return decoded, nil
}

// decodeSuperseded asks for the one record, because any wider selector would bring whole histories.
func (s *Store) decodeSuperseded(ctx context.Context, from source, one stamp, into map[stamp]decodedRecord) error {
	selector := labels.SelectorFromValidatedSet(labels.Set{"owner": "helm", "name": one.release, "version": strconv.Itoa(one.revision)})
	return s.decodeMissing(ctx, source{driver: from.driver, namespace: one.ref.Namespace}, selector, map[string]stamp{one.uid: one}, into)
}

func (s *Store) decodeMissing(ctx context.Context, source source, selector labels.Selector, missing map[string]stamp, into map[stamp]decodedRecord) error {
	if len(missing) == 0 {
		return nil
	}
	var parsers errgroup.Group
	parsers.SetLimit(runtime.GOMAXPROCS(0))
	var mu sync.Mutex
	_, err := source.driver.records(ctx, source.namespace, selector, func(r *record) {
		listed, wanted := missing[r.uid]
		whole := *r
		if *r = (record{}); !wanted {
			return
		}
		parsers.Go(func() error {
			var cached *cachedRevision
			parsed, err := parser{}.revision(&whole)
			if err == nil {
				cached = newCachedRevision(parsed)
			}
			mu.Lock()
			defer mu.Unlock()
			if into[listed] = (decodedRecord{cached, err}); err == nil {
				s.cache.put(whole.stamp, cached)
			}
			return nil
		})
	})
	_ = parsers.Wait() // the results carry the errors
	return err
}

func selectorFor(stamps map[string]stamp) labels.Selector {
	names := sets.New[string]()
	for _, stamp := range stamps {
		names.Insert(stamp.release)
	}
	byName, err := labels.NewRequirement("name", selection.In, sets.List(names))
	if err != nil || names.Len() > fewReleases {
		return notPast()
	}
	return notPast().Add(*byName)
}
