package e2e

import (
	"net"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
)

// connectionError returns the report's error in lower case. A run that waited out its timeout would outlast the test's
// patience, and --ignore-not-found must not mistake the failure for a release that is gone.
func connectionError(s *scene.Scene, flags ...string) string {
	return strings.ToLower(s.Uninstall(append(flags, "--timeout=1h", "--ignore-not-found")...).Exits(1).Report().Error)
}

// misdirected has a kubeconfig with an address at which nothing listens.
func misdirected(t *testing.T, s *scene.Scene) *scene.Scene {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	account := s.Account
	account.Server = "https://" + listener.Addr().String()
	return s.As(account)
}

func TestAnUnreachableClusterIsNamed(t *testing.T) {
	s := misdirected(t, scene.New(t))
	message := connectionError(s)
	assert.Contains(t, message, s.Account.Server)
	assert.Contains(t, message, "reach")
}

func TestHintsGoToTheServerThatWasChosen(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		const claim = "PersistentVolumeClaim/shop-backups"
		elsewhere, server := misdirected(t, s), "--kube-apiserver="+s.Account.Server

		s.Install("data-in-hooks")
		alike := scene.Ref(s.Create(configMapWith("alike", "labels: {app.kubernetes.io/instance: shop}")))
		result := elsewhere.Uninstall(server).Exits(0)
		hint := result.Entry(alike).Hint
		assert.Regexp(t, "^kubectl ", hint)
		s.Paste(hint).Exits(0)
		s.Paste(result.Entry(claim).Hint).Exits(0)
		s.Gone(alike, claim)

		s.Install("pods-on-dead-node")
		pod := s.Settle(1).Refs("Pod/")[0]
		hint = elsewhere.UninstallUntilHeld(pod, "node-unreachable", server).Entry(pod).Hint
		assert.Regexp(t, "^helm ", hint)
		s.Paste(hint).Exits(0)
		s.Gone(pod)
	})
}

func TestAWrongContextIsNamed(t *testing.T) {
	scene.OnEachHelm(t, func(t *testing.T, s *scene.Scene) {
		message := connectionError(s, "--kube-context=staging")
		assert.Contains(t, message, "context")
		assert.Contains(t, message, "staging")
	})
}

func TestARejectedTokenIsNamedAndNotShown(t *testing.T) {
	s := scene.New(t)
	s.Install("adopted-object")
	account := s.Account
	account.Token = "no-longer-valid"

	assert.Regexp(t, "token|credentials", connectionError(s.As(account)))
	s.As(account).Tidy("uninstall", scene.Release, "--debug").Exits(1).Omits(account.Token, "not found")
	s.Intact("ConfigMap/shop-own", scene.Record)
}
