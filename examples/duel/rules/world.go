package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// The arena's floor runs from -Wall to Wall at height 0, and Y points up.
const (
	Wall    = 36 * fixed.One
	Ceiling = 26 * fixed.One
)

// WinsNeeded is how many rounds win a match.
const WinsNeeded = 2

// Nobody is the Winner of a drawn round.
const Nobody = -1

const (
	readyFrames   = Rate
	roundFrames   = 60 * Rate
	resultFrames  = 2 * Rate
	forfeitFrames = 20 * Rate      // time to start the program again and rejoin
	startDistance = 12 * fixed.One // from the middle
)

// Phase is a part of a round.
type Phase uint8

// The phases, in order.
const (
	Ready    Phase = iota // the fighters wait for the bell
	Fighting              // until a knockout or the end of the Clock
	Result                // the round has a Winner
	Over                  // the match has a Winner
)

// World is all of a duel's state. A front end reads it between updates, and
// never writes to it.
type World struct {
	Fighters [Players]Fighter
	Heart    Heart
	Phase    Phase
	Clock    int16 // frames left in the phase
	Round    int32 // from 1
	Winner   int8  // a player or Nobody, once the phase is Result or Over
	Deserted int16 // frames for which a seat has been empty
	Endless  bool

	hitStop uint8 // frames for which a blow still freezes the fight
	rand    rng.Rand

	winnerMustStay bool `state:"-"` // the rule of the first Version; the match says it, not the state
	endsAtOnce     bool `state:"-"` // likewise, by its Setup
}

// Over makes a World a [tandem.Finisher].
func (w *World) Over() bool { return w.Phase == Over }

// Ranks makes a World a [tandem.Ranker]. A match that is not decided is a draw.
func (w *World) Ranks() []int {
	ranks := make([]int, Players)
	if w.Decided() && (w.Winner == 0 || w.Winner == 1) {
		ranks[1-w.Winner] = 1
	}
	return ranks
}

// Decided reports whether Winner is that of the match. It is so from the last blow
// on, while the round's result is still shown.
func (w *World) Decided() bool {
	return w.Over() || !w.Endless && max(w.Fighters[0].Wins, w.Fighters[1].Wins) >= WinsNeeded
}

// Forfeited reports whether the match is over because a seat stayed empty.
func (w *World) Forfeited() bool { return w.Over() && w.Deserted >= forfeitFrames }

// FramesToForfeit is how much longer a seat may stay empty.
func (w *World) FramesToForfeit() int { return forfeitFrames - int(w.Deserted) }

// Step runs one frame.
func (w *World) Step(t *tandem.Tick) {
	var inputs [Players]tandem.Input
	copy(inputs[:], t.Inputs)
	if w.Over() || w.waitForAbsent(inputs) {
		return
	}
	for p := range w.Fighters {
		w.Fighters[p].read(readButtons(inputs[p].Data))
	}
	if w.hitStop > 0 {
		w.hitStop--
		return
	}
	w.Clock--
	switch w.Phase {
	case Ready:
		if w.Clock <= 0 {
			w.Phase, w.Clock = Fighting, roundFrames
		}
	case Fighting:
		w.fight(t)
	case Result:
		w.showResult()
	}
}

// waitForAbsent holds the fight while a seat is empty, and then gives the match
// to whoever stayed. A match that is decided needs nobody.
func (w *World) waitForAbsent(inputs [Players]tandem.Input) bool {
	if inputs[0].Present && inputs[1].Present || w.Decided() && !w.winnerMustStay {
		w.Deserted = 0
		return false
	}
	w.Deserted++
	if w.Deserted >= forfeitFrames {
		w.Phase, w.Winner = Over, Nobody
		for p, input := range inputs {
			if input.Present {
				w.Winner = int8(p)
			}
		}
	}
	return true
}

func (w *World) startRound() {
	w.Round++
	w.Phase, w.Clock, w.Winner, w.Heart = Ready, readyFrames, Nobody, Heart{}
	for p, facing := range [Players]int8{1, -1} {
		f := &w.Fighters[p]
		*f = Fighter{Facing: facing, Health: FullHealth, Wins: f.Wins, held: f.held}
		f.Pos.X = toward(-facing, startDistance)
	}
}

// fight moves both fighters before it judges either's blow, so that neither seat
// has the advantage and blows on one frame trade.
func (w *World) fight(t *tandem.Tick) {
	a, b := &w.Fighters[0], &w.Fighters[1]
	a.act(b.Pos.X)
	b.act(a.Pos.X)
	a.move()
	b.move()
	separate(a, b)
	w.moveFireballs(t)
	w.exchangeBlows(t)
	w.moveHeart(t)
	if a.Health <= 0 || b.Health <= 0 || w.Clock <= 0 {
		w.endRound(t)
	}
}

func (w *World) endRound(t *tandem.Tick) {
	w.Phase, w.Clock, w.Heart = Result, resultFrames, Heart{}
	for p := range w.Fighters {
		f := &w.Fighters[p]
		f.Fireball = Fireball{}
		if f.Health > w.Fighters[1-p].Health {
			w.Winner = int8(p)
			f.Wins++
		}
		if f.Health <= 0 {
			f.begin(Fallen)
			f.Vel = fixed.Vec2{X: toward(-f.Facing, fixed.Half), Y: fixed.Half}
			emit(t, Knockout, p, f.chest(), 0)
		} else {
			f.begin(Standing)
		}
	}
	if w.endsAtOnce && w.Decided() {
		w.Phase = Over
	}
}

func (w *World) showResult() {
	for p := range w.Fighters {
		w.Fighters[p].move()
	}
	switch {
	case w.Clock > 0:
	case w.Decided():
		w.Phase = Over
	default:
		w.startRound()
	}
}

// toward gives n the sign of a direction, which is -1, 0 or 1.
func toward(direction int8, n fixed.Num) fixed.Num { return n.Mul(fixed.FromInt(int(direction))) }
