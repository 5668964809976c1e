package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// Bot plays one seat. Like a person it stands outside the game: it looks at a
// World that may be a guess, and only its buttons reach the other peers. It
// holds each choice for a moment, and so changes them about as often as people do.
type Bot struct {
	player  tandem.Player
	rand    rng.Rand
	held    Buttons
	holdFor int
}

// NewBot returns a bot for player 0 or 1.
func NewBot(player tandem.Player, seed uint64) *Bot {
	return &Bot{player: player & 1, rand: rng.Stream(seed, uint64(player))}
}

// Buttons returns what the bot holds next. Call it once a frame.
func (b *Bot) Buttons(w *World) Buttons {
	b.holdFor--
	if b.holdFor <= 0 {
		b.held, b.holdFor = b.choose(w), b.rand.Range(3, 8)
	}
	return b.held
}

func (b *Bot) choose(w *World) Buttons {
	if w.Phase != Fighting {
		return 0
	}
	me, foe := &w.Fighters[b.player], &w.Fighters[1-b.player]
	forward, back := way(me.Pos.X, foe.Pos.X), way(foe.Pos.X, me.Pos.X)
	distance := me.Pos.X.Sub(foe.Pos.X).Abs()
	switch {
	case me.airborne() && distance < 10*fixed.One:
		return b.pick(Strike, forward)
	case foe.Fireball.Live && foe.Fireball.Pos.Within(me.chest(), 14*fixed.One):
		return b.pick(Guard, Guard, Down, Up|forward)
	case me.Action == Jab && me.connected:
		return b.pick(Fire, Down|Strike)
	case foe.Action >= Jab && distance < 10*fixed.One:
		return b.pick(Guard, Guard, back, Strike)
	case foe.Action == Blocking && distance < 6*fixed.One:
		return b.pick(Grab, Grab, back)
	case distance < 7*fixed.One:
		return b.pick(Strike, Strike, Down|Strike, Grab, Guard, back, forward)
	case distance < 10*fixed.One:
		return b.pick(Down|Strike, forward, forward, Guard, Up|forward)
	case w.Heart.Live && me.Health < FullHealth:
		return b.pick(way(me.Pos.X, w.Heart.Pos.X), way(me.Pos.X, w.Heart.Pos.X), 0)
	}
	return b.pick(forward, forward, forward, forward, 0, 0, back, Up|forward, Fire)
}

func (b *Bot) pick(choices ...Buttons) Buttons { return choices[b.rand.IntN(len(choices))] }

// way is the button that walks from one place to another.
func way(from, to fixed.Num) Buttons {
	if to < from {
		return Left
	}
	return Right
}
