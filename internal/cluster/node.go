package cluster

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// NodeFault describes a node that cannot confirm the end of its pods. It is empty for one that is Ready or cannot be read.
func (c *Client) NodeFault(ctx context.Context, name string) string {
	node, err := c.core.Nodes().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return "node " + name + ", which does not exist"
	case err != nil, slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}):
		return ""
	}
	return "node " + name + ", which is NotReady"
}
