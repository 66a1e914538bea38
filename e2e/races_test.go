package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// Each race freezes tidy at one request while its rival runs, so that the order of events is the same every time.

func TestARaceWithAReinstallLeavesTheNewReleaseWhole(t *testing.T) {
	for name, at := range map[string]struct{ method, path string }{
		"at the journal":  {http.MethodPut, ".shop.v1"},
		"at the manifest": {http.MethodDelete, "/services/shop-web"},
		"at the claim":    {http.MethodDelete, "/data-shop-db-0"},
		"at the purge":    {http.MethodDelete, ".shop.v1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t)
			s.Install("shop", s.PostRenderer()...)
			s.Settle(3)
			tidy, gate := s.UninstallFrozenAt(faultproxy.Before, at.method, at.path, "--delete-data")
			s.Helm("uninstall", scene.Release).Exits(0)
			s.Settle(0)
			s.Install("shop", s.PostRenderer()...)
			reinstalled := s.Settle(3)
			if name == "at the claim" { // a pod can mount a claim without changing it, so a delete that is under way still lands
				delete(reinstalled, shopClaim)
			}
			gate.Open()

			tidy.Wait().Exits(1).Says("meanwhile")
			s.Unchanged(reinstalled)
			assert.Equal(t, releaseInfo{Status: "deployed", Description: "Install complete"}, helmStatus(t, s))
		})
	}
}

func TestARaceWithAnUpgradeDuringAPreDeleteHookStopsTheUninstall(t *testing.T) {
	s := scene.New(t)
	s.Install("delete-hook-left-behind")
	tidy, gate := s.UninstallFrozenAt(faultproxy.After, http.MethodPost, "/jobs")
	s.Helm("upgrade", scene.Release, s.Chart("delete-hook-left-behind")).Exits(0)
	gate.Open()
	tidy.Wait().Exits(1).Says("meanwhile")
	s.Intact("ConfigMap/shop-settings")
	assert.Equal(t, "deployed", helmStatus(t, s).Status)
}

func TestARaceWithAnAdoptionSparesTheAdoptedObject(t *testing.T) {
	s := scene.New(t)
	s.Install("adopted-object")
	tidy, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodDelete, "/configmaps/common")
	s.Patch("ConfigMap/common", "{metadata: {annotations: {meta.helm.sh/release-name: heir}}}")
	gate.Open()
	tidy.Wait().Exits(0).Lists("kept", "other-release", "ConfigMap/common")
	s.HoldsOnly("ConfigMap/common")
}

func TestARaceWithASecondUninstallRunsEachHookOnce(t *testing.T) {
	for name, at := range map[string]struct {
		moment       faultproxy.Moment
		method, path string
	}{
		"at the journal":  {faultproxy.Before, http.MethodPut, ".shop.v2"},
		"in a hook":       {faultproxy.After, http.MethodPost, "/jobs"},
		"at the manifest": {faultproxy.Before, http.MethodDelete, "/deployments/shop-web"},
		"at the purge":    {faultproxy.Before, http.MethodDelete, ".shop.v1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := scene.New(t, scene.CollectorOff)
			defineWidgetsForNow(t, s)
			site := newSite(s)
			first, gate := site.UninstallFrozenAt(at.moment, at.method, at.path, siteFlags...)
			site.rerun(t)
			gate.Open()
			first.Wait().Exits(0)
			site.isTidy(t)
		})
	}
}

// Only a lock could keep this hook from running twice, and the record is none.
func TestARaceWithASecondUninstallLeavesNoHookThatCameTooLate(t *testing.T) {
	s := scene.New(t)
	stranger := lookAlike(s)
	s.Install("delete-hook-left-behind")
	first, gate := s.UninstallFrozenAt(faultproxy.Before, http.MethodPost, "/jobs")
	s.Uninstall().Exits(0)
	gate.Open()
	first.Wait().Exits(0).Lists("removed", "hook", "Job/shop-farewell")
	s.HoldsOnly(stranger)
}
