package wrap

import (
	"fmt"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/duration"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

const releaseTTLFlag = "release-ttl"

// labelWithTTL turns --release-ttl into two more of Helm's --labels.
func (l *commandLine) labelWithTTL(h helm, now time.Time) error {
	ttl := strings.ToLower(l.value(releaseTTLFlag))
	if ttl != "off" {
		parsed, err := duration.Parse(ttl)
		if err != nil || parsed <= 0 {
			return fmt.Errorf("--release-ttl is %q: give a duration above zero, such as 48h or 2d, or off", l.value(releaseTTLFlag))
		}
		ttl = strings.ReplaceAll(duration.Format(parsed), "µ", "u") // a label's value is ASCII
	}
	if !h.grammar.takesValue["labels"] {
		return fmt.Errorf("--release-ttl is stored as a label of the release, and %s has no --labels flag: use Helm 3.13 or later. Nothing was installed", h.path)
	}
	setAt := now.UTC().Format("20060102T150405.000Z") // a label's value has no colons
	l.options = append(l.options, option{"labels", track.ReleaseTTL + "=" + ttl + "," + track.ReleaseTTLSetAt + "=" + setAt, true})
	return nil
}
