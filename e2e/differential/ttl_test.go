package differential

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file is about the post-renderer's default TTL. The next upgrade creates a manifest's Job again if a TTL has removed it.

func (e *evidence) findPlainJobsWithTTL(ctx context.Context) error {
	for _, live := range e.before.sorted() {
		if from := e.origin(live); !e.postRendered || live.kind != job || from.maker != theChart || from.source.role != inManifest {
			continue
		}
		found, err := e.site.cluster.Client.BatchV1().Jobs(live.namespace).Get(ctx, live.name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		e.renderedJobs++
		if found.Spec.TTLSecondsAfterFinished != nil {
			e.plainJobsWithTTL = append(e.plainJobsWithTTL, live)
		}
	}
	return nil
}

func (o *oracle) checkNoPlainJobHasTTL() {
	for _, live := range o.plainJobsWithTTL {
		o.brokeOn(ttlOnPlainJob, live, "")
	}
}
