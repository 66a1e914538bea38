package postrender

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/helm-tidy/helm-tidy/internal/duration"
)

const defaultTTL = 24 * time.Hour

// TTL is how long a finished Job is kept. The zero value is one day.
type TTL struct {
	after    time.Duration
	set, off bool
}

// After is the TTL that removes a Job so long after it has finished. It must be whole seconds, and not negative.
func After(d time.Duration) TTL { return TTL{after: d, set: true} }

// Off is the TTL that leaves Jobs as they are.
func Off() TTL { return TTL{off: true} }

func (t TTL) duration() time.Duration {
	if t.set {
		return t.after
	}
	return defaultTTL
}

func (t TTL) seconds() int32 { return int32(t.duration() / time.Second) }

func (t TTL) validate() error {
	if d := t.duration(); d < 0 || d%time.Second != 0 || d/time.Second > math.MaxInt32 {
		return fmt.Errorf("a TTL must be whole seconds, from 0s to 68 years, not %s", d)
	}
	return nil
}

// String gives a duration, or "off".
func (t TTL) String() string {
	if t.off {
		return "off"
	}
	return t.duration().String()
}

// MarshalText gives the same as String.
func (t TTL) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText takes a duration such as "90m", or "off".
func (t *TTL) UnmarshalText(text []byte) error {
	word := strings.TrimSpace(string(text))
	if strings.EqualFold(word, "off") {
		*t = Off()
		return nil
	}
	d, err := duration.Parse(word)
	if err != nil {
		return fmt.Errorf("%q is not a TTL: give a duration in s, m, h or d, such as 600s or 7d, or off", text)
	}
	if err := After(d).validate(); err != nil {
		return err
	}
	*t = After(d)
	return nil
}

// Scope says which Jobs get a TTL without asking for one.
type Scope string

const (
	// AllJobs includes plain Jobs, which the next upgrade or sync runs again once their TTL has removed them.
	AllJobs Scope = "all"
	// TransientJobs are hooks and the Jobs of CronJobs. It is the default.
	TransientJobs Scope = "transient"
)

func (s Scope) validate() error {
	if s != "" && s != AllJobs && s != TransientJobs {
		return fmt.Errorf("%q is not a TTL scope: give %s or %s", string(s), AllJobs, TransientJobs)
	}
	return nil
}
