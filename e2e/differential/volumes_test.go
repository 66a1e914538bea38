package differential

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// provisionVolumes stands in for a provisioner. It leaves some claims unbound, which so hold nothing.
func (w *twin) provisionVolumes(ctx context.Context) error {
	now, err := w.snapshotOf(ctx, claim)
	if err != nil {
		return err
	}
	claims := now.filter(func(o *object) bool { return o.kind == claim && !o.terminating })
	for _, c := range claims {
		r, percent := w.diceFor(c, now), 75
		if len(c.owners) > 0 {
			percent = 60 // such a claim often makes tidy refuse, which shows nothing of how it deletes
		}
		if r.chance(percent) {
			if err := w.createVolume(ctx, c, pick(r, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)); err != nil {
				return err
			}
		}
	}
	return until(ctx, func() (string, error) {
		for _, c := range claims {
			if !w.bound[c.uid] {
				continue
			}
			live, err := w.site.cluster.Client.CoreV1().PersistentVolumeClaims(c.namespace).Get(ctx, c.name, metav1.GetOptions{})
			if err != nil || live.Status.Phase != corev1.ClaimBound {
				return c.String() + " to bind", err
			}
		}
		return "", nil
	})
}

// diceFor rolls alike for the same claim of either twin.
func (w *twin) diceFor(c *object, among snapshot) dice {
	name := c.name
	if from := w.originOf(c, among); from.ofTheRelease() && from.source.variant == ephemeralVolume {
		name = from.source.name // the claim is named after a pod, whose name is random
	}
	digest := fnv.New64a()
	digest.Write([]byte(strings.ReplaceAll(name, string(w.home), "")))
	return dice{rand.New(rand.NewPCG(uint64(w.seed), digest.Sum64()))}
}

func (w *twin) createVolume(ctx context.Context, c *object, policy corev1.PersistentVolumeReclaimPolicy) error {
	name := fmt.Sprintf("pvc-%s", c.uid)
	_, err := w.site.cluster.Client.CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")},
			AccessModes:                   []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			PersistentVolumeReclaimPolicy: policy,
			PersistentVolumeSource:        corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disk.example.com", VolumeHandle: name}},
			ClaimRef:                      &corev1.ObjectReference{Kind: string(claim), Namespace: c.namespace, Name: c.name, UID: c.uid},
			// No claim asks for this class, so one of another draw cannot take a volume that has lost its claimRef.
			StorageClassName: "reserved",
		},
	}, metav1.CreateOptions{FieldManager: "csi-provisioner"})
	w.bound[c.uid], w.volumes[name] = true, c.ref
	w.strangersCreated = append(w.strangersCreated, fmt.Sprintf("a volume for %s, with the policy %s", c, policy))
	return err
}
