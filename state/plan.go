package state

import (
	"reflect"
	"unsafe"
)

// step is one instruction of a plan: the flattened list of what to do with a
// value, which saving, checking and loading all follow.
type step struct {
	action  action
	offset  uintptr      // in memory
	count   int          // of bytes or values
	layout  *layout      // of the values
	omitted reflect.Type // of the field left out
}

type action uint8

const (
	copyBytes action = iota // count bytes that are the same in memory and encoded
	padBytes                // count zeros that are only in the encoding
	repeat                  // count values of layout
	convert                 // an integer whose width or byte order differs in memory
	text                    // a string
	list                    // a slice
	omit                    // a field that is left out
)

func newPlan(l *layout) []step {
	if l.copied() {
		return nil
	}
	switch l.kind {
	case reflect.String:
		return []step{{action: text}}
	case reflect.Slice:
		return []step{{action: list, layout: l}}
	case reflect.Array:
		return appendValues(nil, l.elem, 0, l.count)
	case reflect.Struct:
		var plan []step
		for _, m := range l.members {
			if m.layout == nil {
				if m.omitted.Size() > 0 {
					plan = append(plan, step{action: omit, offset: m.offset, omitted: m.omitted})
				}
				continue
			}
			plan = appendValues(plan, m.layout, m.offset, 1)
			if m.padding > 0 {
				plan = append(plan, step{action: padBytes, count: m.padding})
			}
		}
		return plan
	default:
		return []step{{action: convert, layout: l}}
	}
}

// appendValues adds the steps for count values of l at offset.
func appendValues(plan []step, l *layout, offset uintptr, count int) []step {
	switch {
	case count == 0 || l.stride == 0:
		return plan
	case l.mirror && !l.strict:
		return appendStep(plan, step{action: copyBytes, offset: offset, count: count * l.size})
	case count > 1 || l.copied():
		return appendStep(plan, step{action: repeat, offset: offset, count: count, layout: l})
	}
	for _, s := range l.plan {
		s.offset += offset
		plan = appendStep(plan, s)
	}
	return plan
}

// appendStep merges s into the last step if it carries on where that one ends.
func appendStep(plan []step, s step) []step {
	if len(plan) > 0 && (s.action == copyBytes || s.action == repeat) {
		last, stride := &plan[len(plan)-1], uintptr(1)
		if s.action == repeat {
			stride = s.layout.stride
		}
		if last.action == s.action && last.layout == s.layout && last.offset+uintptr(last.count)*stride == s.offset {
			last.count += s.count
			return plan
		}
	}
	return append(plan, s)
}

// sliceHeader is the memory of a slice of any type.
type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

func memory(at unsafe.Pointer, size int) []byte { return unsafe.Slice((*byte)(at), size) }

// index returns the address of the i-th value in a run that starts at first.
func (l *layout) index(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*l.stride)
}
