package duration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDurationsAreReadAndWrittenAsTyped(t *testing.T) {
	for text, want := range map[string]time.Duration{"3d": 72 * time.Hour, "36h": 36 * time.Hour, "1h30m": 90 * time.Minute, "5m": 5 * time.Minute, "90ms": 90 * time.Millisecond} {
		got, err := Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
		assert.Equal(t, text, Format(want))
	}
}

func TestDaysCombineWithOtherUnits(t *testing.T) {
	for text, want := range map[string]time.Duration{"1d12h": 36 * time.Hour, "1.5d": 36 * time.Hour, "-1d1h": -25 * time.Hour, "0d": 0, "0": 0} {
		got, err := Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestWhatIsNoDurationSaysWhatIs(t *testing.T) {
	for _, text := range []string{"", "3", "d", "3 d", "3days", "1w", "1d2", "1d-1h", "1h1d", "1.2.3d", "200000d"} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, "such as", text)
	}
}
