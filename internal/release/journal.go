package release

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Phase is how far an uninstall has come.
type Phase string

// The phases, in order.
const (
	NotBegun   Phase = ""
	PreDelete  Phase = "pre-delete"
	Deleting   Phase = "delete"
	PostDelete Phase = "post-delete"
	Converging Phase = "converge"
)

// Journal is what an unfinished uninstall keeps in the latest record. Released versions have stored
// this format, so it may be extended but not changed.
type Journal struct {
	Phase     Phase
	Cascade   string
	HooksDone int                 // how many of this phase's hooks have finished, in Helm's order
	Traced    sets.Set[types.UID] // see plan.Untraceable
}

// The note goes in the description, where `helm history` shows it. The UIDs would drown that table,
// so they go among the stored chart's annotations, which every Helm and every driver carries along.
const tracedAnnotation = "helm-tidy/traced"

var notePattern = regexp.MustCompile(`(?:; )?helm tidy: unfinished \(phase (pre-delete|delete|post-delete|converge), cascade (\w+), hooks done (\d+)\)$`)

func (j Journal) note() string {
	return fmt.Sprintf("helm tidy: unfinished (phase %s, cascade %s, hooks done %d)", j.Phase, j.Cascade, j.HooksDone)
}

func readJournal(r *record) Journal {
	journal := Journal{Traced: sets.New[types.UID]()}
	match := notePattern.FindStringSubmatch(r.body.Info.Description)
	if match == nil {
		return journal
	}
	journal.Phase, journal.Cascade = Phase(match[1]), match[2]
	journal.HooksDone, _ = strconv.Atoi(match[3]) // too many digits count as no hook done
	for uid := range strings.FieldsSeq(r.body.Chart.Metadata.Annotations[tracedAnnotation]) {
		journal.Traced.Insert(types.UID(uid))
	}
	return journal
}

// Unfinished returns the namespace of a record in which an uninstall of the release is unfinished, if there is one.
func (s *Store) Unfinished(ctx context.Context, id plan.ReleaseID) (string, error) {
	records, err := s.driver.records(ctx, id.Namespace, named(id.Name), func(*record) {})
	for _, r := range records {
		if r.corrupt == nil && r.body.Info.Status == helm.StatusUninstalled && readJournal(r).Phase != NotBegun {
			return r.ref.Namespace, nil
		}
	}
	return "", err
}

// Enter records that the uninstall has reached a phase. During pre-delete hooks the status stays as
// it was, so that a release which has lost nothing can still be upgraded, however the run ends.
func (h *History) Enter(ctx context.Context, phase Phase) error {
	if h.Journal.Phase != phase {
		h.Journal.Phase, h.Journal.HooksDone = phase, 0
	}
	info := h.latest().body.Info
	switch phase {
	case Deleting, PostDelete:
		info.Status = helm.StatusUninstalling
	case Converging:
		info.Status = helm.StatusUninstalled
	}
	if phase != PreDelete && phase != NotBegun && info.Deleted.IsZero() {
		info.Deleted = helmtime.Now()
	}
	return h.save(ctx)
}

// Trace adds UIDs to the journal, and writes it if any is new.
func (h *History) Trace(ctx context.Context, uids sets.Set[types.UID]) error {
	if h.Journal.Traced.IsSuperset(uids) {
		return nil
	}
	h.Journal.Traced = h.Journal.Traced.Union(uids)
	return h.save(ctx)
}

func (h *History) save(ctx context.Context) error {
	r := h.latest()
	description := notePattern.ReplaceAllString(r.body.Info.Description, "")
	switch {
	case h.Journal.Phase == PreDelete && description != "":
		description += "; " + h.Journal.note()
	case h.Journal.Phase != NotBegun:
		description = h.Journal.note()
	}
	r.body.Info.Description = description

	metadata := &r.body.Chart.Metadata
	delete(metadata.Annotations, tracedAnnotation)
	if h.Journal.Phase != NotBegun && h.Journal.Traced.Len() > 0 {
		if metadata.Annotations == nil {
			metadata.Annotations = map[string]string{}
		}
		var uids []string
		for _, uid := range sets.List(h.Journal.Traced) {
			uids = append(uids, string(uid))
		}
		metadata.Annotations[tracedAnnotation] = strings.Join(uids, " ")
	}
	return h.write(ctx, r)
}

// Close leaves the history as `helm uninstall --keep-history` does.
func (h *History) Close(ctx context.Context, description string) error {
	for _, r := range h.records {
		if r != h.latest() && r.corrupt == nil && r.body.Info.Status == helm.StatusDeployed {
			r.body.Info.Status = helm.StatusSuperseded
			if err := h.write(ctx, r); err != nil {
				return err
			}
		}
	}
	h.latest().body.Info.Description = cmp.Or(description, "Uninstallation complete")
	h.Journal.Phase = NotBegun
	return h.save(ctx)
}
