package uninstall

import (
	"errors"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// schedule orders the queue by need, and says for each release which of the earlier ones it waits for.
func schedule(queue []*queued, options Options, types map[kube.Kind]kube.Type) []*queued {
	parties := map[*queued]*inventory.Party{}
	for _, q := range queue {
		if q.history != nil {
			parties[q] = inventory.NewParty(q.history.Inventory, q.finalized)
		}
	}
	needs := map[[2]*queued]inventory.Need{}
	for q, party := range parties {
		for other, otherParty := range parties {
			if need := party.NeedFor(otherParty, types); need != inventory.NoNeed {
				needs[[2]*queued{q, other}] = need
			}
		}
	}
	queue = inventory.Order(queue, func(q, other *queued) inventory.Need { return needs[[2]*queued{q, other}] })

	// Two releases that share an object go one after the other, so that the second can remove it.
	share := func(a, b *queued) bool {
		return parties[a] != nil && parties[b] != nil && parties[a].Shares(parties[b], options.DeleteGenerated || options.DeleteAll)
	}
	for i, q := range queue {
		lastInNamespace := !slices.ContainsFunc(queue[i+1:], q.isBeside)
		for _, earlier := range queue[:i] {
			// A record that cannot be read may need anything beside it.
			unreadable := earlier.err != nil && !errors.Is(earlier.err, release.ErrNotFound)
			needed := needs[[2]*queued{earlier, q}] != inventory.NoNeed || (unreadable && q.isBeside(earlier))
			if needed {
				q.neededBy = append(q.neededBy, earlier)
			}
			// What a hook needs cannot be told. So a release with hooks keeps its place among those that were
			// named, and goes before the chosen ones that have none.
			hooks := earlier.runsHooks(options) != q.runsHooks(options) || (!options.chooses() && q.runsHooks(options))
			emptiesNamespace := lastInNamespace && (options.DeleteNamespace || options.DeleteAll)
			if needed || share(earlier, q) || (q.isBeside(earlier) && (hooks || emptiesNamespace || q.history == nil || earlier.history == nil)) {
				q.after = append(q.after, earlier)
			}
		}
	}
	return queue
}

// isBeside reports whether two releases have their records, or their objects, in one namespace.
func (q *queued) isBeside(other *queued) bool {
	return q.Namespace == other.Namespace || (q.history != nil && other.history != nil && q.history.Namespace == other.history.Namespace)
}
