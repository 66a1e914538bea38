package verify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v3/pkg/release"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/reason"
)

// leftovers follows Helm through the install, the upgrade and the uninstall, and returns what is still there.
func (r *rendering) leftovers() leftovers {
	left := leftovers{}
	for _, o := range r.crdFolder {
		if left[o.Ref] = inCRDFolder; o.keep() {
			left[o.Ref] = finding{reason.KeepPolicy, inCRDFolder.cause, inCRDFolder.cure}
		}
	}
	left.runHooks(r.install, helmrelease.HookPreInstall, helmrelease.HookPostInstall)
	left.applyManifest(r.install)
	left.runHooks(r.upgrade, helmrelease.HookPreUpgrade, helmrelease.HookPostUpgrade, helmrelease.HookPreDelete)
	left.applyManifest(r.upgrade)
	left.runHooks(r.upgrade, helmrelease.HookPostDelete)
	for ref := range left {
		if r.goesAnyway(ref) {
			delete(left, ref)
		}
	}
	return left
}

// applyManifest notes what of a manifest the next upgrade or the uninstall does not delete.
func (left leftovers) applyManifest(objects []object) {
	for _, o := range objects {
		if o.isHook() {
			continue
		}
		if delete(left, o.Ref); o.keep() {
			left[o.Ref] = keptByPolicy
		}
		left.addClaims(o, o.keep())
	}
}

func (left leftovers) runHooks(objects []object, events ...helmrelease.HookEvent) {
	for _, o := range objects {
		if !o.runsOn(events...) {
			continue
		}
		deleted := o.has(helmrelease.HookDeleteAnnotation, helmrelease.HookSucceeded.String()) && o.Kind != kube.CRD
		left.addClaims(o, !deleted)
		switch {
		case deleted:
			delete(left, o.Ref)
		case o.keep():
			left[o.Ref] = finding{reason.KeepPolicy, "It is a hook, and has helm.sh/resource-policy.", undeletedHook.cure}
		case o.Kind == kube.CRD:
			left[o.Ref] = hookCRD
		case o.Kind == kube.Namespace:
			left[o.Ref] = finding{reason.Shared, undeletedHook.cause, moveToManifest}
		case slices.Contains([]kube.Kind{kube.Secret, kube.Claim, kube.Volume}, o.Kind):
			left[o.Ref] = finding{reason.Data, undeletedHook.cause, undeletedHook.cure}
		default:
			left[o.Ref] = undeletedHook
		}
	}
}

// statefulSet has only the fields that decide its claims, so that a value of the wrong type elsewhere does not hide them.
type statefulSet struct {
	Spec struct {
		Replicas  int32                                                  `json:"replicas"`
		Ordinals  appsv1.StatefulSetOrdinals                             `json:"ordinals"`
		Retention appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy `json:"persistentVolumeClaimRetentionPolicy"`
		Templates []struct {
			Metadata struct {
				Name string `json:"name"`
			} `json:"metadata"`
		} `json:"volumeClaimTemplates"`
	} `json:"spec"`
}

// addClaims notes the claims of a StatefulSet, unless they go with it.
func (left leftovers) addClaims(o object, setStays bool) {
	if o.Kind != kube.StatefulSet {
		return
	}
	var set statefulSet
	set.Spec.Replicas = 1
	raw, _ := o.body.MarshalJSON() // it came from JSON
	_ = json.Unmarshal(raw, &set)  // the default stands for a field that the server would refuse
	goWithSet := !setStays && set.Spec.Retention.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	for _, template := range set.Spec.Templates {
		for i := range set.Spec.Replicas {
			claim := kube.Ref{Kind: kube.Claim, Namespace: o.Namespace, Name: fmt.Sprintf("%s-%s-%d", template.Metadata.Name, o.Name, set.Spec.Ordinals.Start+i)}
			if delete(left, claim); !goWithSet {
				left[claim] = setsClaim
			}
		}
	}
}

// goesAnyway reports whether Kubernetes removes what Helm does not: a Job that has a TTL, or an
// object whose Namespace or CRD the uninstall deletes.
func (r *rendering) goesAnyway(ref kube.Ref) bool {
	return slices.ContainsFunc(slices.Concat(r.install, r.upgrade), func(o object) bool {
		_, expires, _ := unstructured.NestedInt64(o.body.Object, "spec", "ttlSecondsAfterFinished")
		return o.Kind == kube.Job && o.standsFor(ref) && expires
	}) || slices.ContainsFunc(r.upgrade, func(o object) bool {
		holds := (o.Kind == kube.Namespace && o.Name == ref.Namespace) || (o.Kind == kube.CRD && o.defines() == ref.Kind)
		return holds && !o.isHook() && !o.keep()
	})
}

// standsFor reports whether the rendered object stands for the live one, which may have a generated name.
func (o object) standsFor(live kube.Ref) bool {
	if o.body.GetName() == "" && strings.HasPrefix(live.Name, o.Name) {
		live.Name = o.Name
	}
	return live == o.Ref
}
