package state

import (
	"encoding/binary"
	"fmt"
	"reflect"

	"github.com/tandem/tandem"
)

const (
	lengthSize = 4         // bytes before a string or slice
	nilLength  = 1<<32 - 1 // the length of a nil slice
	maxDepth   = 1000      // of slices within slices
)

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// layout is how one Go type lies in memory and in the encoding.
type layout struct {
	typ    reflect.Type
	kind   reflect.Kind
	stride uintptr // bytes in memory
	size   int     // bytes encoded; the minimum, unless flat
	align  int     // of the encoding, within a flat struct

	flat   bool // holds no string or slice, so every value has the same size
	mirror bool // flat, and memory is laid out just as the encoding is
	strict bool // loading must check the bytes, since not all of the right size are valid
	omits  bool // has a field that is left out
	keyed  bool // is a Map's slice of entries

	elem    *layout // of an array or slice
	count   int     // of an array
	members []member

	mask mask   // of a small, strict mirror
	plan []step // of whatever is not copied whole
}

// member is a field of a struct.
type member struct {
	name    string
	offset  uintptr
	layout  *layout      // nil if left out
	omitted reflect.Type // nil if saved
	padding int          // zero bytes after it in the encoding
}

// copied reports whether any run of values is saved and loaded as one block.
func (l *layout) copied() bool { return l.mirror && (!l.strict || l.mask != nil) }

func (l *layout) signed() bool { return l.kind >= reflect.Int && l.kind <= reflect.Int64 }

func (l *layout) float() bool { return l.kind == reflect.Float32 || l.kind == reflect.Float64 }

// floatRule says whether a type may hold float32 and float64.
type floatRule bool

const refuseFloats, takeFloats floatRule = false, true

type compiler struct {
	floats  floatRule
	layouts map[reflect.Type]*layout
	// A type can contain itself only through a slice, so slices' elements wait
	// until the types around them are complete.
	waiting []waitingSlice
}

type waitingSlice struct {
	layout *layout
	path   string
}

func compile(typ reflect.Type, floats floatRule) (*layout, error) {
	c := compiler{floats: floats, layouts: map[reflect.Type]*layout{}}
	name := typ.Name()
	if name == "" {
		name = "value"
	}
	root, err := c.layoutOf(typ, name)
	for i := 0; err == nil && i < len(c.waiting); i++ {
		slice, path := c.waiting[i].layout, c.waiting[i].path
		slice.elem, err = c.layoutOf(slice.typ.Elem(), path+"[]")
		if err == nil && slice.elem.size == 0 && slice.elem.stride > 0 {
			// Four bytes of length could otherwise demand any amount of memory.
			err = refuse(path, slice.typ, "every field of its elements is left out; save a count")
		}
	}
	return root, err
}

func (c *compiler) layoutOf(typ reflect.Type, path string) (*layout, error) {
	if l := c.layouts[typ]; l != nil {
		return l, nil
	}
	l := &layout{typ: typ, kind: typ.Kind(), stride: typ.Size(), align: 1, flat: true}
	var err error
	switch l.kind {
	case reflect.Bool:
		l.size, l.mirror, l.strict = 1, true, true
	case reflect.Float32, reflect.Float64:
		if c.floats == refuseFloats {
			return nil, refuse(path, typ, "floating point differs between machines; use fixed.Num, "+
				"or state.FloatGame or NewFloatCodec with package authority")
		}
		fallthrough // Its bits move as an unsigned integer's, so no CPU can alter a NaN.
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		l.size, l.align = int(l.stride), int(l.stride)
		l.mirror = littleEndian || l.size == 1
	case reflect.Int, reflect.Uint:
		l.size, l.align = 8, 8
		l.mirror, l.strict = littleEndian && l.stride == 8, l.stride < 8
	case reflect.Slice:
		l.keyed = typ.Elem().Implements(reflect.TypeFor[mapEntry]())
		c.waiting = append(c.waiting, waitingSlice{l, path})
		fallthrough
	case reflect.String:
		l.size, l.flat, l.strict = lengthSize, false, true
	case reflect.Array:
		err = c.layOutArray(l, path)
	case reflect.Struct:
		err = c.layOutStruct(l, path)
	case reflect.Complex64, reflect.Complex128:
		err = refuse(path, typ, "a complex number is floating point; use a struct of its two parts")
	case reflect.Map:
		err = refuse(path, typ, "a map has no fixed order; use a state.Map or a slice")
	default:
		err = refuse(path, typ, "it refers to memory outside the state; use a value or an index")
	}
	if err != nil {
		return nil, err
	}
	l.mask = newMask(l)
	l.plan = newPlan(l)
	c.layouts[typ] = l
	return l, nil
}

func (c *compiler) layOutArray(l *layout, path string) error {
	elem, err := c.layoutOf(l.typ.Elem(), path+"[]")
	if err != nil {
		return err
	}
	l.elem, l.count = elem, l.typ.Len()
	if elem.size > 0 && l.count > tandem.MaxState/elem.size {
		return tooLarge(path)
	}
	l.size, l.align = l.count*elem.size, elem.align
	l.flat, l.mirror, l.strict, l.omits = elem.flat, elem.mirror, elem.strict, elem.omits
	return nil
}

func (c *compiler) layOutStruct(l *layout, path string) error {
	for field := range l.typ.Fields() {
		m := member{name: field.Name, offset: field.Offset}
		switch tag := field.Tag.Get("state"); {
		case tag == "-" || field.Name == "_":
			m.omitted, l.omits = field.Type, l.omits || field.Type.Size() > 0
		case tag != "":
			return fmt.Errorf(`state: %s.%s has the tag state:%q, but the only tag is state:"-"`, path, field.Name, tag)
		default:
			var err error
			m.layout, err = c.layoutOf(field.Type, path+"."+field.Name)
			if err != nil {
				return err
			}
			l.flat = l.flat && m.layout.flat
			l.strict = l.strict || m.layout.strict
			l.omits = l.omits || m.layout.omits
		}
		l.members = append(l.members, m)
	}
	return l.placeMembers(path)
}

// placeMembers aligns a flat struct's fields as a 64-bit machine does, so that
// on most machines an array of them is its own encoding. Others are packed.
func (l *layout) placeMembers(path string) error {
	var previous *member // the last one that took room
	padTo := func(align int) {
		if gap := -l.size & (align - 1); gap > 0 && l.flat {
			previous.padding += gap
			l.size, l.strict = l.size+gap, true
		}
	}
	l.mirror = l.flat && !l.omits
	for i := range l.members {
		m := &l.members[i]
		if m.layout == nil || m.layout.size == 0 {
			continue
		}
		padTo(m.layout.align)
		l.mirror = l.mirror && m.layout.mirror && m.offset == uintptr(l.size)
		l.size, l.align, previous = l.size+m.layout.size, max(l.align, m.layout.align), m
		if l.size > tandem.MaxState {
			return tooLarge(path)
		}
	}
	padTo(l.align)
	l.mirror = l.mirror && l.stride == uintptr(l.size)
	return nil
}

func refuse(path string, typ reflect.Type, why string) error {
	return fmt.Errorf("state: cannot save %s (%v): %s, or leave it out with the tag `state:\"-\"`", path, typ, why)
}

func tooLarge(path string) error {
	return fmt.Errorf("state: %s is over the limit of %d bytes", path, tandem.MaxState)
}
