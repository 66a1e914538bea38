package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/helmpath"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/uninstall"
)

// target finds the cluster as Helm does. With --debug, it logs each request.
func (g *globals) target(log io.Writer) (uninstall.Target, error) {
	getter := g.RESTClientGetter()
	kubeconfig, err := getter.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return uninstall.Target{}, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	name := cmp.Or(g.KubeContext, kubeconfig.CurrentContext)
	contexts := cmp.Or(hint.Enumerate(slices.Sorted(maps.Keys(kubeconfig.Contexts)), 8), "none")
	if name != "" && kubeconfig.Contexts[name] == nil {
		return uninstall.Target{}, fmt.Errorf("context %q does not exist in the kubeconfig, which has: %s", name, contexts)
	}
	config, err := getter.ToRESTConfig()
	// With nothing configured, client-go would try whatever listens on localhost:8080.
	if name == "" && g.KubeAPIServer == "" && (clientcmd.IsEmptyConfig(err) || (err == nil && config.Host == clientcmd.ClusterDefaults.Server)) {
		return uninstall.Target{}, errors.New("no cluster is chosen: set KUBECONFIG or --kube-context. The kubeconfig's contexts: " + contexts)
	}
	if err != nil {
		return uninstall.Target{}, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent = "helm-tidy"
	if g.Debug {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return requestLog{next, log} })
	}
	// Helm turns --kubeconfig into the variable, so a hint that left it out could be pasted at another cluster.
	file := cmp.Or(g.KubeConfig, os.Getenv(clientcmd.RecommendedConfigPathEnvVar))
	if file == clientcmd.RecommendedHomeFile || len(filepath.SplitList(file)) > 1 {
		file = ""
	}
	return uninstall.Target{
		Config: config, Namespace: g.Namespace(), Driver: os.Getenv("HELM_DRIVER"), CacheDir: helmpath.CachePath("tidy"),
		RepositoryConfig: g.RepositoryConfig, RepositoryCache: g.RepositoryCache, RegistryConfig: g.RegistryConfig,
		Context: name, PinContext: g.KubeContext != "", Server: g.KubeAPIServer, Kubeconfig: file,
	}, nil
}

// requestLog shows no header and no body, as they hold tokens and Secrets.
type requestLog struct {
	next http.RoundTripper
	out  io.Writer
}

func (l requestLog) RoundTrip(request *http.Request) (*http.Response, error) {
	started := time.Now()
	response, err := l.next.RoundTrip(request)
	result := fmt.Sprint(err)
	if err == nil {
		result = response.Status
	}
	_, _ = fmt.Fprintf(l.out, "debug: %s %s %s: %s in %s\n", started.Format("15:04:05.000"), request.Method, request.URL.RequestURI(),
		result, time.Since(started).Round(time.Millisecond))
	return response, err
}
