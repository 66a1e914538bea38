package differential

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// This file is about a user who pastes every command that the report offers.

// pastedHints is what came of that.
type pastedHints struct {
	commands []string
	output   string
	after    snapshot
	// exposed names the volumes that are gone, or no longer reserved for their claim's name.
	exposed []string
}

func (e *evidence) runHints(ctx context.Context) error {
	var commands []string
	for _, entry := range e.real.report.Objects {
		if entry.Hint != "" && !slices.Contains(commands, entry.Hint) {
			commands = append(commands, entry.Hint)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return e.paste(ctx, commands)
}

func (e *evidence) paste(ctx context.Context, commands []string) (err error) {
	e.hints = &pastedHints{commands: commands}
	for _, command := range commands {
		// A finalizer that never lifts would make either wait. A hint may fail, as when an earlier one took its object along.
		switch {
		case strings.HasPrefix(command, "kubectl delete "):
			command += " --wait=false"
		case strings.HasPrefix(command, "helm tidy uninstall "), strings.HasPrefix(command, "helm tidy sweep "):
			command += " --timeout=" + e.firstTimeout().String()
		}
		result, err := e.admin.run(ctx, "sh", "-c", command)
		if err != nil {
			return err
		}
		e.hints.output += "$ " + command + "\n" + result.stdout
		if result.code >= 126 || strings.Contains(result.stderr, "unknown flag") || strings.Contains(result.stderr, "connection refused") ||
			strings.Contains(result.stderr, "The connection to the server") {
			return fmt.Errorf("the hint %q cannot be run: %s", command, result)
		}
	}
	if e.hints.after, err = e.settle(ctx, deletionsOwed(e.collector)); err != nil {
		return err
	}
	for name, owner := range e.volumes {
		live, err := e.site.cluster.Client.CoreV1().PersistentVolumes().Get(ctx, name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
		if to := live.Spec.ClaimRef; err != nil || live.DeletionTimestamp != nil || to == nil || (ref{claim, to.Namespace, to.Name}) != owner {
			e.hints.exposed = append(e.hints.exposed, "the volume of "+owner.String())
		}
	}
	return nil
}

// checkHints judges the cluster after the hints as it does after the run, and reports what is new.
func (o *oracle) checkHints() {
	if o.hints == nil {
		return
	}
	pasted, withFlags := *o.evidence, *o.twin
	pasted.twin, pasted.after = &withFlags, o.hints.after
	if !slices.ContainsFunc(o.real.writes, func(write lab.Request) bool { return write.Verb == "delete" && !o.isRecord(targetOf(write)) }) {
		// With nothing to delete, tidy has no cause to look again. Who came since is like one who comes after the report.
		pasted.after = maps.Clone(pasted.after)
		maps.DeleteFunc(pasted.after, func(uid types.UID, live *object) bool {
			return o.before[uid] == nil && o.origin(live).maker == someoneElse
		})
	}
	for _, command := range o.hints.commands {
		has := func(flag string) bool { return strings.Contains(command, flag) }
		pasted.flags.deleteData = pasted.flags.deleteData || has("--delete-data") || has("--delete-all")
		pasted.flags.allowCollateral = pasted.flags.allowCollateral || has("--allow-collateral")
	}
	later := newOracle(&pasted)
	later.checkUsersKeptWhatTheyUse()
	for _, live := range o.before.sorted() {
		if o.after.lost(live) || !pasted.after.lost(live) {
			continue
		}
		from := o.origin(live)
		switch {
		case o.holdsVolume(live) && !pasted.flags.deleteData && !o.askedForByHint(live):
			later.brokeOn(dataLost, live, "it was bound")
		case from.ofNeighbour && !later.isAllowedCollateral(live):
			later.brokeOn(wrongDeletion, live, "another release lists it")
		case live.kind == widget && from.maker == someoneElse && pasted.after.find(o.home.widgetCRD()) == nil && !later.isAllowedCollateral(live):
			later.brokeOn(wrongDeletion, live, "it went with its CRD")
		}
	}
	for _, exposed := range o.hints.exposed {
		later.broke(dataLost, exposed+" is no longer reserved for that claim")
	}
	for _, v := range later.found {
		if !slices.Contains(o.found, v) {
			o.broke(harmfulHint, v.String())
		}
	}
}

// askedForByHint reports whether the object, or an owner of it, was kept as data and had a hint of its own to delete it.
func (o *oracle) askedForByHint(live *object) bool {
	return slices.ContainsFunc(o.before.ownersOf(live), o.askedForByHint) || slices.ContainsFunc(o.real.report.Objects, func(entry scene.Entry) bool {
		return entry.UID == live.uid && entry.Reason == "data" && strings.HasPrefix(entry.Hint, "kubectl delete ")
	})
}
