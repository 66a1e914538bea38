package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/release"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// rendering is what the install and the upgrade would apply.
type rendering struct {
	crdFolder        []object
	install, upgrade []object
}

// object is a rendered object. If it has no name, the Ref has its generateName.
type object struct {
	kube.Ref
	body *unstructured.Unstructured
	// template is the file that it came from, if Helm says.
	template string
	// annotations are those that Helm acts on: for an item of a List, the List's.
	annotations map[string]string
}

func (o object) isHook() bool { _, is := o.annotations[track.HelmHook]; return is }

func (o object) keep() bool { _, has := o.annotations[track.HelmResourcePolicy]; return has }

// has reports whether an annotation's comma-separated list has the value.
func (o object) has(annotation, value string) bool {
	return slices.ContainsFunc(strings.Split(o.annotations[annotation], ","), func(item string) bool {
		return strings.EqualFold(strings.TrimSpace(item), value)
	})
}

func (o object) runsOn(events ...helmrelease.HookEvent) bool {
	return slices.ContainsFunc(events, func(event helmrelease.HookEvent) bool { return o.has(track.HelmHook, event.String()) })
}

func (r *rendering) all() []object { return slices.Concat(r.crdFolder, r.install, r.upgrade) }

// render runs `helm template`. served are the cluster's types, if there is a cluster.
func (h *helm) render(ctx context.Context, served map[kube.Kind]kube.Type, capabilities []string) (*rendering, error) {
	template := func(chart Chart, flags ...string) ([]object, error) {
		return h.template(ctx, chart, slices.Concat(flags, capabilities)...)
	}
	var r rendering
	withCRDs, err := template(h.first(), "--include-crds")
	if err == nil {
		r.install, err = template(h.first())
	}
	if err != nil {
		return nil, err
	}
	// Many charts refuse an upgrade unless `lookup` finds the password of the install, and `helm template` looks nothing up.
	if r.upgrade, err = template(h.Chart, "--is-upgrade"); err != nil {
		if r.upgrade, err = template(h.Chart); err != nil {
			return nil, err
		}
	}
	r.crdFolder = withCRDs[:max(len(withCRDs)-len(r.install), 0)] // Helm prints them first
	r.place(h.name, served)
	return &r, nil
}

func (h *helm) template(ctx context.Context, chart Chart, flags ...string) ([]object, error) {
	text, err := h.run(ctx, "template", chart, flags...)
	if err != nil {
		return nil, err
	}
	objects, err := parse(text)
	for _, o := range objects {
		h.secrets = append(h.secrets, o.secretValues()...)
	}
	return objects, err
}

func parse(text string) (objects []object, err error) {
	documents := releaseutil.SplitManifests(text)
	keys := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(keys))
	for _, key := range keys {
		var head releaseutil.SimpleHead
		if yaml.Unmarshal([]byte(documents[key]), &head) != nil || head.Kind == "" {
			continue // a comment, or a line that Helm prints when it pulls a chart
		}
		items, err := release.Objects(documents[key])
		if err != nil { // which quotes the whole document
			return nil, undecodable(documents[key], head)
		}
		for _, body := range items {
			o := object{body: body, Ref: kube.Ref{
				Kind: kube.KindOf(body.GetAPIVersion(), body.GetKind()), Namespace: body.GetNamespace(), Name: cmp.Or(body.GetName(), body.GetGenerateName()),
			}}
			if source := sourceComment.FindStringSubmatch(documents[key]); source != nil {
				o.template = strings.TrimSpace(source[1])
			}
			if head.Metadata != nil {
				o.annotations = head.Metadata.Annotations
			}
			objects = append(objects, o)
		}
	}
	return objects, nil
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: (.+)$`)

func undecodable(document string, head releaseutil.SimpleHead) error {
	what := "a " + head.Kind
	if head.Metadata != nil && head.Metadata.Name != "" {
		what = head.Kind + "/" + head.Metadata.Name
	}
	if source := sourceComment.FindStringSubmatch(document); source != nil {
		what += " (" + source[1] + ")"
	}
	return fmt.Errorf("the chart renders %s, which cannot be decoded: check its apiVersion and kind, and those of its items if it is a List", what)
}

// place gives each object the namespace that Helm would. A kind that neither the cluster, the chart's own CRDs
// nor the table below know is taken to be namespaced.
func (r *rendering) place(namespace string, served map[kube.Kind]kube.Type) {
	clusterScoped := map[kube.Kind]bool{}
	for _, o := range r.all() {
		clusterScoped[o.Kind] = clusterScoped[o.Kind] || (!kube.Custom(o.Kind) && slices.Contains(builtInClusterKinds, o.Kind.Kind))
		if o.Kind == kube.CRD {
			scope, _, _ := unstructured.NestedString(o.body.Object, "spec", "scope")
			clusterScoped[o.defines()] = scope == "Cluster"
		}
	}
	for kind, t := range served {
		clusterScoped[kind] = !t.Namespaced
	}
	for _, objects := range [][]object{r.crdFolder, r.install, r.upgrade} {
		for i, o := range objects {
			if objects[i].Namespace = cmp.Or(o.Namespace, namespace); clusterScoped[o.Kind] {
				objects[i].Namespace = metav1.NamespaceNone
			}
		}
	}
}

// defines returns the kind of a CRD's objects.
func (o object) defines() kube.Kind {
	group, _, _ := unstructured.NestedString(o.body.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(o.body.Object, "spec", "names", "kind")
	return kube.Kind{Group: group, Kind: kind}
}

var builtInClusterKinds = []string{
	"APIService", "CSIDriver", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "DeviceClass", "FlowSchema", "IngressClass",
	"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration", "Namespace", "PersistentVolume",
	"PodSecurityPolicy", "PriorityClass", "PriorityLevelConfiguration", "RuntimeClass", "StorageClass", "ValidatingAdmissionPolicy",
	"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration", "VolumeAttributesClass",
}
