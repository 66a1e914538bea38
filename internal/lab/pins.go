package lab

// Tool is one version of a conda-forge package.
type Tool struct {
	Package string
	Version string
}

func (t Tool) String() string { return t.Package + " " + t.Version }

// KubernetesVersion is a version of conda-forge's kubernetes-server package.
type KubernetesVersion string

// The control planes that the lab is known to start.
const (
	// Kubernetes118 is the one on which foreground deletion of a Service never ends.
	Kubernetes118 KubernetesVersion = "1.18.2"
	Kubernetes125 KubernetesVersion = "1.25.3"
	Kubernetes130 KubernetesVersion = "1.30.3"
	Kubernetes134 KubernetesVersion = "1.34.3"
)

// HelmVersion is a version of conda-forge's kubernetes-helm package.
type HelmVersion string

// The oldest and the newest Helm of each major version that the plugin is tested with.
const (
	OldestHelm3 HelmVersion = "3.9.0"
	Helm3       HelmVersion = "3.19.0"
	OldestHelm4 HelmVersion = "4.0.0"
	Helm4       HelmVersion = "4.2.0"
)

// Tools whose program has the name of its package.
var (
	Etcd         = Tool{"etcd", "3.4.16"}
	Kustomize    = Tool{"kustomize", "5.8.1"}
	Helmfile     = Tool{"helmfile", "1.5.2"}
	GolangciLint = Tool{"golangci-lint", "2.12.2"}
	Shellcheck   = Tool{"shellcheck", "0.11.0"}
	Actionlint   = Tool{"actionlint", "1.7.12"}
)

// KubernetesClient holds kubectl.
var KubernetesClient = Tool{"kubernetes-client", string(Kubernetes134)}

// Tool returns the package that holds the control plane and the kubelet.
func (v KubernetesVersion) Tool() Tool { return Tool{"kubernetes-server", string(v)} }

// Tool returns the package that holds helm.
func (v HelmVersion) Tool() Tool { return Tool{"kubernetes-helm", string(v)} }
