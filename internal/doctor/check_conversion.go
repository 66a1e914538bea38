package doctor

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// definition is the part of a CRD that says how it converts. The whole type would hold every schema.
type definition struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Group string `json:"group"`
		Names struct {
			Kind string `json:"kind"`
		} `json:"names"`
		Conversion struct {
			Webhook *struct {
				ClientConfig admissionv1.WebhookClientConfig `json:"clientConfig"`
			} `json:"webhook"`
		} `json:"conversion"`
	} `json:"spec"`
}

// checkConversions finds CRDs whose conversion webhook is dead. Until about 1.32, one of them stalls the whole collector.
func (e *examination) checkConversions(ctx context.Context) {
	e.waiting("checking conversion webhooks")
	for _, crd := range listAll[definition](ctx, e, kube.CRD) {
		if crd.Spec.Conversion.Webhook == nil {
			continue
		}
		cause := e.backendFault(ctx, cluster.Backend(crd.Spec.Conversion.Webhook.ClientConfig.Service))
		if cause == "" {
			switch err := e.client.ReadEachVersion(ctx, kube.Kind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}); {
			case err == nil:
				continue
			case !cluster.ConversionFailed(err):
				e.notChecked(crd.Name, "", err)
				continue
			default:
				cause = err.Error()
			}
		}
		ref := kube.Ref{Kind: kube.CRD, Name: crd.Name}
		e.find(Finding{
			Problem: ConversionWebhook, Objects: []Object{identify(ref, crd.UID)},
			Summary: "The conversion webhook of " + crd.Name + " does not answer, which can stall the garbage collector and namespace deletion",
			Cause:   cause,
			Cure:    "Bring the webhook back or, if it is gone for good, have the objects served unconverted:",
			Commands: e.kubectl(action{
				verb: "patch", ref: ref, flags: `--type merge -p '{"spec":{"conversion":{"strategy":"None","webhook":null}}}'`,
			}),
		})
	}
}
