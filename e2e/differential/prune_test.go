package differential

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// This file is about `helm tidy prune`, which gets a twin of its own.

// The names of its twins.
const (
	toPrune    = "prune"
	notToPrune = "unpruned"
)

// pruning is what is drawn for a release that has several revisions.
type pruning struct {
	// repairs follows a failed upgrade with one to the first chart, which sheds what only the second has.
	repairs    bool
	deleteData bool
	// rollsBackTo is the place of a stored revision, from the oldest.
	rollsBackTo int
}

func (d *draw) drawPruning(r dice) {
	if d.history.installed() && d.history.revisions() > 1 && d.watcher == nil {
		d.pruning = &pruning{
			repairs: d.history[len(d.history)-1].failsAt != "" && r.chance(70), deleteData: r.chance(30), rollsBackTo: r.IntN(len(d.history.storedVersions())),
		}
	}
}

// addWhatCanBeShed gives the second chart objects of its own, as few draws have any.
func (d *draw) addWhatCanBeShed() {
	settings := &chartObject{ref: d.home.ref(configMap, "shop-shed"), role: inManifest, onlyIn: secondVersion}
	d.chart.objects = append(d.chart.objects, settings, &chartObject{
		ref: d.home.ref(deployment, "shop-shed"), role: inManifest, onlyIn: secondVersion, workload: workload{uses: []use{{settings.ref, volume}}},
	})
}

// pruned is the evidence of a prune. Its rollback comes after the prune.
type pruned struct {
	*evidence
	// current are the charts of the deployed revision, and of the later ones.
	current []chartVersion
}

func (w *twin) prepareForPrune(ctx context.Context) (*pruned, error) {
	p := &pruned{evidence: &evidence{twin: w}, current: []chartVersion{w.history.latestVersion()}}
	w.flags = flags{cascade: background, deleteData: w.pruning.deleteData}
	if w.history[len(w.history)-1].failsAt != "" {
		p.current = []chartVersion{firstVersion, secondVersion}
	}
	if w.pruning.repairs { // which fails if a stranger has taken a name
		result, err := w.admin.runHelm(ctx, append([]string{"upgrade", releaseName, w.chartPath("first"), "--no-hooks", helmTimeout}, w.renderingFlags()...)...)
		if err != nil {
			return nil, err
		}
		if result.code == 0 {
			p.current = []chartVersion{firstVersion}
		}
	}
	return p, p.lookBefore(ctx)
}

func (p *pruned) prune(ctx context.Context) error {
	u, err := p.newUser(nil)
	defer u.stop()
	if err != nil {
		return err
	}
	args := []string{"prune", releaseName, "--output=json", "--timeout=" + p.firstTimeout().String(), "--delete-data=" + strconv.FormatBool(p.flags.deleteData)}
	if p.real.exit, err = u.run(ctx, u.tidyPath(), args...); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(p.real.stdout), &p.real.report); err != nil {
		return fmt.Errorf("the prune printed no report: %w: %s", err, p.real.exit)
	}
	if p.real.writes, err = p.writesBy(u); err != nil {
		return err
	}
	p.after, err = p.settle(ctx, deletionsOwed(p.collector))
	return err
}

// rollBackAndMiss rolls back to the drawn revision, and returns what went wrong, in words that are the same for every twin.
func (p *pruned) rollBackAndMiss(ctx context.Context) (missed []string, err error) {
	stored := p.history.storedVersions()
	revision := p.history.revisions() - len(stored) + 1 + p.pruning.rollsBackTo
	result, err := p.admin.runHelm(ctx, "rollback", releaseName, strconv.Itoa(revision), "--no-hooks", helmTimeout)
	if err != nil || result.code != 0 {
		return []string{"helm rollback fails"}, err
	}
	after, err := p.snapshot(ctx)
	for _, user := range p.chart.objects {
		if user.role != inManifest || !user.in(stored[p.pruning.rollsBackTo]) {
			continue
		}
		for _, u := range p.withImpliedUses(user.ref, user.uses) {
			used := p.before.find(u.ref)
			if used == nil || u.as == subjectOfBinding || p.isDisposable(used) || (p.flags.deleteData && p.isData(used)) {
				continue
			}
			if !after.has(u.ref) || (p.holdsVolume(used) && after.lost(used)) {
				missed = append(missed, strings.ReplaceAll(fmt.Sprintf("%s misses %s", user.ref, u.ref), string(p.home), "HOME"))
			}
		}
	}
	return missed, err
}

// judgePrune builds a twin that is not pruned only if the rollback went wrong, to see whether it would have anyway.
func (tr *trial) judgePrune(ctx context.Context, build func(name string) (*twin, error)) (p *pruned, found []violation, err error) {
	if p, err = tr.toPrune.prepareForPrune(ctx); err != nil {
		return nil, nil, err
	}
	if err := p.prune(ctx); err != nil {
		return nil, nil, err
	}
	found = p.violations()
	missed, err := p.rollBackAndMiss(ctx)
	if err != nil || len(missed) == 0 || len(p.real.writes) == 0 {
		return p, found, err
	}
	other, err := build(notToPrune)
	if err != nil {
		return nil, nil, err
	}
	unpruned, err := other.prepareForPrune(ctx)
	if err != nil {
		return nil, nil, err
	}
	missedAnyway, err := unpruned.rollBackAndMiss(ctx)
	for _, fault := range missed {
		if !slices.Contains(missedAnyway, fault) {
			found = append(found, violation{pruneBrokeRollback, fault})
		}
	}
	return p, found, err
}

func (p *pruned) isCurrent(source *chartObject) bool {
	return slices.ContainsFunc(p.current, source.in)
}

func (p *pruned) violations() []violation {
	o := &oracle{evidence: p.evidence}
	o.checkBoundClaimsStayed()
	for _, write := range p.real.writes {
		if target := targetOf(write); p.isRecord(target) || write.Verb == "create" || (write.Verb == "delete" && preconditionOf(write) == "") {
			o.broke(strayWrite, "by the prune: "+write.String())
		}
	}
	if p.real.code != 0 && len(p.obstacles()) == 0 {
		o.broke(pruneFailed, p.real.String())
	}
	for _, live := range p.before.sorted() {
		switch why := p.whyNotShed(live); {
		case live.terminating:
		case p.after.lost(live) && why != "":
			o.brokeOn(wrongDeletion, live, "by the prune, though "+why)
		case !p.after.lost(live) && why == "" && p.real.code == 0 && p.isPlainlyShed(live):
			o.brokeOn(notRemoved, live, "by the prune, "+listedAs(p.real.outcomeOf(live.uid)))
		}
	}
	return o.found
}

func (p *pruned) whyNotShed(live *object) string {
	from := p.origin(live)
	switch {
	case !from.ofTheRelease() || from.maker == itsPod:
		return "no chart lists it or its owner"
	case from.source.keep || from.mark == markedKeep || from.mark == trackedByArgo:
		return "it is marked to stay"
	case p.isCurrent(from.source) && !from.source.generateName:
		return "a current revision lists it or its owner"
	case from.source.role != inManifest && !from.source.kind.runsToCompletion():
		return "it is of no manifest, and is no finished hook"
	case slices.ContainsFunc(p.stayingUsers(), func(user *object) bool {
		return slices.ContainsFunc(p.neededThrough(live), func(name ref) bool { return dependsOn(p.usesOf(user), name) })
	}):
		return string(inUse)
	}
	return ""
}

// isPlainlyShed keeps a prune from passing by doing nothing. It leaves out whatever a guard might have a reason to keep.
func (p *pruned) isPlainlyShed(live *object) bool {
	from := p.origin(live)
	referredTo := slices.ContainsFunc(p.chart.objects, func(user *chartObject) bool {
		return slices.ContainsFunc(user.uses, func(u use) bool { return u.ref == live.ref })
	})
	return from.maker == theChart && from.source.role == inManifest && !referredTo && len(from.source.chain) == 0 && !p.chart.underFlux &&
		slices.Contains([]kind{configMap, service, deployment, cronJob}, live.kind) && from.source.variant == ""
}
