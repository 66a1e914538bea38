package report

import (
	"strings"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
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

// explainKept names the flag while a rerun can still take it, and so pass every guard again. Once the proof has gone with
// the record, it offers kubectl, if the planner has found that delete to be safe.
func (b Builder) explainKept(o *Object, outcome engine.Outcome, judged plan.Hint) {
	flags := outcome.Flags.Names()
	named := strings.Join(flags, " with ")
	switch {
	case outcome.Deleting() && len(flags) == 0:
		o.Detail += "; someone has deleted it already"
	case outcome.Reason == reason.Abandoned && b.Release.Name == "":
		// Not `uninstall`: a record of that name may be there, for a release that Flux has moved to another namespace.
		id, _ := outcome.HelmRelease()
		o.Release, o.ReleaseNamespace, o.Hint = id.Name, id.Namespace, b.Cluster.Tidy("sweep "+hint.Quote(id.Name), id.Namespace, false).With(flags...).String()
	case len(flags) > 0 && judged.ForGood:
		o.Detail += ", and " + judged.Detail
	case len(flags) > 0 && b.flagsStillApply():
		o.Detail, o.Hint = o.Detail+"; "+named+" removes it", b.Command.With(flags...).String()
	case outcome.MayHaveHint():
		if judged.Safe {
			o.Hint = b.kubectl("delete", outcome.Ref).String()
		} else if judged.Detail != "" && !strings.Contains(o.Detail, judged.Detail) {
			o.Detail += "; it " + judged.Detail
		}
		o.Detail += b.whyNoFlag(outcome, named)
	}
	if o.Hint == "" && outcome.Cure != facts.NoCure {
		o.Hint = b.cure(&outcome.Verdict).String()
	}
}

func (b Builder) flagsStillApply() bool {
	return b.Command != nil && (b.RerunTakesFlags || !b.Engine.Phase().DeletesBegun())
}

// whyNoFlag says what would have removed the object. The watcher has no flags, but a label for data.
func (b Builder) whyNoFlag(outcome engine.Outcome, named string) string {
	switch {
	case named == "":
		return ""
	case b.Command != nil:
		return "; kept without " + named
	case outcome.Reason == reason.Data && outcome.Namespace != "" && b.Engine.Task.DataByLabel:
		return ", and its Namespace lacks the label " + track.DeleteData + "=true"
	}
	return ""
}

var curePatches = map[facts.Cure]string{
	// Clearing the whole claimRef would offer the volume, with its data, to any claim in any namespace.
	facts.RenewClaimRef:  `{"spec":{"claimRef":{"uid":null,"resourceVersion":null}}}`,
	facts.StopConversion: `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`,
}

func (b Builder) cure(v *plan.Verdict) hint.Command {
	return b.kubectl("patch", v.Ref).With("--type merge", "-p "+hint.Quote(curePatches[v.Cure]))
}
