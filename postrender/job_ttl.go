package postrender

import (
	"errors"
	"slices"

	"github.com/helm-tidy/helm-tidy/internal/manifest"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

const ttlField = "ttlSecondsAfterFinished"

// errBadTTLAnnotation stands in for the parser's error, which quotes the manifest.
var errBadTTLAnnotation = errors.New("the value is not a TTL: give whole seconds as a duration in s, m, h or d, such as 600s or 7d, or off")

// ttl returns the field to add to the object's JobSpec, if there is one to add.
func (r Renderer) ttl(o manifest.Object, w workload, awaited jobNames) ([]manifest.Field, error) {
	if !w.runsJobs || !o.HasMapping(w.podOwnerSpec...) {
		return nil, nil
	}
	ttl := r.JobTTL
	if text := o.Annotation(track.TTL); text != "" {
		if ttl.UnmarshalText([]byte(text)) != nil {
			return nil, o.Fault(manifest.Path{"metadata", "annotations", track.TTL}, errBadTTLAnnotation)
		}
	} else if !r.takesDefaultTTL(o, w, awaited) {
		return nil, nil
	}
	if ttl.off || o.Has(below(w.podOwnerSpec, ttlField)...) {
		return nil, nil
	}
	return []manifest.Field{manifest.Int(ttlField, ttl.seconds())}, nil
}

// takesDefaultTTL says whether a Job or CronJob that has not asked for a TTL gets one.
func (r Renderer) takesDefaultTTL(o manifest.Object, w workload, awaited jobNames) bool {
	switch {
	case !w.isJob():
		// A TTL would remove the Jobs that the CronJob's author has asked to keep.
		return !o.Has("spec", "successfulJobsHistoryLimit") && !o.Has("spec", "failedJobsHistoryLimit")
	case awaited[o.Name], o.Annotation(track.HelmResourcePolicy) != "":
		return false
	}
	return isHook(o) || r.JobTTLScope == AllJobs
}

// getsDefaultTTL says whether the edits give a Job a TTL that it did not ask for.
func getsDefaultTTL(o editedObject) bool {
	return workloads[o.GroupKind()].isJob() && o.Annotation(track.TTL) == "" &&
		slices.ContainsFunc(o.edits, func(edit manifest.Edit) bool { return edit.Field.Key == ttlField })
}
