package release

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/engine"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// The journal of an unfinished uninstall is stored in the latest record. Released versions have stored
// this format, so it may be extended but not changed.
//
// The note goes in the description, where `helm history` shows it. The UIDs would drown that table,
// so they go among the stored chart's annotations, which every Helm and every driver carries along.
const tracedAnnotation = "helm-tidy/traced"

var notePattern = regexp.MustCompile(`(?:; )?helm tidy: unfinished \(phase (pre-delete|delete|post-delete|converge), cascade (\w+), hooks done (\d+)\)$`)

var phaseNames = map[engine.Phase]string{
	engine.PreDeleteHooks: "pre-delete", engine.DeletingWebhooks: "delete", engine.PostDeleteHooks: "post-delete", engine.Converging: "converge",
}

var cascadeNames = map[metav1.DeletionPropagation]string{
	metav1.DeletePropagationBackground: "background", metav1.DeletePropagationForeground: "foreground", metav1.DeletePropagationOrphan: "orphan",
}

// keyOf returns the key that has this name, or the zero value.
func keyOf[K comparable](names map[K]string, name string) (found K) {
	for key, candidate := range names {
		if candidate == name {
			return key
		}
	}
	return found
}

func note(j engine.Journal) string {
	return fmt.Sprintf("helm tidy: unfinished (phase %s, cascade %s, hooks done %d)", phaseNames[j.Phase], cascadeNames[j.Cascade], j.HooksDone)
}

func unfinished(j engine.Journal) bool { return phaseNames[j.Phase] != "" }

func readJournal(r *record) engine.Journal {
	journal := engine.Journal{Notes: sets.New[facts.Note]()}
	match := notePattern.FindStringSubmatch(r.body.Info.Description)
	if match == nil {
		journal.Helm = helmProgress(r)
		return journal
	}
	journal.Phase, journal.Cascade = keyOf(phaseNames, match[1]), keyOf(cascadeNames, match[2])
	journal.HooksDone, _ = strconv.Atoi(match[3]) // too many digits count as no hook done
	journal.Notes = facts.ParseNotes(strings.Fields(r.body.Chart.Metadata.Annotations[tracedAnnotation]))
	return journal
}

// writeJournal puts the journal into the record's body. During pre-delete hooks the status stays as
// it was, so that a release which has lost nothing can still be upgraded, however the run ends. converging
// is the status of the last phase.
func writeJournal(r *record, j engine.Journal, converging helm.Status, now time.Time) {
	info := r.body.Info
	info.Description = notePattern.ReplaceAllString(info.Description, "")
	switch {
	case j.Phase == engine.PreDeleteHooks && info.Description != "":
		info.Description += "; " + note(j)
	case unfinished(j):
		info.Description = note(j)
	}
	if j.Phase.DeletesBegun() {
		if info.Status = helm.StatusUninstalling; j.Phase == engine.Converging {
			info.Status = converging
		}
		if info.Deleted.IsZero() {
			info.Deleted = helmtime.Time{Time: now}
		}
	}

	metadata := &r.body.Chart.Metadata
	delete(metadata.Annotations, tracedAnnotation)
	if unfinished(j) && j.Notes.Len() > 0 {
		if metadata.Annotations == nil {
			metadata.Annotations = map[string]string{}
		}
		metadata.Annotations[tracedAnnotation] = strings.Join(facts.FormatNotes(j.Notes), " ")
	}
}
