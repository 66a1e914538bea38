package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// Unlisted is what a failed upgrade added, once --history-max has dropped that revision. An object that is older than the
// release is from an earlier one of the same name, which may have kept it on purpose.
var Unlisted = Proof{
	Name:  "Unlisted",
	Doc:   "Helm wrote it and annotated it for the release, it has no owner, and no stored revision lists it.",
	Gives: EarlierManifest.Gives,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		release := f.Release
		return release.AnnotatedOn(o) && !release.Lists(o.Ref) && len(o.Owners) == 0 && !kube.CopiesMarks(o) && release.NoOlder(o) &&
			!release.UninstallBeganBefore(o) && f.HasHelmAsManager(o) && !f.SuppliedByOthers(o) && !o.Annotated(track.HelmHook) &&
			f.Others.Read(release.Namespace) && !f.Others.Installed(release.ReleaseID) // it may have a second record, under another driver
	},
}
