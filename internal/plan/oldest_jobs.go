package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/helm-tidy/helm-tidy/internal/kube"
	"github.com/helm-tidy/helm-tidy/internal/plan/facts"
)

// OldestJobs returns as many of the plan's finished Jobs, oldest first, as leave it with no more than limit objects to delete.
// It passes over a Job that has too many pods to fit, which would otherwise block every later sweep.
func (p *Plan) OldestJobs(limit int) sets.Set[types.UID] {
	pending := p.Pending(Containers)
	jobs := slices.DeleteFunc(slices.Clone(pending), func(v *Verdict) bool { return !v.Proof.Is(facts.HasRun) })
	slices.SortStableFunc(jobs, func(a, b *Verdict) int { return cmp.Compare(a.Succeeded.Unix(), b.Succeeded.Unix()) })
	room, sizes := limit-len(pending), map[types.UID]int{}
	for _, job := range jobs {
		sizes[job.UID] = 1
		p.planner.Cluster.Walk([]*kube.Object{job.Object}, func(dependent *kube.Object) bool {
			follows := p.planner.Run.Goes(dependent.UID) && p.planner.Run.ProofOf(dependent.UID).Is(facts.OwnerGoes)
			if follows {
				sizes[job.UID]++
			}
			return follows
		})
		room += sizes[job.UID]
	}
	chosen := sets.New[types.UID]()
	for _, job := range jobs {
		if sizes[job.UID] <= room {
			chosen.Insert(job.UID)
			room -= sizes[job.UID]
		}
	}
	return chosen
}
