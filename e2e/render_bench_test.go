//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// BenchmarkPostRender compares whole processes within one run: helm template rendering 5 MB, and the post-renderer
// on that and on ten times as much. Two in five documents are workloads, and it is not told the release's name.
func BenchmarkPostRender(b *testing.B) {
	dir := b.TempDir()
	checkout, err := lab.FindCheckout()
	require.NoError(b, err)
	require.NoError(b, checkout.StagePlugin(b.Context(), filepath.Join(dir, "tidy")))
	helm, err := lab.NewHelm(b.Context(), lab.Helm3, dir)
	require.NoError(b, err)

	// Streams stay in files, because a child's peak memory includes its parent's at the fork.
	run := func(cmd *exec.Cmd, in, out string) (elapsed time.Duration, peakMB float64) {
		stdout, err := os.Create(out)
		require.NoError(b, err)
		defer stdout.Close()
		stdin, err := os.Open(in)
		require.NoError(b, err)
		defer stdin.Close()
		cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, os.Stderr
		start := time.Now()
		require.NoError(b, cmd.Run())
		peakMB = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
		if runtime.GOOS != "darwin" {
			peakMB *= 1024
		}
		return time.Since(start), peakMB
	}
	postRender := func(in string) (time.Duration, float64) {
		return run(exec.Command(filepath.Join(dir, "tidy", "bin", "helm-tidy"), "post-render"), in, os.DevNull)
	}

	chart, small, large := manyShops(b, checkout), filepath.Join(dir, "5MB"), filepath.Join(dir, "50MB")
	var template, five, fifty time.Duration
	var peak float64
	for b.Loop() {
		elapsed, _ := run(helm.Command("template", "shop", chart), os.DevNull, small)
		template += elapsed
		run(exec.Command("cat", small, small, small, small, small, small, small, small, small, small), os.DevNull, large)
		elapsed, _ = postRender(small)
		five += elapsed
		elapsed, used := postRender(large)
		fifty, peak = fifty+elapsed, max(peak, used)
	}
	info, err := os.Stat(small)
	require.NoError(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(info.Size())/1e6, "MB-in")
	b.ReportMetric(five.Seconds()/float64(b.N), "s/5MB")
	b.ReportMetric(five.Seconds()/template.Seconds(), "5MB/helm-template")
	b.ReportMetric(fifty.Seconds()/five.Seconds(), "50MB/5MB")
	b.ReportMetric(peak, "peak-MB/50MB")
}

// manyShops writes a chart that repeats the shop chart's objects.
func manyShops(b *testing.B, checkout lab.Checkout) string {
	const copies = 2650
	chart := b.TempDir()
	require.NoError(b, os.CopyFS(chart, os.DirFS(checkout.Chart("shop"))))
	templates, err := filepath.Glob(filepath.Join(chart, "templates", "*.yaml"))
	require.NoError(b, err)
	for _, path := range templates {
		text, err := os.ReadFile(path)
		require.NoError(b, err)
		require.NoError(b, os.WriteFile(path, fmt.Appendf(nil, "{{ range until %d }}{{ with $ }}\n---\n%s\n{{ end }}{{ end }}", copies, text), 0o644))
	}
	return chart
}
