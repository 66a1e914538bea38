package uninstall

import (
	"context"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/report"
)

// run is one run of the engine, for a release or a sweep, and the report that it becomes.
type run struct {
	*connection
	Common
	engine  *engine.Engine
	release kube.ReleaseID // zero in a sweep with no name
	draft   *report.Draft
	// command would repeat the run.
	command hint.Command
	// rerunTakesFlags is true if the command can still remove kept objects after the run has ended.
	rerunTakesFlags bool
	gaps            []cluster.Gap // beyond the engine's own
}

func (c *connection) newRun(config engine.Config, common Common, command hint.Command) *run {
	r := &run{connection: c, Common: common, draft: report.New(), command: command}
	if config.Task.Release != nil {
		r.release = config.Task.Release.ReleaseID
	}
	config.Task.DeleteData, config.Task.ForcePods, config.Task.RemoveFinalizers = common.DeleteData, common.ForcePods, common.RemoveFinalizers
	config.PretendGone, config.HookLog, config.Notify, config.Backlog = c.pretended.objects(), c.HookLog, r.notify, c.backlog
	r.engine = engine.New(c.client, config)
	return r
}

func (r *run) builder() report.Builder {
	return report.Builder{
		Engine: r.engine, Release: r.release, Cluster: r.pinned(), Namespace: r.Namespace, Command: r.command, RerunTakesFlags: r.rerunTakesFlags,
		Gaps: r.gaps, Strict: r.Strict,
	}
}

func (r *run) notify(level engine.Level, message string) {
	if level == engine.Warning {
		r.warn(message)
	} else {
		r.progress(Progress{Message: message, Waiting: level == engine.Waiting})
	}
}

// warn also shows the warning at once, while the user can still stop the run.
func (r *run) warn(warning string) {
	if r.draft.Warn(warning) && !r.DryRun {
		r.progress(Progress{Message: "Warning: " + warning, Notice: true})
	}
}

// survey steps the engine until its plan is ready.
func (r *run) survey(ctx context.Context) error {
	return r.engine.StepUntil(ctx, func(phase engine.Phase) bool { return phase == engine.Planned })
}

func (r *run) finish(ctx context.Context) error { return r.engine.StepUntil(ctx, engine.Phase.Done) }

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, timeout)
}
