package report

import (
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/optin"
	"github.com/helm-tidy/helm-tidy/internal/plan"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/reason"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

func (b Builder) kubectl(verb string, ref kube.Ref) hint.Command {
	return b.Cluster.Kubectl(verb+" "+b.Engine.View().TypeOf(ref.Kind).Resource+"/"+hint.Quote(ref.Name), ref.Namespace)
}

// Doctor is the command that tests the garbage collector.
func (b Builder) Doctor() hint.Command {
	return b.Cluster.Tidy("doctor", b.Namespace, false).With("--probe")
}

// finishingCommand is the one command that finishes the whole job.
func (b Builder) finishingCommand(outcomes []engine.Outcome) hint.Command {
	command := b.Command
	for _, outcome := range outcomes {
		if outcome.Remains == nil {
			continue
		}
		for _, name := range outcome.Remains.StuckFinalizers {
			command = command.With("--remove-finalizer " + hint.Quote(name))
		}
		command = command.When(outcome.Remains.NeedsForce, "--force-pods")
		if outcome.Fate == plan.Blocked {
			command = command.With(outcome.Flags.Names()...)
		}
	}
	return command
}

func (b Builder) hintForRemaining(outcome engine.Outcome, finishing hint.Command) hint.Command {
	switch {
	case outcome.Remains.NeedsOtherUser, b.Command == nil && outcome.Remains.Reason == reason.DeadBackend:
		return b.kubectl("delete", outcome.Ref)
	case outcome.Remains.NeedsCollector:
		return b.Doctor()
	case b.Command == nil, b.Engine.Phase().RecordPurged():
		return b.kubectl("describe", outcome.Ref)
	}
	return finishing
}

// explainKept offers one of tidy's own commands where one can still remove the object, because that passes every guard again.
// That takes the record, or a mark. Otherwise it offers kubectl, if the planner has found that delete to be safe.
func (b Builder) explainKept(o *Object, outcome engine.Outcome, judged plan.Hint) {
	flags, mark := outcome.Flags, b.Engine.Plan().MarkOn(outcome.UID)
	if outcome.LeftBy.Name != "" {
		o.Release, o.ReleaseNamespace = outcome.LeftBy.Name, outcome.LeftBy.Namespace
	}
	named := strings.Join(flags.Names(), " with ")
	switch {
	case outcome.Deleting() && flags == 0:
		o.Detail += "; someone has deleted it already"
	case outcome.Reason == reason.TooYoung && b.Command != nil:
		o.Hint = b.Command.Without("--min-age").With("--min-age 0s").String()
	case judged.ForGood && (flags != 0 || outcome.IsLitter()):
		o.Detail += ", and " + judged.Detail
	case outcome.IsLitter():
		o.Hint = b.SweepOf(outcome.LeftBy, flags).String()
	case flags != 0 && b.flagsStillApply() && outcome.Reason != reason.Released:
		o.Detail, o.Hint = o.Detail+"; "+named+" removes it", b.Command.With(flags.Names()...).String()
	case mark != nil && b.Release.Name != "":
		o.Detail += b.whyNoLabel(outcome) + "; " + strings.Join(mark.Needs.Names(), " with ") + " removes it"
		o.Hint = b.Cluster.Tidy("uninstall "+hint.Quote(mark.Release.Name), mark.Release.Namespace, false).
			When(b.Engine.Task.KeepHistory, "--keep-history").With(mark.Needs.Names()...).String()
	case outcome.MayHaveHint():
		if judged.Safe {
			o.Hint = b.kubectl("delete", outcome.Ref).String()
		} else if judged.Detail != "" && !strings.Contains(o.Detail, judged.Detail) {
			o.Detail += "; it " + judged.Detail
		}
		if o.Detail += b.whyNoLabel(outcome); flags != 0 && b.Command != nil && outcome.Reason != reason.Released {
			o.Detail += "; kept without " + named
		}
	}
	if o.Hint == "" && outcome.Cure != facts.NoCure {
		o.Hint = b.cure(&outcome.Verdict).String()
	}
}

func (b Builder) flagsStillApply() bool {
	return b.Command != nil && (b.RerunTakesFlags || !b.Engine.Phase().DeletesBegun())
}

// whyNoLabel is for the watcher, which has no flag for data, but a label.
func (b Builder) whyNoLabel(outcome engine.Outcome) string {
	if outcome.Flags != 0 && outcome.Reason == reason.Data && outcome.Namespace != "" && b.Engine.Task.DataByLabel {
		return ", and its Namespace lacks the label " + track.DeleteData + "=true"
	}
	return ""
}

// SweepOf is the command for what a scan has found of a release. It is not `uninstall`, because a sweep refuses if the
// release has been installed again by the time that someone runs it.
func (b Builder) SweepOf(release kube.ReleaseID, flags optin.Flags) hint.Command {
	return b.Cluster.Tidy("sweep "+hint.Quote(release.Name), release.Namespace, release.Namespace == "").With(flags.Names()...)
}

var curePatches = map[facts.Cure]string{
	// Clearing the whole claimRef would offer the volume, with its data, to any claim in any namespace.
	facts.RenewClaimRef:  `{"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}`,
	facts.StopConversion: `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`,
}

func (b Builder) cure(v *plan.Verdict) hint.Command {
	return b.kubectl("patch", v.Ref).With("--type merge", "-p "+hint.Quote(curePatches[v.Cure]))
}
