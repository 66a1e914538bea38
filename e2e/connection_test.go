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

func TestAnUnreachableClusterIsNamed(t *testing.T) {
	s := scene.New(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	account := s.Account
	account.Server = "https://" + listener.Addr().String()

	message := connectionError(s.As(account))
	assert.Contains(t, message, listener.Addr().String())
	assert.Contains(t, message, "reach")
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
