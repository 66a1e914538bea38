package rule

import (
	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// DeleteHook does without the record of the run, which may have gone before the watcher could read it. A hook with
// generateName must be from the time of the uninstall.
var DeleteHook = Proof{
	Name:  "DeleteHook",
	Doc:   "It is the object of a delete hook that another program has run.",
	Gives: asHook,
	Holds: func(f *facts.Facts, o *kube.Object) bool {
		release := f.Release
		stored, isHook := release.HookOf(o)
		_, named := release.Hooks[o.Ref]
		inTime := named || (!release.UninstallBegan.IsZero() && !o.Created.Before(release.UninstallBegan.Add(-kube.ClockSlack)))
		return isHook && (stored.PreDelete || stored.PostDelete) && inTime && release.NoOlder(o) && f.LooksLikeHook(o) && f.WrittenByHelm(o)
	},
}
