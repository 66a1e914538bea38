package release

import (
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/duration"
)

// TTL is a value of the label helm-tidy/release-ttl. It is empty if there is no such label.
type TTL string

const noTTL TTL = "off"

// IsOn reports whether the release is meant to expire. The value may still be no duration.
func (t TTL) IsOn() bool { return t != "" && !strings.EqualFold(string(t), string(noTTL)) }

// Duration returns the TTL, and whether it is a duration above zero.
func (t TTL) Duration() (time.Duration, bool) {
	parsed, err := duration.Parse(string(t))
	return parsed, err == nil && parsed > 0
}

// longer returns the TTL under which the release stays longer. One that is no duration never runs out.
func longer(a, b TTL) TTL {
	first, firstEnds := a.Duration()
	second, secondEnds := b.Duration()
	if firstEnds && (!secondEnds || second > first) {
		return b
	}
	return a
}
