//go:build node

package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	labnode "github.com/helm-tidy/helm-tidy/internal/lab/node"
)

func TestAPodOnANodeThatDiedRemainsUntilItIsForced(t *testing.T) {
	// Alone, because a second guest that boots would starve the first.
	s := scene.New(t, scene.RealNode, scene.OwnCluster, scene.Alone)
	chart := s.NewChart(deployment(2, "echo started; exec sleep 1d"))
	theirs := s.Neighbour()
	s.Install(chart)
	theirs.Install(chart)
	pod, _ := awaitLog(t, s, "app=web", "started")
	theirPod, _ := awaitLog(t, theirs, "app=web", "started")

	s.Node.CutPower()
	s.Until("the control plane to miss the node", func() bool { return !s.Node.Ready(t.Context()) })
	theirs.Helm("uninstall", scene.Release).Exits(0)

	ref := "Pod/" + pod.Name
	entry := s.UninstallUntilHeld(ref, "node-unreachable").Entry(ref)
	assert.Contains(t, entry.Detail, "node "+labnode.Name)
	assert.Contains(t, entry.Hint, "--force-pods")
	s.Intact(scene.Record)

	s.Paste(entry.Hint).Exits(0)
	s.HoldsOnly()
	theirs.HoldsOnly("Pod/" + theirPod.Name)
}
