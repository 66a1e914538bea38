package plan

import (
	"fmt"
	"testing"

	"github.com/helm-tidy/helm-tidy/internal/plan/rule"
)

// BenchmarkSweep plans a cluster in which a tenth of the pods dangle.
func BenchmarkSweep(b *testing.B) {
	for _, size := range []int{5000, 50000} {
		var c truth
		for family := range size / 10 {
			owner := fmt.Sprintf("ReplicaSet/web%d", family)
			if family%10 > 0 {
				c.objects = append(c.objects, object(owner))
			}
			for pod := range 9 {
				c.objects = append(c.objects, object(fmt.Sprintf("Pod/web%d-%d", family, pod), ownedBy(owner)))
			}
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				c.plan(Task{Mode: rule.SweepAll})
			}
		})
	}
}
