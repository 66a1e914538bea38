package faultproxy_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/e2e/faultproxy"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

const noReply = 0

// start returns a function that sends a write through a proxy, and the count of those that reached the server.
func start(t *testing.T, rule faultproxy.Rule) (write func() (status int), landed *atomic.Int32) {
	t.Helper()
	landed = new(atomic.Int32)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		landed.Add(1)
		w.WriteHeader(http.StatusCreated)
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	proxy, err := faultproxy.Start(lab.Account{Server: server.URL, CA: authority}, rule)
	require.NoError(t, err)
	t.Cleanup(proxy.Stop)

	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(proxy.Account.CA))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return func() int {
		response, err := client.Post(proxy.Account.Server, "", nil)
		if err != nil {
			return noReply
		}
		defer response.Body.Close()
		return response.StatusCode
	}, landed
}

func TestOnlyLateFaultsLetAWriteLand(t *testing.T) {
	for fault, want := range map[faultproxy.Fault]struct{ status, landed int }{
		faultproxy.None:         {http.StatusCreated, 1},
		faultproxy.Throttle:     {http.StatusTooManyRequests, 0},
		faultproxy.BareThrottle: {http.StatusTooManyRequests, 0},
		faultproxy.Fail:         {http.StatusInternalServerError, 0},
		faultproxy.FailLate:     {http.StatusInternalServerError, 1},
		faultproxy.DropRequest:  {noReply, 0},
		faultproxy.DropReply:    {noReply, 1},
		faultproxy.Expire:       {http.StatusGone, 0},
		faultproxy.Forbid:       {http.StatusForbidden, 0},
		faultproxy.Unavailable:  {http.StatusServiceUnavailable, 0},
	} {
		write, landed := start(t, func(*faultproxy.Request) faultproxy.Fault { return fault })
		assert.Equal(t, want.status, write(), fault)
		assert.EqualValues(t, want.landed, landed.Load(), fault)
	}
}

func TestARuleCanActBetweenAWriteAndItsReply(t *testing.T) {
	var landed *atomic.Int32
	var landedInRule atomic.Int32
	write, landed := start(t, func(r *faultproxy.Request) faultproxy.Fault {
		r.Land()
		landedInRule.Store(landed.Load())
		return faultproxy.None
	})
	assert.Equal(t, http.StatusCreated, write())
	assert.EqualValues(t, 1, landedInRule.Load())
	assert.EqualValues(t, 1, landed.Load())
}

func TestAGateShutsOnEitherSideOfAWriteAndSendsItOnce(t *testing.T) {
	for moment, landedWhileShut := range map[faultproxy.Moment]int{faultproxy.Before: 1, faultproxy.After: 2} {
		gate := faultproxy.NewGate(moment, faultproxy.NthWrite(2))
		write, landed := start(t, gate.Rule)
		require.Equal(t, http.StatusCreated, write())
		held := make(chan int, 1)
		go func() { held <- write() }()
		require.Eventually(t, func() bool { return gate.Reached() != "" }, time.Minute, time.Millisecond)
		assert.EqualValues(t, landedWhileShut, landed.Load(), moment)

		gate.Open()
		assert.Equal(t, http.StatusCreated, <-held, moment)
		assert.EqualValues(t, 2, landed.Load(), moment)
	}
}
