package lab

import "context"

// The addresses that a cluster with a RealNode gives its Services. They exist only inside the guest's network.
const (
	guestServices = "10.96.0.0/24"
	// GuestAPIServer is the address of the Service "kubernetes".
	GuestAPIServer = "10.96.0.1"
)

// startScheduler does not wait, because a pod that is created earlier is scheduled all the same.
func (c *Cluster) startScheduler(ctx context.Context) error {
	program, err := c.options.Kubernetes.Tool().Program(ctx, "kube-scheduler")
	if err != nil {
		return err
	}
	c.scheduler, err = startDaemon(c.dir, program, "--kubeconfig="+c.path(controllersKubeconfig), "--leader-elect=false", "--secure-port=0")
	return err
}
