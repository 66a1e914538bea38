//go:build node

package node

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
	labnode "github.com/helm-tidy/helm-tidy/internal/lab/node"
)

func TestTheGuestReachesTheAPIServerAndNotTheHost(t *testing.T) {
	s := scene.New(t, scene.RealNode)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()

	script := fmt.Sprintf("nc -w 5 %s 443 -e true && echo reached the server; nc -w 5 %s %d -e true || echo missed the host",
		lab.GuestAPIServer, labnode.HostAddress, listener.Addr().(*net.TCPAddr).Port)
	s.Create(job("dial", "", "hostNetwork: true, "+running(script)))

	log := awaitSuccess(t, s, "dial")
	assert.Contains(t, log, "reached the server")
	assert.Contains(t, log, "missed the host")
}
