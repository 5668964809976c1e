package state

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
)

// A Map is encoded as its slice of entries, which is never nil and always in order. This file has
// what checking and naming it add to a slice's.

func (l *layout) key() *layout { return l.members[0].layout }

// keyAt returns the bytes of the key with which an entry begins, or nil if they are cut short.
func (l *layout) keyAt(entry []byte) []byte {
	key := l.key()
	size := int64(key.size)
	if len(entry) >= key.size && !key.flat {
		size += int64(binary.LittleEndian.Uint32(entry))
	}
	if size > int64(len(entry)) {
		return nil
	}
	return entry[:size]
}

func (l *layout) compareKeys(a, b []byte) int {
	switch {
	case l.kind == reflect.String:
		return bytes.Compare(a[lengthSize:], b[lengthSize:])
	case l.signed():
		return cmp.Compare(int64(l.decodeInteger(a)), int64(l.decodeInteger(b)))
	}
	return cmp.Compare(l.decodeInteger(a), l.decodeInteger(b))
}

func (l *layout) formatKey(key []byte) string {
	if l.kind == reflect.String {
		return l.formatString(string(key[lengthSize:]))
	}
	return l.formatInteger(l.decodeInteger(key))
}

func (c *checker) entries(entry *layout, count, depth int) bool {
	var last []byte
	for range count {
		start := c.offset
		if !c.values(entry, 1, depth) {
			return false
		}
		key := entry.keyAt(c.src[start:])
		if last != nil && entry.key().compareKeys(last, key) >= 0 {
			return c.fail(start, "a map's keys are out of order")
		}
		last = key
	}
	return true
}

// entries names each key by its place, so that two maps line up, and each value by its key.
func (in *inspector) entries(entry *layout, count, depth int) bool {
	name, value := string(in.path), entry.members[1]
	defer func() { in.path = append(in.path[:0], name...) }() // callers expect only its end to change
	for i := in.passOver(entry, count); i < count; i++ {
		key := entry.keyAt(in.src[in.offset:])
		size := len(key) + entry.members[0].padding
		if key == nil || size > len(in.src)-in.offset {
			return false
		}
		text := entry.key().formatKey(key)
		if in.path = fmt.Appendf(in.path[:0], "keys(%s)[%d]", name, i); !in.field("%s", size, func() string { return text }) {
			return false
		}
		if in.path = fmt.Appendf(in.path[:0], "%s[%s]", name, text); !in.value(value.layout, value.padding, depth) {
			return false
		}
	}
	return true
}
