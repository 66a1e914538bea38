package uninstall

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// chooses reports whether the options choose the releases.
func (o Options) chooses() bool { return o.All || o.Selector != "" || o.OlderThan != 0 || o.Expired }

func (o Options) validateChoice(names []string) error {
	selector, err := labels.Parse(o.Selector)
	switch {
	case err != nil:
		return fmt.Errorf("-l %q is not a label selector: %w", o.Selector, err)
	case o.Selector != "" && selector.Empty():
		return errors.New("-l is empty, which would choose every release; if you mean that, give --all")
	case len(names) > 0 && (o.chooses() || o.AllNamespaces):
		return errors.New("give the names of releases, or choose them with --all, -l, --older-than, --expired and -A, but not both")
	case o.AllNamespaces && !o.Expired && !namesSome(selector):
		return errors.New("-A needs --expired, or -l with a label that the releases must have, such as -l env=preview. " +
			"Without one it would choose releases that nobody has marked, and age alone would choose the most stable")
	case len(names) == 0 && !o.chooses():
		return errors.New("no release is named")
	case len(o.TrustedNamespaces) > 0 && !o.AllNamespaces:
		return errors.New("--trusted-namespaces applies to the records that -A finds, so it needs -A")
	case o.AllowProtected && o.chooses():
		return errors.New("--allow-protected needs the release's name: a choice always skips protected releases")
	}
	return errors.Join(notNegative("--older-than", o.OlderThan), plan.Trust(o.TrustedNamespaces).Validate())
}

// namesSome reports whether the selector has a positive term on a label other than those that every release has.
func namesSome(selector labels.Selector) bool {
	terms, _ := selector.Requirements()
	return slices.ContainsFunc(terms, func(term labels.Requirement) bool {
		byValue := slices.Contains([]selection.Operator{selection.Equals, selection.DoubleEquals, selection.In}, term.Operator())
		if slices.Contains([]string{"owner", "status", "version", "createdAt", "modifiedAt"}, term.Key()) {
			return false
		}
		return byValue || (term.Operator() == selection.Exists && term.Key() != "name")
	})
}

// confinement returns the one namespace about which a record stored there is believed, or "" if there is no such limit.
// Only -A has one, because only there has the user not named the namespace.
func (o Options) confinement(storageNamespace string) string {
	if !o.AllNamespaces {
		return ""
	}
	return plan.Trust(o.TrustedNamespaces).Confinement(storageNamespace)
}

func (c *connection) describeChoice(o Options) string {
	flags := hint.Command{}.When(o.All, "--all").When(o.Selector != "", "-l "+hint.Quote(o.Selector)).
		When(o.OlderThan > 0, "--older-than "+duration.Format(o.OlderThan)).When(o.Expired, "--expired")
	if o.AllNamespaces {
		return flags.String() + " in all namespaces"
	}
	return flags.String() + " in namespace " + c.Namespace
}

// choose returns the releases that the options choose, and adds those that it skips to the report. It decodes only
// the records whose labels pass. One that cannot be decoded is returned too, so that its error is reported.
func (c *connection) choose(ctx context.Context, options Options, draft *report.Draft) ([]*queued, error) {
	draft.Choice = c.describeChoice(options)
	queue, err := c.withLabels(ctx, options)
	if err != nil {
		return nil, err
	}
	queue = slices.DeleteFunc(queue, func(q *queued) bool {
		if q.err != nil {
			return errors.Is(q.err, release.ErrNotFound)
		}
		chosen, skipped := q.judge(options)
		if skipped != nil {
			draft.Skipped = append(draft.Skipped, *skipped)
		}
		return !chosen
	})
	if queue, err = c.skipManaged(ctx, queue, &draft.Skipped); err != nil {
		return nil, err
	}
	// A delete hook may need any other release, as a backup needs the database.
	slices.SortStableFunc(queue, func(a, b *queued) int {
		rank := map[bool]int{true: 0, false: 1}
		return rank[a.runsHooks(options)] - rank[b.runsHooks(options)]
	})
	c.announce(queue, options, draft)
	return queue, nil
}

// withLabels reads the records of the releases whose labels pass the choice.
func (c *connection) withLabels(ctx context.Context, options Options) (queue []*queued, err error) {
	namespace := c.Namespace
	if options.AllNamespaces {
		namespace = ""
	}
	listed, err := c.store.List(ctx, namespace)
	if err != nil {
		return nil, fmt.Errorf("listing the releases: %w", err)
	}
	for _, found := range listed {
		if options.passesLabels(found) {
			queue = append(queue, c.newQueued(found.Namespace, found.Name))
		}
	}
	c.readRecords(ctx, queue)
	return queue, nil
}

func (c *connection) announce(queue []*queued, options Options, draft *report.Draft) {
	names := make([]string, len(queue))
	for i, q := range queue {
		if names[i] = q.name; options.AllNamespaces {
			names[i] = q.Namespace + "/" + q.name
		}
	}
	if len(queue) > 0 && !options.DryRun {
		c.progress(Progress{Message: fmt.Sprintf("Uninstalling %s, chosen by %s: %s.", hint.Count(len(queue), "release"), draft.Choice, hint.Enumerate(names, 20)), Notice: true})
	}
}

func (o Options) passesLabels(found release.Listed) bool {
	selector, _ := labels.Parse(o.Selector) // validate has parsed it
	return selector.Matches(found.Labels) && (!o.Expired || found.MayExpire)
}

// judge reports whether the release is chosen. If it meets the choice and is not, it also says why.
func (q *queued) judge(options Options) (chosen bool, _ *Skipped) {
	found, deployed := q.history.Labels(), q.history.LastDeployed()
	olderThan := func(age time.Duration) bool { return !deployed.IsZero() && q.client.Now().Sub(deployed) > age }
	if !options.passesLabels(found.Listed) || (options.OlderThan > 0 && !olderThan(options.OlderThan)) || (options.KeepHistory && q.history.Uninstalled()) {
		return false, nil
	}
	if options.Expired {
		if expired, skipped := q.expired(found, olderThan); !expired {
			return false, skipped
		}
	}
	if found.Protected {
		return false, q.skip(SkipProtected, "it has the label "+track.Protect)
	}
	if why := q.needsTrust(options); why != "" {
		return false, q.skip(SkipUntrusted, why+", and "+q.Namespace+" is not among --trusted-namespaces")
	}
	return true, nil
}

// needsTrust says what the release would do with the user's rights that its record's writer may not be able to.
func (q *queued) needsTrust(options Options) string {
	if options.confinement(q.Namespace) == "" {
		return ""
	}
	if q.runsHooks(options) {
		return "it has delete hooks"
	}
	if q.history.Namespace != q.Namespace {
		return "its objects are in " + q.history.Namespace
	}
	listed := q.history.Refs().Union(sets.KeySet(q.history.GeneratedHooks))
	if outside := slices.DeleteFunc(listed.UnsortedList(), func(ref kube.Ref) bool { return ref.Namespace == q.Namespace }); len(outside) > 0 {
		return "it lists " + slices.MinFunc(outside, kube.Ref.Compare).Qualified() + ", which is outside its namespace"
	}
	return ""
}

func (q *queued) runsHooks(options Options) bool {
	return q.history != nil && q.history.HasDeleteHooks() && !options.NoHooks
}

func (q *queued) skip(reason SkipReason, detail string) *Skipped {
	return &Skipped{Name: q.name, Namespace: q.Namespace, Reason: reason, Detail: detail}
}

// skipManaged moves the releases that Flux or Fleet would install again from the queue to skipped.
func (c *connection) skipManaged(ctx context.Context, queue []*queued, skipped *[]Skipped) ([]*queued, error) {
	inventories := make([]*inventory.Inventory, len(queue))
	for i, q := range queue {
		if inventories[i] = (&inventory.Inventory{ReleaseID: q.stored(), StorageNamespace: q.Namespace}); q.history != nil {
			inventories[i] = q.history.Inventory
		}
	}
	doubts, err := engine.FindManagers(ctx, c.client, inventories...)
	if err != nil {
		return nil, fmt.Errorf("looking for HelmReleases and BundleDeployments: %w", err)
	}
	var rest []*queued
	for i, q := range queue {
		switch doubt := doubts[i]; {
		case doubt == nil:
			rest = append(rest, q)
		case doubt.Object != nil:
			*skipped = append(*skipped, *q.skip(SkipManaged, doubt.Object.Qualified()+" manages it"))
		default:
			*skipped = append(*skipped, *q.skip(SkipManaged, doubt.Detail))
		}
	}
	return rest, nil
}

// chooseAgain checks the choice just before the release's turn, because it may have been upgraded or protected
// meanwhile. If that cannot be told, it leaves the error in the release.
func (q *queued) chooseAgain(ctx context.Context, options Options) *Skipped {
	if unchanged, err := q.history.Unchanged(ctx); err != nil || !unchanged {
		if q.history, q.err = q.readHistory(ctx, q.name); errors.Is(q.err, release.ErrNotFound) {
			return q.skip(SkipChanged, "someone else has uninstalled it")
		} else if q.err == nil && q.usesChart {
			q.err = q.history.UseChart(q.chartSource(options))
		}
		if q.err != nil {
			return nil
		}
	}
	if chosen, skipped := q.judge(options); skipped != nil {
		return skipped
	} else if !chosen {
		return q.skip(SkipChanged, "it was changed after it had been chosen, and no longer meets the choice")
	}
	var skipped []Skipped
	if _, q.err = q.skipManaged(ctx, []*queued{q}, &skipped); len(skipped) > 0 {
		return &skipped[0]
	}
	return nil
}
