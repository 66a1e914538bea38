package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
)

const (
	litterNamespaces = 20
	familySize       = 10 // an owner and its dependents
	deadFamilies     = 10 // one family in this many has lost its owner
)

var (
	namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

func (b *bench) sweep(ctx context.Context) error {
	if err := b.Cluster.SetCollector(ctx, false); err != nil {
		return err
	}
	fmt.Print("\n## scan -A and sweep -A, with a tenth of the objects dangling\n\n")
	fmt.Print("| Command | Objects | Seconds | Requests | Peak MB |\n|---|--:|--:|--:|--:|\n")
	var sound int // what the earlier sweep has left
	for _, total := range []int{5000, 50000} {
		dangling := total / deadFamilies
		if err := b.litter(ctx, total, (total-dangling-sound)/familySize, dangling/familySize); err != nil {
			return err
		}
		sound = total - dangling
		for _, c := range []struct {
			line string
			code int
		}{{"scan -A", 2}, {"sweep -A --min-age 0 --max-deletes " + strconv.Itoa(dangling), 0}} {
			var peak int
			m, err := b.measure(ctx, 0, func(kubeconfig string) (err error) {
				peak, err = runForPeakMB(withKubeconfig(exec.CommandContext(ctx, b.Binary(), strings.Fields(c.line)...), b.Helm, kubeconfig), c.code)
				return err
			})
			if err != nil {
				return err
			}
			fmt.Printf("| `%s` | %d | %.2f | %d | %d |\n", strings.Fields(c.line)[0], total, m.time.Seconds(), m.requests, peak)
		}
	}
	return nil
}

// litter creates families of pods that a ConfigMap owns, as no controller then has anything to say.
func (b *bench) litter(ctx context.Context, batch, sound, dead int) error {
	namespace := func(i int) string { return fmt.Sprintf("litter%d-%d", batch, i%litterNamespaces) }
	for i := range litterNamespaces {
		if err := b.createNamespace(ctx, namespace(i)); err != nil {
			return err
		}
		err := until(ctx, "a ServiceAccount", 50*time.Millisecond, func(ctx context.Context) (bool, error) {
			accounts, err := b.Cluster.Client.CoreV1().ServiceAccounts(namespace(i)).List(ctx, metav1.ListOptions{})
			return err == nil && len(accounts.Items) > 0, err
		})
		if err != nil {
			return err
		}
	}
	return concurrently(32, sound+dead, func(i int) error {
		name, dependents := fmt.Sprintf("owner%d", i), familySize
		owner := uuid.NewUUID()
		if i < sound {
			created, err := b.create(ctx, configMaps, namespace(i), "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}")
			if err != nil {
				return err
			}
			owner, dependents = created.GetUID(), familySize-1
		}
		for j := range dependents {
			_, err := b.create(ctx, pods, namespace(i), fmt.Sprintf(`
apiVersion: v1
kind: Pod
metadata:
  name: %[1]s-%[2]d
  labels: {app.kubernetes.io/name: %[1]s, app.kubernetes.io/instance: shop, pod-template-hash: 6d4b5c7f9}
  ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: %[1]s, uid: %[3]q}]
spec: {containers: [{name: main, image: app}]}`, name, j, owner))
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// runForPeakMB watches /proc, because a child's rusage starts from its parent's peak. Where there is no /proc, it returns 0.
func runForPeakMB(cmd *exec.Cmd, code int) (int, error) {
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for peak := 0; ; {
		select {
		case err := <-ended:
			if cmd.ProcessState.ExitCode() != code {
				return 0, errors.Join(fmt.Errorf("helm-tidy %s should exit %d:\n%s", cmd.Args[1], code, &output), err)
			}
			return peak, nil
		case <-time.After(10 * time.Millisecond):
			peak = max(peak, peakSoFarMB(cmd.Process.Pid))
		}
	}
}

func peakSoFarMB(pid int) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return 0
	}
	kB, _ := strconv.Atoi(strings.Fields(line)[0])
	return kB * 1024 / 1e6
}
