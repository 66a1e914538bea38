// Package cluster reads from the API server: discovery, paged lists and watches. It cannot write.
package cluster

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

const (
	maxInFlight    = 32
	dialTimeout    = 5 * time.Second
	contactTimeout = 15 * time.Second
	// RequestTimeout bounds each request but a watch.
	RequestTimeout = 30 * time.Second
)

// Client is a connection to one cluster.
type Client struct {
	host   string
	config *rest.Config // see Config

	core      corev1.CoreV1Interface
	discovery *discovery.DiscoveryClient
	metadata  metadata.Interface
	dynamic   dynamic.Interface
	clock     *clock
	inFlight  int

	mu                sync.RWMutex
	served            map[kube.Kind]*resource
	known             map[kube.Kind]*resource // all that have been served, or whose CRD has been read
	types, knownTypes map[kube.Kind]kube.Type // of those two, replaced and never changed
	undiscovered      map[string]error        // by group/version
}

// Connect discovers what the cluster serves. With no QPS in the config, only the number of requests
// in flight is bounded, and the server's 429s set the pace.
func Connect(ctx context.Context, config *rest.Config) (*Client, error) {
	c := &Client{clock: &clock{}, inFlight: maxInFlight, known: map[kube.Kind]*resource{}}
	config = rest.CopyConfig(config)
	if config.Burst > 0 {
		c.inFlight = min(c.inFlight, config.Burst)
	}
	if config.RateLimiter == nil && config.QPS > 0 {
		config.RateLimiter = flowcontrol.NewTokenBucketRateLimiter(config.QPS, max(config.Burst, 1))
	}
	if config.RateLimiter == nil {
		config.QPS = -1
	} else {
		config.RateLimiter = patientLimiter{config.RateLimiter}
		// A request's wait for its turn counts against RequestTimeout.
		c.inFlight = min(c.inFlight, 1+int(config.RateLimiter.QPS()))
	}
	if config.Dial == nil && config.Transport == nil {
		config.Dial = (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext
	}
	slots := make(chan struct{}, c.inFlight)
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return &patientTransport{next: boundedTransport{next, slots}, clock: c.clock}
	})

	if err := c.dial(config); err != nil {
		return nil, explain(err, config)
	}
	if err := c.contact(ctx); err != nil && !Forbidden(err) {
		return nil, explain(err, config)
	}
	if err := c.Discover(ctx); err != nil {
		return nil, explain(err, config)
	}
	return c, nil
}

// contact sends one small request: it fails fast, and opens the connection that all the others share.
// Its time limit starts with the connection, because a login may wait for the user's browser before that.
func (c *Client) contact(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
		time.AfterFunc(contactTimeout, func() { cancel(os.ErrDeadlineExceeded) })
	}})
	return c.discovery.RESTClient().Get().AbsPath("/version").Do(ctx).Error()
}

// Ready reports whether the API server has finished starting. Until then it may deny requests that it will allow.
func (c *Client) Ready(ctx context.Context) bool {
	return c.discovery.RESTClient().Get().AbsPath("/readyz").Timeout(RequestTimeout).MaxRetries(0).Do(ctx).Error() == nil
}

func (c *Client) dial(config *rest.Config) error {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	c.host = config.Host
	c.config = &rest.Config{
		Host: server.String(), Transport: transport, ContentConfig: config.ContentConfig, Timeout: config.Timeout,
		QPS: config.QPS, Burst: config.Burst, RateLimiter: config.RateLimiter, WarningHandler: config.WarningHandler,
	}
	reading := c.Config()
	reading.Transport = readOnlyTransport{transport}
	client, err := rest.HTTPClientFor(reading)
	if err != nil {
		return err
	}
	if c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(reading, client); err != nil {
		return err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(reading, client); err != nil {
		return err
	}
	if c.dynamic, err = dynamic.NewForConfigAndClient(reading, client); err != nil {
		return err
	}
	c.core, err = corev1.NewForConfigAndClient(reading, client)
	return err
}

// Config returns the settings with which another client shares this one's connection and limits. Making such a client
// takes an import that the linter allows only to the writers in ARCHITECTURE.md.
func (c *Client) Config() *rest.Config { return rest.CopyConfig(c.config) }

// Host returns the API server's address, as the user gave it.
func (c *Client) Host() string { return c.host }

// Now returns the time by the API server's clock, which is the one that stamps objects.
func (c *Client) Now() time.Time { return c.clock.now() }

// Each calls do for every item, as concurrently as the client allows, and returns the results in order.
func Each[T, R any](c *Client, items []T, do func(T) R) []R {
	results := make([]R, len(items))
	var group errgroup.Group
	group.SetLimit(c.inFlight)
	for i, item := range items {
		group.Go(func() error {
			results[i] = do(item)
			return nil
		})
	}
	_ = group.Wait() // the results carry the errors
	return results
}
