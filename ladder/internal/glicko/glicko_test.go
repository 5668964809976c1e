package glicko

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestGlickmansExample(t *testing.T) {
	got := Rating{1500, 200, 0.06}.After([]Game{{Rating{1400, 30, 0}, 1}, {Rating{1550, 100, 0}, 0}, {Rating{1700, 300, 0}, 0}})
	assert.InDelta(t, 1464.06, got.Value, 0.02)
	assert.InDelta(t, 151.52, got.Deviation, 0.01)
	assert.InDelta(t, 0.05999, got.Volatility, 0.00001)
}

func TestTwoNewPlayers(t *testing.T) {
	for score, want := range map[float64]float64{1: 1662, 0.5: 1500, 0: 1338} {
		got := Initial.After([]Game{{Initial, score}})
		assert.Equal(t, want, math.Round(got.Value))
		assert.InDelta(t, 290.3, got.Deviation, 0.1)
	}
}

func TestADeviationGrowsWhileAPlayerIsAway(t *testing.T) {
	r := Rating{1800, 50, 0.06}
	assert.InDelta(t, 51.07, r.Idle(1).Deviation, 0.01)
	assert.InDelta(t, r.Idle(1).Idle(1).Idle(1).Deviation, r.Idle(3).Deviation, 1e-9)
	assert.Equal(t, r.Idle(1), r.After(nil))
	assert.Equal(t, Rating{1800, 350, 0.06}, r.Idle(1e6))
	assert.Equal(t, r, r.Idle(-1), "a clock may be set back")
}

func TestARatingMovesTheWayOfItsScoreAndStaysFinite(t *testing.T) {
	rating := rapid.Custom(func(t *rapid.T) Rating {
		return Rating{rapid.Float64Range(-20000, 20000).Draw(t, "value"), rapid.Float64Range(1, 350).Draw(t, "deviation"), rapid.Float64Range(0.001, 0.1).Draw(t, "volatility")}
	})
	rapid.Check(t, func(t *rapid.T) {
		own, other := rating.Draw(t, "own"), rating.Draw(t, "other")
		won, lost := own.After([]Game{{other, 1}}), own.After([]Game{{other, 0}})
		require.True(t, lost.Value <= own.Value && own.Value <= won.Value, "%v, %v", won, lost)
		for _, r := range []Rating{won, lost} {
			require.True(t, math.Abs(r.Value-own.Value) < 720 && r.Deviation > 0 && r.Deviation <= 350 && r.Volatility > 0 && r.Volatility <= 0.1, "%v", r)
		}
	})
}
