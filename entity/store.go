package entity

import "iter"

// Store keeps one T for each of some entities, in rows without gaps. A new entity
// takes the next row, and a removed one's row goes to the last. The order thus
// depends only on the calls made, and stores that get the same calls line up.
//
// Pointers, slices and row numbers are valid until the next Set, Remove or load.
type Store[T any] struct {
	values []T
	ids    []ID
	rows   []uint32 // by slot: the row plus one, or 0
}

// Len returns the number of rows.
func (s *Store[T]) Len() int { return min(len(s.values), len(s.ids)) }

// Values returns the components by row, to read or change in place.
func (s *Store[T]) Values() []T { return s.values[:s.Len():s.Len()] }

// IDs returns the entities by row. The caller must not change them.
func (s *Store[T]) IDs() []ID { return s.ids[:s.Len():s.Len()] }

// rowOfSlot finds the row of whichever generation holds a slot.
func (s *Store[T]) rowOfSlot(slot uint32) (row int, ok bool) {
	if slot >= uint32(len(s.rows)) || s.rows[slot]-1 >= uint32(s.Len()) {
		return 0, false
	}
	return int(s.rows[slot] - 1), true
}

// Row finds id's row. Any id may be asked for, such as one from a command.
func (s *Store[T]) Row(id ID) (row int, ok bool) {
	if row, ok = s.rowOfSlot(id.slot()); ok && s.ids[row] == id {
		return row, true
	}
	return 0, false
}

// Get returns id's component, or nil if it has none.
func (s *Store[T]) Get(id ID) *T {
	if row, ok := s.Row(id); ok {
		return &s.values[row]
	}
	return nil
}

// Set adds or replaces id's component, also one that an earlier entity in its slot
// left behind. It does nothing and reports false if a later entity has one, or if
// no Pool could have given id.
func (s *Store[T]) Set(id ID, value T) bool {
	if !id.wellFormed() {
		return false
	}
	if row, ok := s.rowOfSlot(id.slot()); ok {
		if s.ids[row].generation() > id.generation() {
			return false
		}
		s.ids[row], s.values[row] = id, value
		return true
	}
	for uint32(len(s.rows)) <= id.slot() {
		s.rows = append(s.rows, 0)
	}
	row := s.Len()
	s.ids, s.values = append(s.ids[:row], id), append(s.values[:row], value)
	s.rows[id.slot()] = uint32(row + 1)
	return true
}

// Remove deletes id's component, and reports whether it had one.
func (s *Store[T]) Remove(id ID) bool {
	row, ok := s.Row(id)
	if !ok {
		return false
	}
	last := s.Len() - 1
	if moved := s.ids[last].slot(); moved < uint32(len(s.rows)) {
		s.rows[moved] = uint32(row + 1)
	}
	s.rows[id.slot()] = 0
	s.ids[row], s.values[row] = s.ids[last], s.values[last]
	clear(s.values[last:])
	s.ids, s.values = s.ids[:last], s.values[:last]
	return true
}

// All yields each entity and its component, from the last row to the first. The
// loop may therefore remove the entity that it is at, or add new ones, which it
// will not visit.
func (s *Store[T]) All() iter.Seq2[ID, *T] {
	return func(yield func(ID, *T) bool) {
		for row := s.Len() - 1; row >= 0; row = min(row, s.Len()) - 1 {
			if !yield(s.ids[row], &s.values[row]) {
				return
			}
		}
	}
}
