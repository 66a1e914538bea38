package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

func TestAnUninstallRidesOutARestartOfTheAPIServer(t *testing.T) {
	s := scene.New(t, scene.OwnCluster, scene.CollectorOff)
	// A server that has just started denies a tenant's requests, until it has loaded the RBAC rules.
	tenant := asTenant(s, everyRight)
	lookAlike(s)
	strangers := s.Contents()
	const held = "ConfigMap/held"
	s.Install(s.NewChart(configMapWith("held", "finalizers: [example.com/hold]")))
	s.Create(configMapWith("dependent", ""), s.Get(held))

	tidy := tenant.StartTidy("uninstall", scene.Release, "-o=json", "--timeout=5m")
	s.Until("the uninstall to wait for the finalizer", func() bool { return s.Get(held).GetDeletionTimestamp() != nil })
	require.NoError(t, s.Cluster.RestartAPIServer(t.Context(), func() {
		s.Until("the uninstall to miss the server", func() bool {
			return strings.Contains(tidy.Output(), "waiting for the API server") || tidy.Exited()
		})
	}))
	s.Patch(held, noFinalizers)

	tidy.Wait().Exits(0).Lists("removed", "manifest", held).Lists("removed", "descendant", "ConfigMap/dependent")
	s.HoldsOnly(strangers.Refs()...)
}

func TestAnOutageThatOutlastsTheTimeoutIsNamedAndARerunFinishes(t *testing.T) {
	s := scene.New(t)
	s.Install(s.NewChart(configMapWith("settings", "")))

	s.TimeOutSaying("ran out while waiting for the API server", func(timeout string) scene.Result {
		var down atomic.Bool
		return s.Through(func(r *faultproxy.Request) faultproxy.Fault {
			if down.CompareAndSwap(false, r.Method == http.MethodDelete); down.Load() {
				return faultproxy.DropRequest
			}
			return faultproxy.None
		}).Uninstall(timeout)
	}).Exits(1)
	s.Intact("ConfigMap/settings", scene.Record)

	s.Uninstall().Exits(0)
	s.HoldsOnly()
}
