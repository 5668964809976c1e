package rollback

import (
	"bytes"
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

	frame   tandem.Frame // the game is in the state before this frame
	reached tandem.Frame // frames before it have run at least once
	moments []moment     // a ring, indexed by frame
	states  store
	checked []tandem.Frame // by player: what earlier frames used is known to be right
}

// moment is what is remembered of a frame until it is confirmed.
type moment struct {
	paused, over bool // as the frame before left them
	guesses      []guess
	effects      []tandem.Effect // that the front end has been told of
}

type guess struct {
	made    tandem.Frame // 1 + the frame that it was for
	data    []byte
	present bool
}

func (g *guess) matches(entry inputbuf.Entry) bool {
	if entry.Absent {
		return !g.present
	}
	return g.present && len(entry.Extra) == 0 && bytes.Equal(entry.Data, g.data)
}

func newTimeline(engine *exchange.Engine, game tandem.Game, cfg *Config, window int) *timeline {
	const usualInput, usualEffects = 16, 8
	size, players := 2, len(cfg.Match.Seats)
	for size < window+2 {
		size *= 2
	}
	t := &timeline{
		engine: engine, game: game, predict: cfg.Predict, window: window,
		moments: make([]moment, size), states: newStore(game, window), checked: make([]tandem.Frame, players),
	}
	if t.predict == nil {
		t.predict = inputbuf.RepeatLast
	}
	for i := range t.moments {
		m := &t.moments[i]
		m.guesses, m.effects = make([]guess, players), make([]tandem.Effect, 0, usualEffects)
		for p, block := 0, make([]byte, players*usualInput); p < players; p++ {
			m.guesses[p].data = block[p*usualInput:][:0:usualInput]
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
	for p := range t.checked {
		log, _ := t.engine.Log(tandem.Player(p))
		t.checked[p] = log.Next()
	}
}

func (t *timeline) Advance(due int) (ran int) {
	t.correct()
	for ; ran < due; ran++ {
		t.engine.Sample(t.frame)
		if !t.mayRun() {
			break
		}
		t.step()
	}
	return ran
}

// mayRun is false at the window's edge, and while the game seems to be over.
func (t *timeline) mayRun() bool { return t.frame < t.engine.Horizon(t.window) && !t.at(t.frame).over }

// correct confirms the frames that were guessed right, and runs the rest again.
func (t *timeline) correct() {
	e := t.engine
	wrong := t.firstWrongGuess()
	for e.Confirmed() < min(wrong, e.Horizon(0)) {
		t.confirm()
	}
	if wrong = min(wrong, e.Limit()); wrong < t.frame {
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

// firstWrongGuess compares the inputs that have arrived with what was used in their place.
func (t *timeline) firstWrongGuess() tandem.Frame {
	wrong := t.frame
	for p := range t.checked {
		log, _ := t.engine.Log(tandem.Player(p))
		known := min(log.Next(), t.frame)
		for f := t.checked[p]; f < min(known, wrong); f++ {
			entry, used := log.At(f), &t.at(f).guesses[p]
			if used.made == f+1 && !used.matches(entry) {
				wrong = f
			}
		}
		// Frames from wrong on are about to run again, on the real entries.
		t.checked[p] = log.Next()
	}
	return wrong
}

// Guess is called by the engine for each input of a frame that has not arrived.
func (t *timeline) Guess(p tandem.Player, f tandem.Frame) (data []byte, present bool) {
	log, left := t.engine.Log(p)
	g := &t.at(f).guesses[p]
	g.made, g.data, g.present = f+1, g.data[:0], !left
	if g.present {
		// The predictor may return memory of its own, and too much of it.
		data = t.predict(p, log.At(log.Next()-1).Data, int(f-log.Next())+1, g.data)
		g.data = append(g.data, data[:min(len(data), tandem.MaxInput)]...)
	}
	return g.data[:len(g.data):len(g.data)], g.present
}

// step runs the next frame. Only a guessed one needs the state before it saved.
func (t *timeline) step() {
	f := t.frame
	final := f < t.engine.Complete()
	if !final {
		t.states.get(f)
	}
	outcome := t.engine.Step(f, t.at(f).paused, t)
	t.frame++
	t.reached = max(t.reached, t.frame)
	t.at(t.frame).paused, t.at(t.frame).over = outcome.Paused, outcome.Over
	t.retell(f, outcome.Effects)
	if final {
		t.confirm()
	}
}

func (t *timeline) confirm() {
	f := t.engine.Confirmed()
	m := t.at(f)
	for _, effect := range m.effects {
		t.engine.Tell(effect, f, tandem.EffectConfirmed)
	}
	m.effects = m.effects[:0]
	t.states.release(f)
	t.engine.Confirm(t.at(f + 1).over)
}
