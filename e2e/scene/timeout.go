package scene

import "strings"

// TimeOutSaying calls run with a --timeout flag, for a command that cannot finish, and checks that it says the phrase.
// A short timeout is quick, but on a busy machine it can end before the command meets the obstacle, so longer ones follow.
func (s *Scene) TimeOutSaying(phrase string, run func(timeoutFlag string) Result) Result {
	s.t.Helper()
	var result Result
	for _, timeout := range []string{"3s", "10s", "40s"} {
		result = run("--timeout=" + timeout)
		if result.Code == 0 || strings.Contains(result.Stdout, phrase) {
			break
		}
	}
	return result.Says(phrase)
}
