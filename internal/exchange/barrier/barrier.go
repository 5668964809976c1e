// Package barrier is the mode under packages lockstep and turn. Unlike the packages
// beside it, it is no part of the engine, but drives one.
package barrier

import (
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/exchange/timing"
)

// debt is long, because a match that makes up for its stalls keeps real time.
const debt = time.Second

// New returns an engine that runs a frame only when every input for it has arrived.
func New(game tandem.Game, cfg exchange.Config) (*exchange.Engine, error) {
	cfg.Timing = timing.Policy{Debt: debt, Trail: true}
	engine, err := exchange.New(game, cfg, func(engine *exchange.Engine, game tandem.Game) exchange.Mode {
		return &barrier{engine: engine, game: game}
	})
	if err != nil {
		return nil, fmt.Errorf("lockstep: %w", err)
	}
	return engine, nil
}

// barrier runs each frame once, and confirms it there and then.
type barrier struct {
	engine *exchange.Engine
	game   tandem.Game

	state   []byte
	encoded bool // state is the game's present one
}

func (b *barrier) Advance(due int) (ran int) {
	e := b.engine
	for ; ran < due; ran++ {
		f := e.Confirmed()
		if e.Sample(f); f >= e.Horizon(0) {
			break
		}
		outcome := e.Step(f, e.Paused(), nil)
		b.encoded = b.encoded && !outcome.Stepped
		for _, effect := range outcome.Effects {
			e.ReportEffect(effect, f, tandem.EffectAppeared)
			e.ReportEffect(effect, f, tandem.EffectConfirmed)
		}
		e.Confirm(outcome.Over)
	}
	return ran
}

func (b *barrier) Frame() tandem.Frame { return b.engine.Confirmed() }

func (b *barrier) ConfirmedState() []byte {
	if !b.encoded {
		b.state, b.encoded = b.game.AppendState(b.state[:0]), true
	}
	return b.state
}

func (b *barrier) Restart() { b.encoded = false }
