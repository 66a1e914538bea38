package lab

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

const (
	loopback              = "127.0.0.1"
	controllersKubeconfig = "controllers.kubeconfig"
)

// ClusterOptions describes a control plane.
type ClusterOptions struct {
	Kubernetes KubernetesVersion
	// CollectorOff leaves the garbage collector out of the controller manager.
	CollectorOff bool
	// Unthrottled lifts the controllers' limit of 20 requests a second. Leave it off to measure anything.
	Unthrottled bool
	// RealNode prepares the control plane for package node's guest, in place of StartKubelet's stand-in.
	RealNode bool
}

// Cluster is etcd, kube-apiserver and kube-controller-manager. It has no kubelet, and a scheduler only for a RealNode.
type Cluster struct {
	// Client talks to the cluster as Config does.
	Client kubernetes.Interface

	options ClusterOptions
	dir     string
	server  string
	keys    *credentials
	// servesPlainHTTP is true of versions that open a port without authentication unless told not to.
	servesPlainHTTP bool

	etcd, apiServer, controllers, scheduler *daemon
}

// StartCluster returns once the controllers are at work. The caller must Stop the cluster.
func StartCluster(ctx context.Context, options ClusterOptions) (*Cluster, error) {
	parsed, err := version.ParseSemantic(string(options.Kubernetes))
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes version must look like %s: %w", Kubernetes134, err)
	}
	for attempt := 1; ; attempt++ {
		c := &Cluster{options: options, servesPlainHTTP: parsed.LessThan(version.MajorMinor(1, 20))}
		err := c.start(ctx)
		if err == nil {
			return c, nil
		}
		err = errors.Join(err, c.Stop())
		if !errors.Is(err, errPortTaken) || attempt == 3 {
			return nil, fmt.Errorf("starting Kubernetes %s: %w", options.Kubernetes, err)
		}
	}
}

// Stop kills the control plane and removes its files.
func (c *Cluster) Stop() error {
	c.scheduler.stop()
	c.controllers.stop()
	c.apiServer.stop()
	c.etcd.stop()
	return os.RemoveAll(c.dir)
}

// Config returns an administrator's configuration, without a rate limit. Its requests stay out of the audit log.
func (c *Cluster) Config() *rest.Config {
	return &rest.Config{
		Host:            c.server,
		BearerToken:     c.keys.token(labUser),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.keys.certificate},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
}

// Kubernetes returns the cluster's version.
func (c *Cluster) Kubernetes() KubernetesVersion { return c.options.Kubernetes }

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.dir, err = os.MkdirTemp("", "tidy-cluster-"); err != nil {
		return err
	}
	if c.keys, err = newCredentials(c.dir); err != nil {
		return err
	}
	etcdURL, err := c.startEtcd(ctx)
	if err != nil {
		return err
	}
	if err := c.startAPIServer(ctx, etcdURL); err != nil {
		return err
	}
	if err := c.RestartControllers(ctx); err != nil || !c.options.RealNode {
		return err
	}
	return c.startScheduler(ctx)
}

func (c *Cluster) startEtcd(ctx context.Context) (url string, err error) {
	program, err := Etcd.Path(ctx)
	if err != nil {
		return "", err
	}
	ports, err := FreePorts(2)
	if err != nil {
		return "", err
	}
	client, peer := net.JoinHostPort(loopback, ports[0]), net.JoinHostPort(loopback, ports[1])
	url = "http://" + client
	c.etcd, err = startDaemon(c.dir, program, "--data-dir=etcd", "--unsafe-no-fsync",
		"--listen-client-urls="+url, "--advertise-client-urls="+url, "--listen-peer-urls=http://"+peer,
		// A lone member still waits for an election before it serves.
		"--heartbeat-interval=20", "--election-timeout=200")
	if err != nil {
		return "", err
	}
	return url, c.etcd.await(ctx, func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", client)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

func (c *Cluster) startAPIServer(ctx context.Context, etcdURL string) error {
	program, err := c.options.Kubernetes.Tool().Program(ctx, "kube-apiserver")
	if err != nil {
		return err
	}
	ports, err := FreePorts(1)
	if err != nil {
		return err
	}
	c.server = "https://" + net.JoinHostPort(loopback, ports[0])
	if c.Client, err = kubernetes.NewForConfig(c.Config()); err != nil {
		return err
	}
	if err := os.WriteFile(c.path(auditPolicyFile), []byte(auditPolicy), 0o600); err != nil {
		return err
	}
	args := []string{
		"--etcd-servers=" + etcdURL,
		"--bind-address=" + loopback, "--advertise-address=" + loopback, "--secure-port=" + ports[0],
		"--endpoint-reconciler-type=none", // it would reject a loopback address
		"--tls-cert-file=" + certificateFile, "--tls-private-key-file=" + serverKeyFile,
		"--token-auth-file=" + tokensFile, "--authorization-mode=RBAC", "--allow-privileged",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + signingKeyFile, "--service-account-signing-key-file=" + signingKeyFile,
		"--audit-policy-file=" + auditPolicyFile, "--audit-log-path=" + c.path(auditLogFile),
		"--audit-log-maxsize=100000", // megabytes: a rotation would void every AuditMark
	}
	if c.options.RealNode {
		// A pod cannot reach a Service that has a loopback address. The node's name resolves to its forwarded port.
		args = append(args, "--service-cluster-ip-range="+guestServices, "--kubelet-preferred-address-types=Hostname")
	} else {
		// Webhooks and aggregated APIs are dialled by endpoint, of which there are none, and failing that on loopback.
		args = append(args, "--enable-aggregator-routing", "--service-cluster-ip-range=127.96.0.0/16")
	}
	if c.servesPlainHTTP {
		args = append(args, "--insecure-port=0")
	}
	if c.apiServer, err = startDaemon(c.dir, program, args...); err != nil {
		return err
	}
	return c.awaitAPIServer(ctx)
}

// RestartAPIServer kills the API server, calls whileDown, and returns when a new one is ready at the same address.
func (c *Cluster) RestartAPIServer(ctx context.Context, whileDown func()) (err error) {
	c.apiServer.stop()
	whileDown()
	if c.apiServer, err = c.apiServer.startAgain(); err != nil {
		return err
	}
	return c.awaitAPIServer(ctx)
}

func (c *Cluster) awaitAPIServer(ctx context.Context) error {
	return c.apiServer.await(ctx, func(ctx context.Context) error {
		return c.Client.Discovery().RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error()
	})
}

// SetCollector restarts the controllers with or without the garbage collector.
func (c *Cluster) SetCollector(ctx context.Context, on bool) error {
	c.options.CollectorOff = !on
	return c.RestartControllers(ctx)
}

// RestartControllers makes the garbage collector see new custom resource types now, instead of within 30 seconds.
func (c *Cluster) RestartControllers(ctx context.Context) error {
	program, err := c.options.Kubernetes.Tool().Program(ctx, "kube-controller-manager")
	if err != nil {
		return err
	}
	kubeconfig := c.path(controllersKubeconfig)
	if err := c.account(controllersUser).WriteKubeconfig(kubeconfig); err != nil {
		return err
	}
	controllers := "*"
	if !c.options.RealNode {
		// The stand-in's nodes send no heartbeats, for which these two would evict and delete their pods.
		controllers += ",-podgc,-nodelifecycle"
	}
	if c.options.CollectorOff {
		controllers += ",-garbagecollector"
	}
	args := []string{
		"--kubeconfig=" + kubeconfig, "--controllers=" + controllers, "--leader-elect=false", "--secure-port=0",
		"--service-account-private-key-file=" + signingKeyFile, "--root-ca-file=" + certificateFile,
		"--flex-volume-plugin-dir=" + c.path("volume-plugins"), // or it creates a folder under /usr
	}
	if c.servesPlainHTTP {
		args = append(args, "--port=0")
	}
	if c.options.Unthrottled {
		args = append(args, "--kube-api-qps=500", "--kube-api-burst=1000")
	}
	c.controllers.stop()
	if c.controllers, err = startDaemon(c.dir, program, args...); err != nil {
		return err
	}
	return c.awaitControllers(ctx)
}

// awaitControllers gives the controllers a little work, because they have no readiness check that covers it.
func (c *Cluster) awaitControllers(ctx context.Context) error {
	core := c.Client.CoreV1()
	probe, err := core.Namespaces().Create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "lab-probe-"}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = c.controllers.await(ctx, func(ctx context.Context) error {
		_, err := core.ServiceAccounts(probe.Name).Get(ctx, "default", metav1.GetOptions{})
		return err
	})
	if err != nil || c.options.CollectorOff {
		return err
	}

	configMaps := core.ConfigMaps(probe.Name)
	dangling, err := configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
		Name:            "dangling",
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: "absent", UID: "absent"}},
	}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	return c.controllers.await(ctx, func(ctx context.Context) error {
		left, err := configMaps.List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + dangling.Name})
		if err == nil && len(left.Items) > 0 {
			return errors.New("the garbage collector is not collecting")
		}
		return err
	})
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// FreePorts returns different ports that were free a moment ago.
func FreePorts(count int) ([]string, error) {
	var ports []string
	for range count {
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(loopback)})
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
