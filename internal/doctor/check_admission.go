package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/hint"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// checkAdmission finds admission webhooks with no backend. The two kinds agree on every field that it reads.
func (e *examination) checkAdmission(ctx context.Context) {
	e.waiting("checking admission webhooks")
	for _, kind := range []kube.Kind{kube.MutatingWebhook, kube.ValidatingWebhook} {
		for _, configuration := range listAll[admissionv1.ValidatingWebhookConfiguration](ctx, e, kind) {
			e.checkConfiguration(ctx, kube.Ref{Kind: kind, Name: configuration.Name}, configuration)
		}
	}
}

func (e *examination) checkConfiguration(ctx context.Context, ref kube.Ref, configuration *admissionv1.ValidatingWebhookConfiguration) {
	var names, dead []string
	causes, operations := sets.New[string](), sets.New[string]()
	for _, webhook := range configuration.Webhooks {
		names = append(names, webhook.Name)
		if len(webhook.Rules) == 0 || (!e.AllNamespaces && !e.coversHome(webhook)) {
			continue
		}
		fault := e.backendFault(ctx, cluster.Backend(webhook.ClientConfig.Service))
		if fault == "" {
			continue
		}
		if webhook.FailurePolicy != nil && *webhook.FailurePolicy == admissionv1.Ignore {
			e.warn("Webhook %s of %s has no backend (%s). It blocks nothing, as its failurePolicy is Ignore.", webhook.Name, ref, fault)
			continue
		}
		dead = append(dead, webhook.Name)
		causes.Insert(fault)
		for _, rule := range webhook.Rules {
			for _, operation := range rule.Operations {
				operations.Insert(string(operation))
			}
		}
		if e.coversHome(webhook) && slices.ContainsFunc(webhook.Rules, guardsConfigMapDeletes) {
			e.probeBlocker = ref.String()
		}
	}
	if len(dead) == 0 {
		return
	}
	cure := action{verb: "delete", ref: ref}
	if len(dead) < len(names) {
		cure = action{verb: "patch", ref: ref, flags: removal("/webhooks", "/name", names, dead)}
	}
	refused := strings.Join(sets.List(operations), " or ")
	if operations.Has(string(admissionv1.OperationAll)) {
		refused = "write"
	}
	e.find(Finding{
		Problem: AdmissionWebhook, Objects: []Object{identify(ref, configuration.UID)},
		Summary: fmt.Sprintf("%s has no backend, so it refuses every %s that it matches", ref, refused),
		Cause:   strings.Join(sets.List(causes), "; ") + " (webhook " + hint.Enumerate(dead, 3) + ")",
		Cure:    "Bring the webhook back or, if it is gone for good, run:", Commands: e.kubectl(cure),
	})
}

// coversHome reports whether the webhook may apply in the target's namespace.
func (e *examination) coversHome(webhook admissionv1.ValidatingWebhook) bool {
	if e.home == nil || webhook.NamespaceSelector == nil {
		return true
	}
	selector, err := metav1.LabelSelectorAsSelector(webhook.NamespaceSelector)
	return err != nil || selector.Matches(e.home.Labels)
}

func guardsConfigMapDeletes(rule admissionv1.RuleWithOperations) bool {
	return sets.New(rule.Operations...).HasAny(admissionv1.Delete, admissionv1.OperationAll) &&
		sets.New(rule.APIGroups...).HasAny("", "*") && sets.New(rule.Resources...).HasAny("configmaps", "*", "*/*")
}
