package entity

import "github.com/tandem/tandem"

// Neutral is the owner, in a [PlayerPool], of what belongs to no player.
const Neutral tandem.Player = -1

// PlayerPool is a [Pool] for entities that players name in commands. A rollback
// that adds or removes another owner's Create, or anyone's Destroy, does not change
// the ids that an owner is given. It holds for rollbacks of up to [tandem.MaxWindow]
// frames.
//
// Its ids work in a [Store], but not in one that also has another pool's.
type PlayerPool struct {
	// Neutral's, then each player's. A lane has every len(lanes)-th slot, which keeps
	// the slots low and so a Store small.
	lanes []lane
}

// lane is one owner's slots. The free ones form a queue, whose links are an index
// plus one, or 0 for none.
type lane struct {
	slots          []laneSlot
	oldest, newest uint32
}

type laneSlot struct {
	generation uint32 // odd while it is in use
	freedAt    uint32 // a frame's low bits
	next       uint32
}

// Create returns a new ID for owner, which is a player or [Neutral]. It takes the
// owner's slot that has been free longest, if that is more than [tandem.MaxWindow]
// frames, and else its next unused one.
//
// The first call shares the [MaxEntities] slots equally among Neutral and the players
// in t.Inputs. Create returns None if owner has no slot to take, or is not one of
// those, or if the first t has no players.
func (p *PlayerPool) Create(t *tandem.Tick, owner tandem.Player) ID {
	if len(p.lanes) == 0 && len(t.Inputs) > 0 {
		p.lanes = make([]lane, len(t.Inputs)+1)
	}
	if owner < Neutral || int(owner) >= len(p.lanes)-1 {
		return None
	}
	number, share := int(owner-Neutral), MaxEntities/len(p.lanes)
	l := &p.lanes[number]
	index, ok := l.reuse(t.Frame)
	if !ok {
		if index = len(l.slots); index < share {
			l.slots = append(l.slots, laneSlot{})
		}
	}
	if index >= share {
		return None
	}
	l.slots[index].generation++
	return makeID(uint32(index*len(p.lanes)+number), l.slots[index].generation)
}

// reuse takes the oldest free slot, once no rollback can undo its Destroy or put an
// earlier one before it.
func (l *lane) reuse(now tandem.Frame) (index int, ok bool) {
	slot := l.linked(l.oldest)
	if slot == nil || uint32(now)-slot.freedAt <= tandem.MaxWindow {
		return 0, false
	}
	index, l.oldest = int(l.oldest-1), slot.next
	return index, true
}

// linked returns nil at the queue's end, and for a slot that is missing or in use,
// which only a forged state links to.
func (l *lane) linked(link uint32) *laneSlot {
	if link-1 >= uint32(len(l.slots)) || l.slots[link-1].generation%2 == 1 {
		return nil
	}
	return &l.slots[link-1]
}

// find returns no lane unless id is alive.
func (p *PlayerPool) find(id ID) (l *lane, index uint32) {
	lanes := uint32(len(p.lanes))
	if lanes == 0 || !id.wellFormed() {
		return nil, 0
	}
	l, index = &p.lanes[id.slot()%lanes], id.slot()/lanes
	if index >= uint32(len(l.slots)) || l.slots[index].generation != id.generation() {
		return nil, 0
	}
	return l, index
}

// Alive reports whether id was created and not yet destroyed.
func (p *PlayerPool) Alive(id ID) bool {
	l, _ := p.find(id)
	return l != nil
}

// Owner returns whom id was created for, and whether it is alive. If it is not, the
// owner is [Neutral].
func (p *PlayerPool) Owner(id ID) (owner tandem.Player, alive bool) {
	if !p.Alive(id) {
		return Neutral, false
	}
	return Neutral + tandem.Player(id.slot()%uint32(len(p.lanes))), true
}

// Destroy ends id's life on t's frame, and reports whether it was alive. The caller
// removes its components.
func (p *PlayerPool) Destroy(t *tandem.Tick, id ID) bool {
	l, index := p.find(id)
	if l == nil {
		return false
	}
	generation := id.generation() + 1
	if generation != 0 { // a slot that has run out of generations retires
		if last := l.linked(l.newest); last != nil && l.linked(l.oldest) != nil {
			last.next = index + 1
		} else {
			l.oldest = index + 1
		}
		l.newest = index + 1
	}
	l.slots[index] = laneSlot{generation: generation, freedAt: uint32(t.Frame)}
	return true
}
