package release

import (
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// detail is how much an inventory has of another release.
type detail int

const (
	// nameOnly takes nothing from inside the records.
	nameOnly detail = iota
	// outline adds the release's namespace and its charts.
	outline
	whole
)

type inventoryKey struct {
	records string
	detail  detail
}

// inventoryOf takes the stamps of one release, oldest first. It builds each inventory once, so that all the runs which
// share the store get the same.
func (s *Store) inventoryOf(stamps []stamp, revisions map[stamp]decodedRecord, detail detail) *inventory.Inventory {
	key, types := inventoryKey{detail: detail}, s.client.KnownTypes()
	for _, each := range stamps {
		if decoded := revisions[each]; detail == nameOnly || decoded.revision != nil || decoded.err != nil {
			key.records += each.ref.Namespace + "/" + cacheKey(each) + ","
		}
	}
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	if s.cache.inventories == nil || s.cache.knownKinds != len(types) {
		s.cache.inventories, s.cache.knownKinds = map[inventoryKey]*inventory.Inventory{}, len(types)
	}
	if s.cache.inventories[key] == nil {
		s.cache.inventories[key] = buildInventory(stamps, revisions, detail, types)
	}
	return s.cache.inventories[key]
}

func buildInventory(stamps []stamp, revisions map[stamp]decodedRecord, detail detail, types map[kube.Kind]kube.Type) *inventory.Inventory {
	built := newInventory(stamps[0], types)
	for _, s := range stamps {
		built.Records.Insert(s.ref)
		switch decoded := revisions[s]; {
		case decoded.err != nil:
			built.Corrupt = true
		case decoded.revision == nil:
		case detail == outline:
			built.add(&revision{Namespace: decoded.revision.Namespace, Charts: decoded.revision.Charts}, true, s.revision)
		default:
			if parsed, err := decoded.revision.revision(); err == nil {
				built.add(parsed, true, s.revision)
			} else {
				built.Corrupt = true
			}
		}
	}
	return built.Inventory
}
