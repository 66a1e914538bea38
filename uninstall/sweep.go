package uninstall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/plan"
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

func sweep(ctx context.Context, target Target, options SweepOptions, unbounded bool) *Report {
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
	s := newSweeper(c, options)
	s.unbounded = unbounded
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
	unbounded bool
}

func newSweeper(c *connection, options SweepOptions) *sweeper {
	namespace := c.Namespace
	if options.AllNamespaces {
		namespace = ""
	}
	task := plan.Task{Mode: plan.Sweep, Jobs: options.Jobs, MinAge: options.MinAge}
	if options.Selector != "" {
		task.JobSelector, _ = labels.Parse(options.Selector) // validate has parsed it
	}
	if options.Release != "" {
		task.Release = &plan.Release{ReleaseID: plan.ReleaseID{Name: options.Release, Namespace: namespace}, Home: namespace}
	}
	reach := reach{namespaces: sets.New(namespace), clusterScope: options.AllNamespaces}
	if options.Jobs {
		reach.whole = []plan.Kind{plan.Job}
	}
	r := c.newRun(task, options.Common, reach)
	r.command = c.sweepCommand(options)
	if task.Release != nil {
		r.check = func(ctx context.Context) error { return c.store.CheckAbsent(ctx, task.Release.ReleaseID) }
	}
	return &sweeper{run: r, options: options}
}

func (s *sweeper) sweep(ctx context.Context) error {
	if err := s.refuseInstalled(ctx); err != nil {
		return err
	}
	if err := s.survey(ctx); err != nil {
		return err
	}
	count := len(s.plan.Pending(plan.Rest))
	if count > s.options.MaxDeletes && !s.unbounded {
		s.options.MaxDeletes = count
		return fmt.Errorf("refusing to delete %s, which is more than --max-deletes; nothing was changed. See them with `helm tidy scan`, then run: %s",
			plan.Count(count, "object"), s.sweepCommand(s.options).With("--max-deletes "+strconv.Itoa(count)))
	}
	if s.DryRun || count == 0 {
		return nil
	}
	s.announce("sweeping %s", plan.Count(count, "object"))
	// From here on only these objects and their dependents count, so the cap holds, and a busy cluster converges.
	s.begun, s.task.Closed = true, true
	return s.converge(ctx, plan.Rest)
}

func (s *sweeper) refuseInstalled(ctx context.Context) error {
	release := s.task.Release
	if release == nil {
		return nil
	}
	if err := s.others.Refresh(ctx); err != nil {
		return fmt.Errorf("cannot tell whether it is installed: %w", err)
	}
	for _, other := range s.others.Releases {
		if other.Name == release.Name && slices.Contains([]string{"", other.Namespace, other.Home}, release.Namespace) {
			return fmt.Errorf("it is still installed, with its record in %s. To remove it, run: %s", other.Home, s.driverOf(other)+s.uninstallIn(other.Home).String())
		}
	}
	home, err := s.store.Unfinished(ctx, release.ReleaseID)
	if home != "" {
		return fmt.Errorf("its uninstall is unfinished, and its record knows more than a sweep can. To carry on, run: %s", s.uninstallIn(home))
	}
	return err
}

// driverOf returns the variable to set, if the release is not stored where HELM_DRIVER says.
func (s *sweeper) driverOf(release *plan.Release) string {
	for record := range release.Records {
		if driver := strings.ToLower(record.Kind.Kind); !strings.HasPrefix(cmp.Or(s.Driver, "secret"), driver) {
			return "HELM_DRIVER=" + driver + " "
		}
	}
	return ""
}

func (s *sweeper) uninstallIn(namespace string) hint.Command {
	there := *s.connection
	there.Namespace = namespace
	return there.tidy("uninstall "+s.options.Release, false)
}

// uninstallWithoutRecord sweeps by name, and fails as Helm does if there is nothing to remove.
func (c *connection) uninstallWithoutRecord(ctx context.Context, name string, options Options) *Report {
	s := newSweeper(c, SweepOptions{Common: options.Common, Release: name, MaxDeletes: DefaultMaxDeletes})
	s.task.Orphan = options.Cascade == Orphan
	err := s.sweep(ctx)
	notFound := err == nil && !s.begun && s.gone(plan.Rest)
	if notFound && !options.IgnoreNotFound {
		err = s.notFound(name)
	}
	report := s.conclude(ctx, err)
	report.Releases[0].NotFound = notFound
	return report
}

// notFound says where it looked, because the usual cause is the wrong namespace or context.
func (s *sweeper) notFound(name string) error {
	message := fmt.Sprintf("not found in namespace %s of the cluster at %s", s.Namespace, s.Config.Host)
	if s.Context != "" {
		message += fmt.Sprintf(" (context %s)", s.Context)
	}
	var elsewhere []string
	for _, other := range s.others.Releases {
		if other.Name == name {
			elsewhere = append(elsewhere, other.Home)
		}
	}
	if len(elsewhere) > 0 {
		message += "; a release of that name is in " + plan.Enumerate(elsewhere, 3)
	}
	return errors.New(message)
}
