package cluster

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-tidy/helm-tidy/internal/plan"
)

// Event is something to tell the owners of a namespace.
type Event struct {
	Namespace string
	Warning   bool
	Reason    string
	Message   string
}

// longestEvent is the number of bytes of a message that the events API takes.
const longestEvent = 1024

// RecordEvent records an Event about the namespace, in it. command is the one of tidy's that reports.
func (c *Client) RecordEvent(ctx context.Context, command string, event Event) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	now, sort := metav1.NewTime(c.Now()), corev1.EventTypeNormal
	if event.Warning {
		sort = corev1.EventTypeWarning
	}
	_, err := c.Core.Events(event.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "helm-tidy-" + command + "."},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: plan.Namespace.Kind, Name: event.Namespace, Namespace: event.Namespace},
		Type:           sort, Reason: event.Reason, Message: strings.ToValidUTF8(event.Message[:min(len(event.Message), longestEvent)], ""),
		Source: corev1.EventSource{Component: "helm-tidy"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err
}
