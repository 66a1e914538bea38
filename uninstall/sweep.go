package uninstall

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// Sweep removes what the garbage collector owes, the leftovers of a release that is already gone,
// and succeeded Jobs, as the options say.
func Sweep(ctx context.Context, target Target, options SweepOptions) *Report {
	draft := sweep(ctx, target, options, false)
	draft.DryRun = options.DryRun
	return &draft.Report
}

func sweep(ctx context.Context, target Target, options SweepOptions, scan bool) *report.Draft {
	if err := options.validate(); err != nil {
		return report.New().Fail(err).Close()
	}
	if id := place(options.Release, target.Namespace); options.Release != "" {
		options.Release, target.Namespace = id.Name, id.Namespace
	}
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	c, err := connect(ctx, target)
	if err != nil {
		return report.New().Fail(err).Close()
	}
	if !options.AllNamespaces {
		if err := c.client.CheckNamespace(ctx, c.Namespace); err != nil {
			return report.New().Fail(err).Close()
		}
	}
	config := engine.Config{Task: plan.Task{Mode: rule.SweepAll, Options: facts.Options{ListLitter: scan && options.Release == ""}}}
	s := c.newSweeper(options, config, c.sweepCommand(options))
	s.unbounded = scan
	c.progress(Progress{Message: s.scope(), Notice: true})
	draft := s.conclude(ctx, s.sweep(ctx))
	if config.Task.ListLitter && draft.Err() == nil {
		s.listLitter(ctx, draft)
	}
	if options.Event {
		s.recordEvents(ctx, draft)
	}
	return draft
}

// sweeper is a run with no record to go by.
type sweeper struct {
	*run
	options   SweepOptions
	others    *release.Others
	unbounded bool
	refused   error  // for --max-deletes
	advise    func() // if set, is called once there is a plan
}

// newSweeper fills in the rest of the config.
func (c *connection) newSweeper(options SweepOptions, config engine.Config, command hint.Command) *sweeper {
	namespace := c.Namespace
	if options.AllNamespaces {
		namespace = ""
	}
	others := c.store.Others(c.pretended.releases())
	var whole []kube.Kind
	if options.Jobs {
		whole = append(whole, kube.Job)
	}
	if options.DeleteAbandoned {
		whole = append(whole, kube.StatefulSet)
	}
	config.Others, config.Reach = others, engine.NamespaceReach(namespace, whole...)
	config.Task.Jobs, config.Task.MinAge = options.Jobs, options.MinAge
	if options.Selector != "" {
		config.Task.JobSelector, _ = labels.Parse(options.Selector) // validate has parsed it
	}
	if options.Release != "" {
		id := kube.ReleaseID{Name: options.Release, Namespace: namespace}
		config.Task.Mode, config.Task.Release = rule.SweepRelease, &inventory.Inventory{ReleaseID: id, StorageNamespace: namespace}
		config.Record.Check = release.Absent{Store: c.store, ID: id, StorageNamespace: namespace}.Check
		config.Marks, config.Reach = true, config.Reach.AndMarked()
		config.Task.DeleteGenerated, config.Task.DeleteCRDs = options.DeleteGenerated || options.DeleteAll, options.DeleteCRDs || options.DeleteAll
		config.Task.DeleteKeptCRDs, options.DeleteData = options.DeleteAll, options.DeleteData || options.DeleteAll
	}
	if config.Task.ListLitter {
		config.Task.ClaimsIn, config.Reach = namespace, config.Reach.AndVolumes()
		others.Want(sets.New(namespace))
	}
	if config.Task.DeleteNamespace {
		config.Reach = config.Reach.AndNamed(kube.Ref{Kind: kube.Namespace, Name: namespace})
	}
	if options.DeleteAbandoned {
		// With no record to say where the release's objects are, they may be anywhere.
		config.Task.DeleteAbandoned, config.Reach = true, config.Reach.AndEverywhere()
	}
	r := c.newRun(config, options.Common, command)
	r.rerunTakesFlags = true
	return &sweeper{run: r, options: options, others: others}
}

// scope says where the sweep looks and for what, so that a forgotten -n or an empty name shows at once.
func (s *sweeper) scope() string {
	verb, where, what := "Sweeping", "namespace "+s.Namespace, "whatever the garbage collector has left, of any release"
	if s.DryRun {
		verb = "Scanning"
	}
	if s.options.AllNamespaces {
		where = "all namespaces"
	}
	if s.Context != "" {
		where += " of context " + s.Context
	}
	if s.options.Release != "" {
		what = fmt.Sprintf("the leftovers of release %q", s.options.Release)
	}
	if s.engine.Task.ListLitter {
		what = "what releases and the garbage collector have left"
	}
	if s.options.DeleteAbandoned {
		what += ", and for its abandoned objects in the whole cluster"
	}
	if s.options.Jobs {
		what += ", and succeeded Jobs"
	}
	if s.options.Selector != "" {
		what += " that match " + s.options.Selector
	}
	if s.options.MinAge > 0 {
		what += ", if older than " + s.options.MinAge.String()
	}
	return fmt.Sprintf("%s %s for %s.", verb, where, what)
}

func (s *sweeper) sweep(ctx context.Context) error {
	if s.release.Name != "" {
		if err := s.refuseInstalled(ctx); err != nil {
			return err
		}
	}
	if err := s.survey(ctx); err != nil {
		return err
	}
	if s.advise != nil {
		s.advise()
	}
	s.adviseOfConsequences(ctx)
	if err := s.applyCap(ctx); err != nil {
		return err
	}
	count := s.pending()
	if s.DryRun || count == 0 {
		return nil
	}
	s.progress(Progress{Message: "sweeping " + hint.Count(count, "object")})
	return s.finish(ctx)
}

// applyCap refuses a plan that is still past --max-deletes once --oldest-first has narrowed it.
func (s *sweeper) applyCap(ctx context.Context) error {
	count := s.pending()
	if count <= s.options.MaxDeletes || s.unbounded {
		return nil
	}
	if s.options.OldestFirst {
		if err := s.engine.TakeOnlyJobs(ctx, s.engine.Plan().OldestJobs(s.options.MaxDeletes)); err != nil {
			return err
		}
		if s.pending() > 0 && s.pending() <= s.options.MaxDeletes {
			s.warn(fmt.Sprintf("Of %s, --max-deletes leaves %d for later sweeps. This one takes the oldest Jobs.", hint.Count(count, "object"), count-s.pending()))
			return nil
		}
	}
	s.options.MaxDeletes = count
	s.refused = fmt.Errorf("refusing to delete %s, which is more than --max-deletes; nothing was changed. See them with `%s`, then run: %s",
		hint.Count(count, "object"), s.command.With("--dry-run"), s.sweepCommand(s.options).With("--max-deletes "+strconv.Itoa(count)))
	return s.refused
}

func (s *sweeper) pending() int { return len(s.engine.Plan().Pending(plan.Containers)) }

// namesakes returns the installed releases that have the swept one's name, wherever they are.
func (s *sweeper) namesakes() []*inventory.Inventory {
	releases, _ := s.others.Inventories()
	var found []*inventory.Inventory
	for _, other := range releases {
		if other.Name == s.release.Name {
			found = append(found, other)
		}
	}
	return found
}

// refuseInstalled goes by where a release's objects are, which only its decoded record tells. A record
// in the swept namespace whose objects are elsewhere is another release, and no command here may aim at it.
func (s *sweeper) refuseInstalled(ctx context.Context) error {
	err := s.others.Refresh(ctx)
	if err == nil && len(s.namesakes()) > 0 && s.others.Want(sets.New(s.release.Namespace)) {
		err = s.others.Refresh(ctx)
	}
	if err := cmp.Or(err, s.others.Denial(s.release.Namespace)); err != nil {
		return fmt.Errorf("cannot tell whether it is installed: %w", err)
	}
	for _, other := range s.namesakes() {
		if s.release.Namespace == "" || s.release.Namespace == other.Namespace {
			return fmt.Errorf("it is still installed, with its record in %s. To remove it, run: %s",
				other.StorageNamespace, s.driverOf(other)+s.uninstallIn(other.StorageNamespace).String())
		}
	}
	stored, err := release.Absent{Store: s.store, ID: s.release, StorageNamespace: s.release.Namespace}.Unfinished(ctx)
	if stored != "" {
		return fmt.Errorf("its uninstall is unfinished, and its record knows more than a sweep can. To carry on, run: %s", s.uninstallIn(stored))
	}
	return err
}

// driverOf returns the variable to set, if the release is not stored where HELM_DRIVER says.
func (s *sweeper) driverOf(release *inventory.Inventory) string {
	for record := range release.Records {
		if driver := strings.ToLower(record.Kind.Kind); !strings.HasPrefix(cmp.Or(s.Driver, "secret"), driver) {
			return "HELM_DRIVER=" + driver + " "
		}
	}
	return ""
}

func (s *sweeper) uninstallIn(namespace string) hint.Command {
	return s.pinned().Tidy("uninstall "+s.release.Name, namespace, false)
}
