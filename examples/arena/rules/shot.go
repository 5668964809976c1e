package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// The Kinds of arena's [tandem.Effect]s. An effect's ID is the shooter.
const (
	Shot int32 = iota + 1 // see [Path]
	Hit                   // Args[0] is the victim
	Kill                  // likewise
)

// fire judges a shot against the bodies as the shooter saw them. A partial world
// has no past, so a client predicts the shot and leaves the hit to the server.
func (w *World) fire(t *tandem.Tick, p int, controls Controls) {
	shooter := &w.Fighters[p]
	shooter.wait = reloadFrames
	direction := fixed.Vec2{X: fixed.One}.Rotate(controls.Aim)
	length, victim := reach(shooter.At, direction, sight), -1

	from, to, fraction := w.past.Seen(controls.Lag)
	for other := range min(len(from), len(to), len(w.Fighters)) {
		seen := from[other].Toward(to[other], fraction)
		if other == p || !seen.Alive || !w.Fighters[other].Alive {
			continue
		}
		offset := seen.At.Sub(shooter.At)
		if along := offset.Dot(direction); along >= 0 && along < length+stride && offset.Cross(direction).Abs() <= radius {
			length, victim = along-stride, other
		}
	}
	end := shooter.At.Add(direction.Scale(max(length, 0)))
	t.Emit(tandem.Effect{Kind: Shot, ID: int32(p), Args: [3]int32{pack(shooter.At), pack(end)}})
	if victim >= 0 {
		w.wound(t, p, victim)
	}
}

func (w *World) wound(t *tandem.Tick, shooter, victim int) {
	f, kind := &w.Fighters[victim], Hit
	f.Health--
	if f.Health <= 0 {
		f.Body, f.wait, kind = Body{}, respawnFrames, Kill
		f.Deaths++
		w.Fighters[shooter].Kills++
	}
	t.Emit(tandem.Effect{Kind: kind, ID: int32(shooter), Args: [3]int32{int32(victim)}})
}

// Toward is the body a fraction of the way to a later one. Drawing and shots both
// use it, so that they agree. Nobody glides to a death, or to a new life.
func (b Body) Toward(later Body, fraction fixed.Num) Body {
	if b.Alive && later.Alive && b.At.Within(later.At, speed*rewindFrames) {
		b.At = b.At.Lerp(later.At, fraction)
	}
	return b
}

// Path returns where a Shot began and ended.
func Path(shot tandem.Effect) (from, to fixed.Vec2) {
	return unpack(shot.Args[0]), unpack(shot.Args[1])
}

// pack fits a point of the floor into one of an effect's Args, in 256ths of a tile.
func pack(at fixed.Vec2) int32 { return int32(at.X>>8)<<16 | int32(at.Y>>8) }

func unpack(point int32) fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(point>>16) << 8, Y: fixed.Num(point&0xFFFF) << 8}
}
