package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
)

// Clearance is how far a new building must be from every other.
const Clearance = 5 * fixed.Half

// act lets each unit do what touches others. The dead are removed only afterwards,
// so blows on one frame trade.
func (w *World) act(t *tandem.Tick) {
	// The grid does not know of a building founded on this frame, so a second
	// worker waits for the next.
	founded := false
	for row := range w.Units.Len() {
		u := &w.Units.Values()[row]
		if u.Unbuilt > 0 {
			u.Unbuilt--
			if u.Unbuilt == 0 {
				emit(t, Completed, w.Units.IDs()[row], w.Pos[row], u.Owner)
			}
			continue
		}
		if u.Wait > 0 {
			u.Wait--
		}
		if w.Clock%Rate == 0 {
			player := &w.Players[u.Owner]
			player.Gold = min(player.Gold+int32(u.Kind.Spec().Income), maxGold)
		}
		switch {
		case u.Wait > 0:
		case u.Queued > 0:
			w.recruit(t, u, w.Pos[row])
		case u.Order != Building:
			if w.inRange[row] {
				w.strike(u)
			}
		case !founded && w.Pos[row].Within(u.Goal, arm):
			founded = w.found(u)
		}
	}
}

func (w *World) strike(u *Unit) {
	if victim := w.Units.Get(u.Target); victim != nil {
		victim.Health = max(victim.Health-u.Kind.Spec().Damage, 0)
		u.Wait = Rate
	}
}

// recruit lets the next unit out of a building, as soon as there is room for it.
func (w *World) recruit(t *tandem.Tick, building *Unit, at fixed.Vec2) {
	owner, kind := building.Owner, building.Making
	if !w.hasRoom(owner) {
		return
	}
	building.Queued--
	if building.Queued > 0 {
		building.Wait = kind.Spec().Frames
	}
	door := at.Add(fixed.Vec2{X: arm}.Rotate(w.rand.FixedRange(0, fixed.TwoPi)))
	emit(t, Completed, w.spawn(owner, kind, door), door, owner)
}

// found ends a worker's errand, and reports whether a building came of it.
func (w *World) found(worker *Unit) bool {
	owner, kind, site := worker.Owner, worker.Making, worker.Goal
	worker.Order, worker.Making = Idle, 0
	units := w.Units.Values()
	_, taken := w.grid.Nearest(site, Clearance, func(row int) bool { return units[row].Kind.IsBuilding() })
	if taken || !w.hasRoom(owner) || !w.pay(owner, kind) {
		return false
	}
	if building := w.Units.Get(w.spawn(owner, kind, site)); building != nil {
		building.Unbuilt = kind.Spec().Frames
	}
	return true
}

func (w *World) hasRoom(owner uint8) bool {
	return w.Players[owner].Units < w.Supply && w.Units.Len() < maxUnits
}

func (w *World) pay(owner uint8, kind Kind) bool {
	player, cost := &w.Players[owner], int32(kind.Spec().Cost)
	if player.Gold < cost {
		return false
	}
	player.Gold -= cost
	return true
}
