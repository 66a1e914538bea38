package release

import (
	"context"
	"errors"
	"strings"

	helm "helm.sh/helm/v3/pkg/release"

	"github.com/helm-tidy/helm-tidy/internal/engine"
)

// barredHistory ends the description of kept history while its status is uninstalling only because claims go. A run that
// finds it still takes the release for uninstalled. Users' records may hold it, so it never changes.
const barredHistory = "; helm tidy: deleting data"

func isKeptHistory(r *record) bool {
	return r.body.Info.Status == helm.StatusUninstalled || strings.HasSuffix(r.body.Info.Description, barredHistory)
}

// BarReinstall has the status be uninstalling where it would be uninstalled, under which `helm upgrade --install` installs.
func (h *History) BarReinstall(ctx context.Context, barred bool) error {
	info := h.latest().body.Info
	h.barred = barred
	if info.Status == h.closingStatus() || (h.journal != nil && h.journal.Phase != engine.Converging) {
		return nil
	}
	if h.readOnly != nil {
		return h.readOnly
	}
	before := *info
	if info.Status, info.Description = h.closingStatus(), strings.TrimSuffix(info.Description, barredHistory); barred && h.journal == nil {
		info.Description += barredHistory
	}
	err := h.write(ctx, h.latest())
	if errors.Is(err, engine.ErrReadOnly) {
		h.readOnly = err
	}
	if err != nil {
		*info = before // so that the next call tries again
	}
	return err
}

// closingStatus is the status once the manifest has been deleted and the hooks have run.
func (h *History) closingStatus() helm.Status {
	if h.barred {
		return helm.StatusUninstalling
	}
	return helm.StatusUninstalled
}
