package rollback

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange"
)

// timeline runs the frames between the last confirmed one and the present.
type timeline struct {
	engine  *exchange.Engine
	game    tandem.Game
	predict inputbuf.Predictor
	window  int
	sparse  bool // only the confirmed state is saved

	beforeRollback, afterRollback func() // or nil
	tolerance                     tolerance

	frame       tandem.Frame // the game is in the state before this frame
	reached     tandem.Frame // frames before it have run at least once
	moments     []moment     // a ring, indexed by frame
	states      store
	guessedFrom []tandem.Frame // by player: the first frame that ran on a guess not yet compared
}

// moment is what is remembered of a frame until it is confirmed.
type moment struct {
	paused, over bool // as the frame before left them
	guesses      []guess
	effects      []tandem.Effect // that the front end has been told of
}

func newTimeline(engine *exchange.Engine, game tandem.Game, cfg *Config, window int) *timeline {
	const usualInput, usualEffects = 16, 8
	size, players := 2, len(cfg.Match.Seats)
	for size < window+2 {
		size *= 2
	}
	t := &timeline{
		engine: engine, game: game, predict: cfg.Predict, window: window,
		sparse: cfg.Saving == SaveSparse, moments: make([]moment, size), guessedFrom: make([]tandem.Frame, players),
		beforeRollback: cfg.BeforeRollback, afterRollback: cfg.AfterRollback, tolerance: tolerance{frames: tandem.Frame(cfg.EffectTolerance)},
	}
	switch cfg.Saving {
	case SaveWhole:
		t.states = newWholeStore(game, window+2)
	case SaveSparse:
		t.states = newWholeStore(game, 1)
	case SaveDeltas:
		t.states = &deltaStore{game: game, undos: newShelf(window + 1)}
	}
	for i := range t.moments {
		m := &t.moments[i]
		m.effects = make([]tandem.Effect, 0, usualEffects)
		for t.predict != nil && len(m.guesses) < players {
			m.guesses = append(m.guesses, guess{data: make([]byte, 0, usualInput)})
		}
	}
	t.Restart()
	return t
}

func (t *timeline) at(f tandem.Frame) *moment { return &t.moments[int(f)&(len(t.moments)-1)] }

func (t *timeline) Frame() tandem.Frame { return t.frame }

func (t *timeline) ConfirmedState() []byte { return t.states.get(t.engine.Confirmed()) }

func (t *timeline) Restart() {
	t.frame = t.engine.Confirmed()
	t.reached = max(t.reached, t.frame)
	t.states.reset()
	t.at(t.frame).paused, t.at(t.frame).over = t.engine.Paused(), false
	for p := range t.guessedFrom {
		t.guessedFrom[p] = allKnown
	}
}

func (t *timeline) Advance(due int) (ran int) {
	t.correct()
	for ; ran < due; ran++ {
		t.engine.Sample(t.frame)
		if t.sparse && t.frame >= t.engine.Confirmed()+tandem.Frame(t.window) {
			t.correct()
		}
		if !t.mayRun() {
			break
		}
		t.step()
	}
	if t.tolerance.frames > 0 {
		t.tolerance.tell(t.frame, t.engine.Confirmed() >= t.engine.Limit(), t.engine.ReportEffect)
	}
	return ran
}

// mayRun is false at the window's edge, and while the game seems to be over.
func (t *timeline) mayRun() bool { return t.frame < t.engine.Horizon(t.window) && !t.at(t.frame).over }

// correct confirms the frames that were guessed right, and runs the rest again.
func (t *timeline) correct() {
	e := t.engine
	wrong := t.firstWrongGuess()
	for !t.sparse && e.Confirmed() < min(wrong, e.Complete()) && e.Confirmed() < e.Horizon(0) {
		t.confirm()
	}
	// With no saved states to hash, frames are confirmed by running them again. That
	// is put off until something else calls for it.
	if confirmed := e.Confirmed(); t.sparse && (wrong < t.frame || confirmed < e.Horizon(0) && (t.frame >= confirmed+tandem.Frame(t.window) || !t.mayRun())) {
		wrong = confirmed
	}
	if wrong = min(wrong, e.Limit()); wrong < t.frame {
		if t.beforeRollback != nil {
			t.beforeRollback()
		}
		if t.afterRollback != nil {
			defer t.afterRollback()
		}
		if err := t.game.LoadState(t.states.rewind(wrong)); err != nil {
			e.Fail(fmt.Errorf("rollback: loading the state before frame %d: %w", wrong, err))
			return
		}
		e.RolledBack(int(t.frame - wrong))
		t.frame = wrong
	}
	for t.frame < t.reached && t.mayRun() {
		t.step()
	}
	for ; t.reached > t.frame; t.reached-- {
		t.retell(t.reached-1, nil) // the match now ends before this frame
	}
}

// step runs the next frame. Only a guessed one needs the state before it saved.
func (t *timeline) step() {
	f := t.frame
	first := f == t.engine.Confirmed()
	final := first && f < t.engine.Complete()
	if !final && (first || !t.sparse) {
		t.states.get(f)
	}
	before, after := t.at(f), t.at(f+1)
	outcome := t.engine.Step(f, before.paused, t)
	t.frame++
	t.reached = max(t.reached, t.frame)
	after.paused, after.over = outcome.Paused, outcome.Over
	if len(before.effects)+len(outcome.Effects) > 0 {
		t.retell(f, outcome.Effects)
	}
	if final {
		t.confirm()
	}
}

func (t *timeline) confirm() {
	f := t.engine.Confirmed()
	m := t.at(f)
	for _, effect := range m.effects {
		t.report(effect, f, tandem.EffectConfirmed)
	}
	m.effects = m.effects[:0]
	t.states.release(f)
	t.engine.Confirm(t.at(f + 1).over)
}
