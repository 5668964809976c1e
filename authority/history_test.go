package authority_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
)

func TestHistoryRewindsWithinItsBound(t *testing.T) {
	var h authority.History[tandem.Frame]
	seen := func(lag authority.Lag) float64 {
		from, to, fraction := h.Seen(authority.ReadLag(lag.Append(nil)))
		return float64(from) + float64(to-from)*float64(fraction)/float64(fixed.One)
	}
	assert.Zero(t, seen(5))
	for f := range tandem.Frame(21) {
		h.Record(f, 4, f)
	}
	for lag, want := range map[authority.Lag]float64{0: 20, 4: 19.75, 16: 19, 63: 16.0625, 64: 16, 65535: 16} {
		assert.Equal(t, want, seen(lag), "lag %d", lag)
	}
	h.Record(50, 4, 50)
	assert.Equal(t, 50.0, seen(32), "a gap starts the history anew")
}

func TestBufferExtrapolatesWithinItsBound(t *testing.T) {
	b := authority.Buffer[float64]{Extrapolate: 2}
	at := func(viewed float64) float64 {
		from, to, fraction := b.At(viewed)
		return from + (to-from)*fraction
	}
	assert.Zero(t, at(1))
	for _, f := range []tandem.Frame{4, 8, 16} {
		b.Add(f, float64(10*f))
	}
	b.Add(12, -1)
	for viewed, want := range map[float64]float64{0: 40, 5: 50, 8: 80, 12: 120, 17: 170, 99: 180} {
		assert.Equal(t, want, at(viewed), "at %v", viewed)
	}
}
