// Package faultproxy stands between a client and a test's own API server, on loopback, and spoils chosen requests.
package faultproxy

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// Fault is what becomes of one request.
type Fault int

const (
	// None passes the request on, and the reply back.
	None Fault = iota
	// Throttle answers 429, with Retry-After as the API server does.
	Throttle
	// BareThrottle answers 429 without Retry-After, as a gateway does.
	BareThrottle
	// Fail answers 500.
	Fail
	// FailLate answers 500 after the request has had its effect.
	FailLate
	// DropRequest closes the connection.
	DropRequest
	// DropReply closes the connection after the request has had its effect.
	DropReply
	// Expire answers 410, as for a page of a list whose snapshot has been compacted.
	Expire
	// TooLarge answers 413.
	TooLarge
	// Forbid answers 403, as RBAC does.
	Forbid
	// Unavailable answers 503, as for an aggregated API whose server is down.
	Unavailable
)

// Request is a request that the proxy has received.
type Request struct {
	*http.Request
	server *httputil.ReverseProxy
	reply  *httptest.ResponseRecorder
}

// Writes reports whether the request asks for a change.
func (r *Request) Writes() bool { return r.Method != http.MethodGet }

// Is reports whether the request has that method, and a path with that end.
func (r *Request) Is(method, pathSuffix string) bool {
	return r.Method == method && strings.HasSuffix(r.URL.Path, pathSuffix)
}

func (r *Request) String() string { return r.Method + " " + r.URL.Path }

// land lets the request have its effect, once, whether or not the client is still there, and keeps the reply back.
func (r *Request) land() {
	if r.reply == nil {
		r.reply = httptest.NewRecorder()
		ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
		defer cancel()
		r.server.ServeHTTP(r.reply, r.WithContext(ctx))
	}
}

// Land lets the request have its effect now, so that a Rule can act between that and the client's seeing the reply.
func (r *Request) Land() { r.land() }

// Rule decides on each request. It is called concurrently, and may block.
type Rule func(*Request) Fault

// Proxy is a running proxy.
type Proxy struct {
	// Account is the given account, by way of the proxy.
	Account lab.Account

	front *httptest.Server
	back  *http.Transport
}

// Start starts a proxy for the account's server. The caller must Stop it.
func Start(account lab.Account, rule Rule) (*Proxy, error) {
	target, err := url.Parse(account.Server)
	if err != nil {
		return nil, err
	}
	if !net.ParseIP(target.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("%s is not on loopback", account.Server)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(account.CA) {
		return nil, errors.New("the account has no certificate to trust its server by")
	}
	silent := log.New(io.Discard, "", 0) // clients that are killed in mid-request are the point
	p := &Proxy{Account: account, back: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
	server := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: p.back, FlushInterval: -1, ErrorLog: silent,
	}
	// Over TLS, because client-go sends credentials no other way.
	p.front = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, received *http.Request) {
		r := &Request{Request: received, server: server}
		r.suffer(rule(r), w)
	}))
	p.front.EnableHTTP2, p.front.Config.ErrorLog = true, silent
	p.front.StartTLS()
	p.Account.Server = p.front.URL
	p.Account.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.front.Certificate().Raw})
	return p, nil
}

// Cut closes the connections that are open, and so ends every watch.
func (p *Proxy) Cut() { p.front.CloseClientConnections() }

// Stop closes every connection.
func (p *Proxy) Stop() {
	p.front.CloseClientConnections()
	p.front.Close()
	p.back.CloseIdleConnections()
}

func (r *Request) suffer(fault Fault, w http.ResponseWriter) {
	if fault == FailLate || fault == DropReply {
		r.land()
	}
	switch fault {
	case None:
		r.pass(w)
	case Throttle:
		w.Header().Set("Retry-After", "0")
		fallthrough
	case BareThrottle:
		refuse(w, http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests)
	case Fail, FailLate:
		refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
	case Expire:
		refuse(w, http.StatusGone, metav1.StatusReasonExpired)
	case TooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, metav1.StatusReasonRequestEntityTooLarge)
	case Forbid:
		refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden)
	case Unavailable:
		refuse(w, http.StatusServiceUnavailable, metav1.StatusReasonServiceUnavailable)
	case DropRequest, DropReply:
		panic(http.ErrAbortHandler)
	}
}

func (r *Request) pass(w http.ResponseWriter) {
	if r.reply == nil {
		r.server.ServeHTTP(w, r.Request)
		return
	}
	for name, values := range r.reply.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(r.reply.Code)
	_, _ = r.reply.Body.WriteTo(w) // the client may have gone
}

func refuse(w http.ResponseWriter, code int32, reason metav1.StatusReason) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(code))
	_ = json.NewEncoder(w).Encode(metav1.Status{ // the client may have gone
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"},
		Status:   metav1.StatusFailure, Code: code, Reason: reason, Message: "injected fault: " + string(reason),
	})
}
