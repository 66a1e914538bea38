// Package duration reads the durations that users type, which may have days.
package duration

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

var withDays = regexp.MustCompile(`^([-+]?)([0-9.]+)d(|[0-9.].*)$`)

var errSyntax = errors.New("give a number with the unit s, m, h or d, such as 90s, 1h30m or 3d")

// Parse is time.ParseDuration with the unit d, for 24 hours, which must come first.
func Parse(text string) (time.Duration, error) {
	match := withDays.FindStringSubmatch(text)
	if match == nil {
		parsed, err := time.ParseDuration(text)
		if err != nil {
			return 0, errSyntax
		}
		return parsed, nil
	}
	days, daysErr := time.ParseDuration(match[2] + "h")
	rest, restErr := time.ParseDuration("0s" + match[3])
	if daysErr != nil || restErr != nil || days > (math.MaxInt64-rest)/24 {
		return 0, errSyntax
	}
	if match[1] == "-" {
		return -24*days - rest, nil
	}
	return 24*days + rest, nil
}

// Format writes a duration as a user would type it: 3d, 1h30m or 90ms.
func Format(d time.Duration) string {
	const day = 24 * time.Hour
	text := d.String()
	switch {
	case d > 0 && d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case strings.HasSuffix(text, "h0m0s"):
		return strings.TrimSuffix(text, "0m0s")
	case strings.HasSuffix(text, "m0s"):
		return strings.TrimSuffix(text, "0s")
	}
	return text
}

// Var is pflag's DurationVar, with days.
func Var(flags *pflag.FlagSet, into *time.Duration, name string, initial time.Duration, usage string) {
	*into = initial
	flags.Var(value{into}, name, usage)
}

type value struct{ into *time.Duration }

func (value) Type() string { return "duration" }

func (v value) String() string {
	if *v.into == 0 {
		return "0" // which pflag does not show as a default
	}
	return Format(*v.into)
}

func (v value) Set(text string) (err error) {
	*v.into, err = Parse(text)
	return err
}
