package scene

import (
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
)

// Through returns the scene with its commands sent through a proxy that follows the rule.
func (s *Scene) Through(rule faultproxy.Rule) *Scene {
	s.t.Helper()
	proxy, err := faultproxy.Start(s.Account, rule)
	require.NoError(s.t, err)
	s.t.Cleanup(proxy.Stop)
	return s.As(proxy.Account)
}

// UninstallUpTo starts Uninstall, and returns when the gate holds it, or it has ended without getting there.
func (s *Scene) UninstallUpTo(gate *faultproxy.Gate, flags ...string) *Command {
	s.t.Helper()
	c := s.Through(gate.Rule).StartTidy(append([]string{"uninstall", Release, "-o", "json", "--timeout=5m"}, flags...)...)
	s.Until("the uninstall to reach the gate", func() bool { return gate.Reached() != "" || c.Exited() })
	return c
}

// UninstallFrozenAt is UninstallUpTo for a request that must come. Open the gate to let the command go on.
func (s *Scene) UninstallFrozenAt(moment faultproxy.Moment, method, pathSuffix string, flags ...string) (*Command, *faultproxy.Gate) {
	s.t.Helper()
	gate := faultproxy.NewGate(moment, func(r *faultproxy.Request) bool { return r.Is(method, pathSuffix) })
	c := s.UninstallUpTo(gate, flags...)
	require.NotEmpty(s.t, gate.Reached(), "the uninstall never sent %s %s:\n%s", method, pathSuffix, c.Output())
	return c, gate
}
