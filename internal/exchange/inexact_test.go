package exchange_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/turn"
)

type drifting struct{ X float64 }

func (*drifting) Step(*tandem.Tick) {}

type selfDeclared struct{ X int32 }

func (*selfDeclared) Step(*tandem.Tick) {}
func (*selfDeclared) Inexact()          {}

type wrapping struct{ tandem.Game }

func (w wrapping) Unwrap() tandem.Stepper { return w.Game }

func TestThePeerToPeerModesRefuseAnInexactGame(t *testing.T) {
	floats, err := state.FloatGame(new(drifting))
	require.NoError(t, err)
	declared, err := state.Game(new(selfDeclared))
	require.NoError(t, err)
	match := tandem.Match{Game: "drift", Version: "1", Rate: 60, Seats: []tandem.PeerID{0}}
	for name, game := range map[string]tandem.Game{"floats": floats, "wrapped": wrapping{wrapping{floats}}, "declared": declared} {
		_, inRollback := rollback.New(game, rollback.Config{Match: match})
		_, inLockstep := lockstep.New(game, lockstep.Config{Match: match})
		_, inTurns := turn.New(game, turn.Config{Match: match})
		for _, err := range []error{inRollback, inLockstep, inTurns} {
			assert.ErrorContains(t, err, "tandem.Inexact", name)
			assert.ErrorContains(t, err, "package authority", name)
		}
	}
}
