package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/fixed"
)

// SeenBy returns what p may know: p's own fighter, the bodies in its sight, and all
// scores. It has neither the past nor the random numbers that place new lives. A spectator
// has no fighter, and sees every body.
func (w *World) SeenBy(p tandem.Player) *World {
	view := &World{Fighters: make([]Fighter, len(w.Fighters)), partial: true, viewer: int32(p)}
	watches := p == authority.Spectator
	for other, f := range w.Fighters {
		view.Fighters[other] = Fighter{Present: f.Present, Kills: f.Kills, Deaths: f.Deaths}
		if f.Alive && (watches || w.Fighters[p].sees(f.At)) {
			view.Fighters[other].Body = f.Body
		}
	}
	if !watches {
		view.Fighters[p] = w.Fighters[p]
	}
	return view
}

// Reveals reports whether p may know of an effect: of a shot fired in sight, of a
// hit given or taken, and of any kill. A spectator may know of all.
func (w *World) Reveals(p tandem.Player, effect tandem.Effect) bool {
	switch {
	case p == authority.Spectator, effect.ID == int32(p), effect.Kind == Kill:
		return true
	case effect.Kind == Hit:
		return effect.Args[0] == int32(p)
	}
	from, _ := Path(effect)
	return w.Fighters[p].sees(from)
}

func (b Body) sees(at fixed.Vec2) bool { return b.Alive && Sees(b.At, at) }

// Nearest returns the way from p's fighter to the closest other in its sight, if any.
func Nearest(fighters []Fighter, p tandem.Player) (way fixed.Vec2, found bool) {
	own := fighters[p]
	for other, f := range fighters {
		offset := f.At.Sub(own.At)
		inSight := other != int(p) && f.Alive && own.sees(f.At)
		if inSight && (!found || offset.Len() < way.Len()) {
			way, found = offset, true
		}
	}
	return way, found
}
