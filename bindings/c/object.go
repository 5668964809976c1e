package main

// #include "border.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/tandem/tandem/bindings/internal/handle"
)

type id = C.uintptr_t

// object is what a handle stands for. It embeds a turnstile.
type object interface {
	turns() *turnstile
	// close runs once, as the last call.
	close() error
}

// turnstile lets calls from several threads take turns.
type turnstile struct {
	sync.Mutex
	closed bool
}

func (t *turnstile) turns() *turnstile { return t }

// kind holds the open objects of one type.
type kind[T object] struct {
	name  string
	table handle.Table[T]
}

func (k *kind[T]) stale(of id) error {
	if of == 0 {
		return errorf(C.TANDEM_ERROR_HANDLE, "the %s is NULL", k.name)
	}
	return errorf(C.TANDEM_ERROR_HANDLE, "the %s is closed, or is no %[1]s", k.name)
}

// open hands out what build makes.
func (k *kind[T]) open(out *id, build func() (T, error)) result {
	return guard(func() error {
		return put(k.name, out, func() (id, error) {
			made, err := build()
			if err != nil {
				return 0, blameArguments(err)
			}
			return id(k.table.Add(made)), nil
		})
	})
}

// enter waits for an object's turn, which the caller must unlock unless there is an error.
func (k *kind[T]) enter(of id) (T, error) {
	o, found := k.table.Get(uintptr(of))
	if !found {
		return o, k.stale(of)
	}
	turns := o.turns()
	if turns.Lock(); turns.closed {
		turns.Unlock()
		return o, k.stale(of)
	}
	return o, nil
}

// with runs call in an object's turn.
func (k *kind[T]) with(of id, call func(T) error) error {
	o, err := k.enter(of)
	if err != nil {
		return err
	}
	defer o.turns().Unlock()
	return call(o)
}

// call is with, for an export.
func (k *kind[T]) call(of id, call func(T) error) result {
	return guard(func() error { return k.with(of, call) })
}

func (k *kind[T]) close(of id) result {
	return k.call(of, func(o T) error {
		k.table.Remove(uintptr(of))
		o.turns().closed = true
		return o.close()
	})
}

// nth returns an item by a caller's index.
func nth[T any](items []T, index C.int32_t) (item T, err error) {
	switch {
	case index < 0:
		return item, badArgument("the index is %d", index)
	case int(index) >= len(items):
		return item, errNone
	}
	return items[index], nil
}

// next takes the first of the items that are yet to be read.
func next[T any](unread *[]T) (item T, err error) {
	if item, err = nth(*unread, 0); err == nil {
		*unread = (*unread)[1:]
	}
	return item, err
}

// withData is call for a request that copies a caller's bytes.
func withData[T object](k *kind[T], of id, what string, first unsafe.Pointer, length C.size_t, request func(T, []byte) error) result {
	return k.call(of, func(o T) error {
		data, err := borrowData(what, first, length)
		if err == nil {
			err = request(o, data)
		}
		return blameArguments(err)
	})
}
