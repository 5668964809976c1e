package state

import (
	"iter"
	"slices"
	"sort"
)

// Key is what a [Map] can be keyed by.
type Key interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~string
}

// Map is a map that a state can hold. It keeps its entries in the order of their keys, so maps with
// the same contents have the same bytes, and a desync report names an entry as in Stock["wood"].
//
// Get takes logarithmic time. To add or delete a key moves the entries after it. The zero value is
// empty and ready. Like a slice, a copy shares its entries with the original.
type Map[K Key, V any] struct{ entries []entry[K, V] }

type entry[K Key, V any] struct {
	key   K
	value V
}

// mapEntry marks the elements of a Map's slice, which a game cannot name or embed.
type mapEntry interface{ isMapEntry() }

func (entry[K, V]) isMapEntry() {}

func (m *Map[K, V]) find(key K) (i int, found bool) {
	i = sort.Search(len(m.entries), func(i int) bool { return m.entries[i].key >= key })
	return i, i < len(m.entries) && m.entries[i].key == key
}

// Len returns the number of entries.
func (m *Map[K, V]) Len() int { return len(m.entries) }

// Get returns key's value, or the zero value and false.
func (m *Map[K, V]) Get(key K) (value V, ok bool) {
	if i, found := m.find(key); found {
		return m.entries[i].value, true
	}
	return value, false
}

// At returns key's value to change in place, and first adds a zero one if there is none. The
// pointer is valid until a key is next added or deleted, or the state is loaded.
func (m *Map[K, V]) At(key K) *V {
	i, found := m.find(key)
	if !found {
		m.entries = slices.Insert(m.entries, i, entry[K, V]{key: key})
	}
	return &m.entries[i].value
}

// Set adds or replaces key's value.
func (m *Map[K, V]) Set(key K, value V) { *m.At(key) = value }

// Delete removes key, and reports whether it was there.
func (m *Map[K, V]) Delete(key K) bool {
	i, found := m.find(key)
	if found {
		m.entries = slices.Delete(m.entries, i, i+1)
	}
	return found
}

// Clear removes every entry.
func (m *Map[K, V]) Clear() { m.entries = slices.Delete(m.entries, 0, len(m.entries)) }

// All yields the entries by ascending key; strings compare by their bytes. The loop may add and
// delete any keys, and always goes on with the next greater one.
func (m *Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := 0; i < len(m.entries); {
			key := m.entries[i].key
			if !yield(key, m.entries[i].value) {
				return
			}
			stays := i < len(m.entries) && m.entries[i].key == key
			if !stays {
				i, stays = m.find(key)
			}
			if stays {
				i++
			}
		}
	}
}
