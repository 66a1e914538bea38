package cluster

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// May reports whether the user is authorised to use the verb on any object in the scope.
func (c *Client) May(ctx context.Context, verb string, scope kube.Scope) (bool, error) {
	r, err := c.resource(scope.Kind)
	if err != nil {
		return false, err
	}
	client, err := authorization.NewForConfig(c.Config())
	if err != nil {
		return false, err
	}
	review, err := client.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: verb, Namespace: scope.Namespace, Group: r.version().Group, Resource: r.version().Resource,
		}},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}
