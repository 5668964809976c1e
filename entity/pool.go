// Package entity holds the things of a big simulation, in an order that is the
// same on every machine.
//
// A [Pool] hands out generational ids, and a [PlayerPool] ones that players can name
// under rollback. A [Store] keeps one type of component in a dense slice, a [Grid]
// finds points near a place, and [Workers] spreads a loop over the cores. Every zero
// value is ready to use.
//
// Pools, stores and grids are plain integers and slices, so package state saves
// them as fields of a world. No method panics or hangs on a forged state.
package entity

import "fmt"

// MaxEntities is how many slots a Pool has.
const MaxEntities = 1 << 22

// ID names an entity: a slot in its low 32 bits, and above them a generation that
// tells apart the entities that use the slot in turn. A pool never gives the same
// one twice, so an ID is safe to keep in a state. But a rollback undoes the giving:
// to send the ID of a predicted entity in a command, use a [PlayerPool].
type ID uint64

// None, the zero ID, names no entity.
const None ID = 0

func makeID(slot, generation uint32) ID { return ID(generation)<<32 | ID(slot) }
func (id ID) slot() uint32              { return uint32(id) }
func (id ID) generation() uint32        { return uint32(id >> 32) }

// wellFormed reports whether some Pool could have given id.
func (id ID) wellFormed() bool { return id.generation()%2 == 1 && id.slot() < MaxEntities }

// String gives "7v2" for the second entity in slot 7.
func (id ID) String() string {
	switch {
	case id == None:
		return "none"
	case !id.wellFormed():
		return fmt.Sprintf("%#x", uint64(id))
	}
	return fmt.Sprintf("%dv%d", id.slot(), id.generation()/2+1)
}

// Pool knows which entities exist.
type Pool struct {
	generations []uint32 // by slot; odd while it is in use
	free        []uint32
}

// Create returns a new ID, in the slot that was freed last or else the next unused
// one. It returns None if all [MaxEntities] slots are taken.
func (p *Pool) Create() ID {
	for len(p.free) > 0 {
		slot := p.free[len(p.free)-1]
		p.free = p.free[:len(p.free)-1]
		// Only a forged state lists a slot that is missing or in use.
		if slot < uint32(len(p.generations)) && p.generations[slot]%2 == 0 {
			p.generations[slot]++
			return makeID(slot, p.generations[slot])
		}
	}
	if len(p.generations) >= MaxEntities {
		return None
	}
	p.generations = append(p.generations, 1)
	return makeID(uint32(len(p.generations)-1), 1)
}

// Alive reports whether id was created and not yet destroyed.
func (p *Pool) Alive(id ID) bool {
	return id.wellFormed() && id.slot() < uint32(len(p.generations)) && p.generations[id.slot()] == id.generation()
}

// Destroy frees id's slot, and reports whether id was alive. The caller removes
// its components.
func (p *Pool) Destroy(id ID) bool {
	if !p.Alive(id) {
		return false
	}
	p.generations[id.slot()]++
	if p.generations[id.slot()] != 0 { // a slot that has run out of generations retires
		p.free = append(p.free, id.slot())
	}
	return true
}
