package differential

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/e2e/scene"
	"github.com/helm-tidy/helm-tidy/internal/lab"
)

// report is the documented report, with a field that only this test reads.
type report struct {
	scene.Report
	Warnings []string `json:"warnings"`
}

// tidyRun is what tidy said and sent.
type tidyRun struct {
	exit
	report report
	writes []lab.Request
	// resumed is true if earlier runs had timed out or been killed. The writes are those of all, and the report is the last one's.
	resumed  bool
	timedOut bool
	// missedRead is true if it asked for the draw's hidden read, and got no answer.
	missedRead bool
	// silent is true if it was the watcher's, which gave no report.
	silent bool
}

const (
	planned   scene.Outcome = "planned"
	removed   scene.Outcome = "removed"
	kept      scene.Outcome = "kept"
	remaining scene.Outcome = "remaining"
)

func (r tidyRun) String() string {
	text := fmt.Sprintf("exit %d after %d writes", r.code, len(r.writes))
	if r.resumed {
		text += " (resumed)"
	}
	if r.missedRead {
		text += " (missed a read)"
	}
	return strings.TrimSpace(text + " " + r.report.Error)
}

func (r tidyRun) listing() string {
	var text strings.Builder
	for _, entry := range r.report.Objects {
		fmt.Fprintf(&text, "  %-9s %s (%s) %s\n", entry.Outcome, entry.Ref(), entry.Reason, entry.Detail)
		if entry.Hint != "" {
			fmt.Fprintf(&text, "            hint: %s\n", entry.Hint)
		}
	}
	for _, gap := range r.report.NotChecked {
		fmt.Fprintf(&text, "  not checked: %s\n", gap.Resource)
	}
	return text.String()
}

func (w *twin) runTidy(ctx context.Context, u user, timeout time.Duration, more ...string) (tidyRun, error) {
	args := []string{"uninstall", releaseName, "--output=json", "--timeout=" + timeout.String()}
	if w.flags.giveChart {
		args = append(args, "--chart="+w.chartPath(map[chartVersion]string{firstVersion: "first", secondVersion: "second"}[w.history.latestVersion()]))
	}
	start := time.Now()
	result, err := u.run(ctx, u.tidyPath(), slices.Concat(args, w.flags.forTidy(), more)...)
	if err != nil {
		return tidyRun{}, err
	}
	run := tidyRun{exit: result, timedOut: result.code != 0 && time.Since(start) >= timeout}
	if err := json.Unmarshal([]byte(result.stdout), &run.report); err != nil {
		return run, fmt.Errorf("tidy printed no report: %w: %s", err, result)
	}
	run.writes, err = w.writesBy(u)
	return run, err
}

func (w *twin) writesBy(u user) ([]lab.Request, error) {
	requests, err := w.site.cluster.RequestsBy(u.account, u.since)
	if err == nil && len(requests) == 0 {
		return nil, errors.New("the audit log has none of tidy's requests")
	}
	return slices.DeleteFunc(requests, func(r lab.Request) bool { return !r.Writes() }), err
}
