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
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/release"
)

// Sweep removes what the garbage collector owes, the leftovers of a release that is already gone,
// and succeeded Jobs, as the options say.
func Sweep(ctx context.Context, target Target, options SweepOptions) *Report {
	report := sweep(ctx, target, options, false)
	report.DryRun = options.DryRun
	return report
}

// Scan lists what Sweep would remove, whatever its age or number, and changes nothing.
func Scan(ctx context.Context, target Target, options SweepOptions) *Report {
	options.DryRun, options.MinAge, options.MaxDeletes = true, 0, DefaultMaxDeletes
	report := sweep(ctx, target, options, true)
	report.scan = true
	return report
}

func sweep(ctx context.Context, target Target, options SweepOptions, scan bool) *Report {
	if err := options.validate(); err != nil {
		return Failed(err)
	}
	ctx, cancel := withTimeout(ctx, options.Timeout)
	defer cancel()
	c, err := connect(ctx, target)
	if err != nil {
		return Failed(err)
	}
	if !options.AllNamespaces {
		if err := c.client.CheckNamespace(ctx, c.Namespace); err != nil {
			return Failed(err)
		}
	}
	config := engine.Config{Task: plan.Task{Mode: plan.SweepAll}}
	if scan {
		config.Task.Mode = plan.ScanAll
	}
	s := c.newSweeper(options, config, c.sweepCommand(options))
	s.unbounded = scan
	c.progress(Progress{Message: s.scope(), Notice: true})
	report := s.conclude(ctx, s.sweep(ctx))
	if options.Event {
		s.recordEvents(ctx, report)
	}
	return report
}

// sweeper is a run with no record to go by.
type sweeper struct {
	*run
	options   SweepOptions
	others    *release.Others
	unbounded bool
	refused   error // for --max-deletes
}

// newSweeper fills in the rest of the config.
func (c *connection) newSweeper(options SweepOptions, config engine.Config, command hint.Command) *sweeper {
	namespace := c.Namespace
	if options.AllNamespaces {
		namespace = ""
	}
	others := c.store.Others(c.pretended.releases())
	var whole []plan.Kind
	if options.Jobs {
		whole = append(whole, plan.Job)
	}
	if options.DeleteAbandoned {
		whole = append(whole, plan.StatefulSet)
	}
	config.Record, config.Others, config.Reach = engine.NoRecord{}, others, engine.NamespaceReach(namespace, whole...)
	config.Task.Jobs, config.Task.MinAge = options.Jobs, options.MinAge
	if options.Selector != "" {
		config.Task.JobSelector, _ = labels.Parse(options.Selector) // validate has parsed it
	}
	if options.Release != "" {
		id := plan.ReleaseID{Name: options.Release, Namespace: namespace}
		config.Task.Mode, config.Task.Release = plan.SweepRelease, &plan.Inventory{ReleaseID: id, StorageNamespace: namespace}
		config.Record = release.Absent{Store: c.store, ID: id}
	}
	if config.Task.DeleteNamespace {
		config.Reach = config.Reach.AndNamed(plan.Ref{Kind: plan.Namespace, Name: namespace})
	}
	if options.DeleteAbandoned {
		// With no record to say where the release's objects are, they may be anywhere.
		config.Task.Mode, config.Task.DeleteAbandoned, config.Reach = plan.SweepAbandoned, true, config.Reach.AndEverywhere()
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
	s.adviseOfConsequences(ctx)
	if err := s.applyCap(ctx); err != nil {
		return err
	}
	count := s.pending()
	if s.DryRun || count == 0 {
		return nil
	}
	s.progress(Progress{Message: "sweeping " + plan.Count(count, "object")})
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
			s.warn(fmt.Sprintf("Of %s, --max-deletes leaves %d for later sweeps. This one takes the oldest Jobs.", plan.Count(count, "object"), count-s.pending()))
			return nil
		}
	}
	s.options.MaxDeletes = count
	s.refused = fmt.Errorf("refusing to delete %s, which is more than --max-deletes; nothing was changed. See them with `%s`, then run: %s",
		plan.Count(count, "object"), s.command.With("--dry-run"), s.sweepCommand(s.options).With("--max-deletes "+strconv.Itoa(count)))
	return s.refused
}

func (s *sweeper) pending() int { return len(s.engine.Plan().Pending(plan.Containers)) }

// namesakes returns the installed releases that have the swept one's name, wherever they are.
func (s *sweeper) namesakes() []*plan.Inventory {
	releases, _ := s.others.Inventories()
	var found []*plan.Inventory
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
	stored, err := release.Absent{Store: s.store, ID: s.release}.Unfinished(ctx)
	if stored != "" {
		return fmt.Errorf("its uninstall is unfinished, and its record knows more than a sweep can. To carry on, run: %s", s.uninstallIn(stored))
	}
	return err
}

// driverOf returns the variable to set, if the release is not stored where HELM_DRIVER says.
func (s *sweeper) driverOf(release *plan.Inventory) string {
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
