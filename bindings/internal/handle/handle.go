// Package handle names Go values by numbers, which C may keep and get wrong.
package handle

import (
	"sync"
	"sync/atomic"
)

// issued is shared by all tables, so that a handle of one kind is unknown to another.
var issued atomic.Uintptr

// Table holds values until they are removed. It never gives out 0, nor a number that any
// table has given before, so a stale handle finds nothing. The zero value is ready, and is safe
// for concurrent use.
type Table[T any] struct {
	mu     sync.RWMutex
	values map[uintptr]T
}

// Add returns a new handle for value. It is aligned as a pointer would be.
func (t *Table[T]) Add(value T) uintptr {
	const alignment = 16
	id := issued.Add(alignment)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.values == nil {
		t.values = map[uintptr]T{}
	}
	t.values[id] = value
	return id
}

// Get returns the value that has a handle.
func (t *Table[T]) Get(id uintptr) (T, bool) {
	t.mu.RLock()
	value, found := t.values[id]
	t.mu.RUnlock()
	return value, found
}

// Remove is Get, after which the handle is stale.
func (t *Table[T]) Remove(id uintptr) (T, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, found := t.values[id]
	delete(t.values, id)
	return value, found
}
