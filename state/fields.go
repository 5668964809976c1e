package state

import (
	"encoding/binary"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tandem/tandem"
)

const maxPrinted = 256 // bytes of a string

func (l *layout) inspect(src []byte, offset int) iter.Seq[tandem.Field] {
	return func(yield func(tandem.Field) bool) {
		in := inspector{src: src, from: offset, yield: yield}
		in.value(l, 0, 0)
	}
}

// inspector walks an encoding that may be malformed. Its methods return false to
// end the walk.
type inspector struct {
	src    []byte
	offset int
	from   int // fields that end by here are passed over
	path   []byte
	yield  func(tandem.Field) bool
}

// value walks one value, whose last field takes on the padding that follows it.
func (in *inspector) value(l *layout, padding, depth int) bool {
	if l.size == 0 {
		return true
	}
	switch l.kind {
	case reflect.Struct:
		return in.members(l, padding, depth)
	case reflect.Array:
		return in.elements(l.elem, l.count, padding, depth)
	}
	rest := in.src[in.offset:]
	if len(rest) < l.size+padding {
		return false
	}
	if l.flat {
		return in.field("%s", l.size+padding, func() string { return l.formatInteger(l.decodeInteger(rest)) })
	}
	length := binary.LittleEndian.Uint32(rest)
	switch rest = rest[lengthSize:]; {
	case l.kind == reflect.String:
		return int64(length) <= int64(len(rest)) &&
			in.field("%s", lengthSize+int(length), func() string { return l.formatString(string(rest[:length])) })
	case length == nilLength:
		return in.field("len(%s)", lengthSize, func() string { return "nil" })
	case !in.field("len(%s)", lengthSize, func() string { return fmt.Sprint(length) }) || length > tandem.MaxState || depth >= maxDepth:
		return false
	case l.keyed:
		return in.entries(l.elem, int(length), depth+1)
	default:
		return in.elements(l.elem, int(length), 0, depth+1)
	}
}

func (in *inspector) members(l *layout, padding, depth int) bool {
	parent, end := len(in.path), in.offset+l.size
	for _, m := range l.members {
		if m.layout == nil {
			continue
		}
		in.path = in.path[:parent]
		if !m.layout.keyed { // a Map's entries go by the Map's own name
			if parent > 0 {
				in.path = append(in.path, '.')
			}
			in.path = append(in.path, m.name...)
		}
		if l.flat && in.offset+m.layout.size+m.padding == end {
			m.padding += padding
		}
		if !in.value(m.layout, m.padding, depth) {
			return false
		}
	}
	return true
}

func (in *inspector) elements(elem *layout, count, padding, depth int) bool {
	if elem.size == 0 || count == 0 {
		return true
	}
	parent := len(in.path)
	for i := in.passOver(elem, count); i < count; i++ {
		in.path = append(strconv.AppendInt(append(in.path[:parent], '['), int64(i), 10), ']')
		after := 0
		if i == count-1 {
			after = padding
		}
		if !in.value(elem, after, depth) {
			return false
		}
	}
	return true
}

// passOver skips the elements that end before the first field that is wanted, if they have one size.
func (in *inspector) passOver(elem *layout, count int) (passed int) {
	if elem.flat && in.from > in.offset {
		passed = max(min((min(in.from, len(in.src))-in.offset)/elem.size, count-1), 0)
		in.offset += passed * elem.size
	}
	return passed
}

func (in *inspector) field(pathFormat string, size int, value func() string) bool {
	start := in.offset
	in.offset += size
	return in.offset <= in.from ||
		in.yield(tandem.Field{Path: fmt.Sprintf(pathFormat, in.path), Offset: start, Size: size, Value: value()})
}

func (l *layout) formatInteger(bits uint64) string {
	isBool := l.kind == reflect.Bool
	if l.fits(bits) && (!isBool || bits <= 1) {
		value := reflect.New(l.typ)
		l.storeInteger(value.UnsafePointer(), bits)
		if text, ok := callString(value); ok {
			return text
		}
		if isBool {
			return strconv.FormatBool(bits == 1)
		}
	}
	if l.float() {
		return formatFloat(bits, l.size)
	}
	if l.signed() {
		return strconv.FormatInt(int64(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

func (l *layout) formatString(s string) string {
	value := reflect.New(l.typ)
	value.Elem().SetString(s)
	if text, ok := callString(value); ok {
		return text
	}
	return quote(s)
}

// callString uses the type's String method, if it has one that can cope with
// the value: a peer's bytes may hold an enum that is off the end of its table.
func callString(pointer reflect.Value) (text string, ok bool) {
	stringer, has := reflect.TypeAssert[fmt.Stringer](pointer)
	if !has {
		return "", false
	}
	defer func() { _ = recover() }()
	text = stringer.String()
	unprintable := func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }
	if text == "" || len(text) > maxPrinted || strings.ContainsFunc(text, unprintable) {
		text = quote(text)
	}
	return text, true
}

func quote(s string) string {
	if len(s) > maxPrinted {
		return fmt.Sprintf("%q... (%d bytes)", s[:maxPrinted], len(s))
	}
	return strconv.Quote(s)
}
