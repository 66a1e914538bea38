package scene

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// UninstallUntilHeld runs Uninstall until it times out with the object remaining for that reason, and checks that it
// exits 2. A short timeout is quick, but on a busy machine it can end too soon, so longer ones follow.
func (s *Scene) UninstallUntilHeld(ref string, reason Reason, flags ...string) Result {
	s.t.Helper()
	var result Result
	for _, timeout := range []string{"3s", "10s", "40s"} {
		result = s.Uninstall(append([]string{"--timeout=" + timeout}, flags...)...)
		held := slices.ContainsFunc(result.Report().Entries(ref), func(e Entry) bool {
			// A finalizer has to be some seconds old before the hint offers to remove it.
			return e.Outcome == "remaining" && e.Reason == reason && (reason != "finalizer" || strings.Contains(e.Hint, "--remove-finalizer"))
		})
		if result.Code == 0 || (held && result.Code == 2) {
			break
		}
	}
	return result.Exits(2).Lists("remaining", reason, ref)
}

// Paste runs a hint in a shell that knows neither the scene's namespace nor its kubeconfig, as the user's need not.
func (s *Scene) Paste(hint string) Result {
	s.t.Helper()
	require.Regexp(s.t, `^(helm|kubectl) `, hint, "the hint is not a command")
	program, err := lab.KubernetesClient.Program(s.t.Context(), "kubectl")
	require.NoError(s.t, err)
	more := filepath.Dir(program) + string(os.PathListSeparator)
	return s.In("default").WithEnv("KUBECTL_DIR="+more, "KUBECONFIG="+s.Kubeconfig(s.withoutRights())).Run("/bin/sh", "-c", `PATH=$KUBECTL_DIR$PATH; `+hint)
}

func (s *Scene) withoutRights() lab.Account {
	account := s.Account
	account.Token = "not-a-token"
	return account
}
