package rig

import (
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/turn"
)

// StateSize is the size of a [Game]'s state without ballast.
const StateSize = 64

// Game folds all that Step is shown into its state, so that any difference in
// any input is a desync.
type Game struct {
	Mix     uint64 // of every tick so far
	Steps   uint64
	Ballast []byte // more state, of a fixed size

	// The rest is not state.
	OverAfter uint64               // steps; 0 means never
	OnStep    func(t *tandem.Tick) // called last
	Loads     int
	Turns     *turn.Session // in that mode
	onLoad    func()
}

// Step implements [tandem.Game].
func (g *Game) Step(t *tandem.Tick) {
	g.Mix, g.Steps = Fold(g.Mix, t), g.Steps+1
	if len(g.Ballast) > 0 {
		g.Ballast[g.Mix%uint64(len(g.Ballast))]++
	}
	if g.OnStep != nil {
		g.OnStep(t)
	}
}

// Fold mixes a tick into a hash.
func Fold(mix uint64, t *tandem.Tick) uint64 {
	mix += uint64(t.Frame)
	for _, in := range t.Inputs {
		if mix = mix*31 + 1; in.Present {
			mix = xxh3.HashSeed(in.Data, mix)
		}
		for _, command := range in.Commands {
			mix = xxh3.HashSeed(command, mix+1)
		}
	}
	return mix
}

// Over implements [tandem.Finisher].
func (g *Game) Over() bool { return g.OverAfter > 0 && g.Steps >= g.OverAfter }

// AppendState implements [tandem.Game].
func (g *Game) AppendState(dst []byte) []byte {
	var fixed [StateSize]byte
	binary.LittleEndian.PutUint64(fixed[:], g.Mix)
	binary.LittleEndian.PutUint64(fixed[8:], g.Steps)
	return append(append(dst, fixed[:]...), g.Ballast...)
}

// LoadState implements [tandem.Game].
func (g *Game) LoadState(src []byte) error {
	if len(src) != StateSize+len(g.Ballast) {
		return errors.New("the state has the wrong size")
	}
	g.Mix, g.Steps, g.Loads = binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint64(src[8:]), g.Loads+1
	copy(g.Ballast, src[StateSize:])
	if g.onLoad != nil {
		g.onLoad()
	}
	return nil
}
