// Package event records Events. It can write nothing else.
package event

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/kube"
)

// Event is something to tell the owners of a namespace.
type Event struct {
	Namespace string
	Warning   bool
	Reason    string
	Message   string
}

// longest is the number of bytes of a message that the events API takes.
const longest = 1024

// Record records the Event about its namespace, in it. command is the one of tidy's that reports.
func (e Event) Record(ctx context.Context, client *cluster.Client, command string) error {
	core, err := typedcorev1.NewForConfig(client.Config())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	now, sort := metav1.NewTime(client.Now()), corev1.EventTypeNormal
	if e.Warning {
		sort = corev1.EventTypeWarning
	}
	_, err = core.Events(e.Namespace).Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{GenerateName: "helm-tidy-" + command + "."},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: kube.Namespace.Kind, Name: e.Namespace, Namespace: e.Namespace},
		Type:           sort, Reason: e.Reason, Message: strings.ToValidUTF8(e.Message[:min(len(e.Message), longest)], ""),
		Source: corev1.EventSource{Component: "helm-tidy"}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}, metav1.CreateOptions{})
	return err
}
