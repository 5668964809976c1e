package rollback

import (
	"bytes"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

// allKnown is a player's guessedFrom when no frame has run on a guess for it.
const allKnown = tandem.Frame(1 << 62)

// guess is what a custom predictor said. The default one's need no keeping: they
// were right for as long as the entries repeat.
type guess struct {
	data    []byte
	present bool
}

func (g *guess) matches(entry inputbuf.Entry) bool {
	if entry.Absent {
		return !g.present
	}
	return g.present && len(entry.Extra) == 0 && bytes.Equal(entry.Data, g.data)
}

// Guess is called by the engine for each input of a frame that has not arrived.
func (t *timeline) Guess(p tandem.Player, f tandem.Frame) (data []byte, present bool) {
	log, left := t.engine.Log(p)
	t.guessedFrom[p] = min(t.guessedFrom[p], f)
	last := log.Data(log.Next() - 1)
	if t.predict == nil {
		return last, !left
	}
	g := &t.at(f).guesses[p]
	g.data, g.present = g.data[:0], !left
	if g.present {
		// The predictor may return memory of its own, and too much of it.
		data = t.predict(p, last, int(f-log.Next())+1, g.data)
		g.data = append(g.data, data[:min(len(data), tandem.MaxInput)]...)
	}
	return g.data[:len(g.data):len(g.data)], g.present
}

// firstWrongGuess compares the inputs that have arrived with what was used in their
// place. It returns the present frame if all was right.
func (t *timeline) firstWrongGuess() tandem.Frame {
	wrong := min(t.frame, t.engine.TakeOverruled())
	for p, f := range t.guessedFrom {
		if f == allKnown {
			continue
		}
		log, _ := t.engine.Log(tandem.Player(p))
		if log.Next() <= f {
			continue
		}
		known := min(log.Next(), wrong)
		if t.predict == nil {
			f = log.NextChange(f, known)
		}
		for t.predict != nil && f < known && t.at(f).guesses[p].matches(log.At(f)) {
			f++
		}
		if f < known {
			wrong = f
		}
		// Frames from wrong on are about to run again, on the real entries.
		t.guessedFrom[p] = log.Next()
		if log.Next() >= t.frame {
			t.guessedFrom[p] = allKnown
		}
	}
	return wrong
}
