package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

// Bot plays one seat. It is no part of the state: its buttons travel as a person's do.
type Bot struct {
	player tandem.Player
	rand   rng.Rand
	held   Buttons
}

// NewBot returns a bot whose whims follow from the seed.
func NewBot(seed uint64, p tandem.Player) *Bot {
	return &Bot{player: p, rand: rng.Stream(seed, uint64(p))}
}

// Play returns the buttons for the next frame.
func (b *Bot) Play(w *World) Buttons {
	b.held = b.choose(w) &^ (b.held & (Jump | Strike | Shoot)) // it must let go to press again
	return b.held
}

func (b *Bot) choose(w *World) Buttons {
	me := &w.Fighters[b.player]
	if me.Pos.X.Abs() > edge-tileSize {
		if me.Floor || me.Vel.Y > 0 && me.Pos.Y > ground-tileSize {
			return steer(me.Pos.X < 0) | Jump
		}
		return steer(me.Pos.X < 0)
	}
	rival := b.nearest(w)
	if rival == nil {
		return 0
	}
	gap := rival.Pos.Sub(me.Pos)
	across, down, chase := gap.X.Abs().Int(), gap.Y.Int(), steer(gap.X > 0)
	if b.rand.IntN(8) > 0 { // it hesitates, or nobody could beat it
		if across > 50 && rival.Pos.X.Abs() < edge-tileSize {
			return chase
		}
		return 0
	}
	switch {
	case down > 40:
		return Down | chase
	case down < -70 && me.Vel.Y >= 0:
		return Jump
	case down < -25 && across < 40:
		return Up | Strike
	case across < 25:
		return Down | Strike
	case across < 40 && rival.Damage < 30 && me.FacesRight == (gap.X > 0):
		return Strike
	case across < 70:
		return chase | Strike
	case across > 150 && down > -25:
		return chase | Shoot
	}
	return chase
}

func (b *Bot) nearest(w *World) (rival *Fighter) {
	least := fixed.Max
	for p := range w.Fighters {
		f := &w.Fighters[p]
		if distance := f.Pos.Dist(w.Fighters[b.player].Pos); p != int(b.player) && f.OnStage() && distance < least {
			rival, least = f, distance
		}
	}
	return rival
}

func steer(right bool) Buttons {
	if right {
		return Right
	}
	return Left
}
