package state

import (
	"encoding/binary"
	"fmt"

	"github.com/tandem/tandem"
)

// checker walks an encoding before any of it is loaded, so that a load which
// starts cannot fail, and allocates only for elements that are really there.
type checker struct {
	src     []byte
	offset  int
	problem string // what is wrong at offset
}

const (
	cutShort = "the data ends too soon"
	strayBit = "a bool is neither 0 nor 1, or padding is not 0"
)

func (l *layout) check(src []byte) error {
	if len(src) > tandem.MaxState {
		return &tandem.LimitError{What: "state size", Got: len(src), Max: tandem.MaxState}
	}
	c := checker{src: src}
	if !c.values(l, 1, 0) {
		return l.loadError(src, c.offset, c.problem)
	}
	if c.offset < len(src) {
		return fmt.Errorf("state: cannot load %v: it ends at byte %d of %d", l.typ, c.offset, len(src))
	}
	return nil
}

// loadError stands apart from check because its loop allocates.
func (l *layout) loadError(src []byte, offset int, problem string) error {
	where := fmt.Sprintf("byte %d of %d", offset, len(src))
	for field := range l.inspect(src, offset) {
		where += fmt.Sprintf(" (%.200s)", field.Path)
		break
	}
	return fmt.Errorf("state: cannot load %v: at %s, %s", l.typ, where, problem)
}

func (c *checker) fail(offset int, problem string) bool {
	c.offset, c.problem = offset, problem
	return false
}

func (c *checker) has(size int64) bool {
	return size <= int64(len(c.src)-c.offset) || c.fail(len(c.src), cutShort)
}

func (c *checker) values(l *layout, count, depth int) bool {
	if !c.has(int64(count) * int64(l.size)) {
		return false
	}
	if !l.strict || l.size == 0 || l.copied() {
		start := c.offset
		c.offset += count * l.size
		if l.mask != nil {
			if stray := l.mask.firstStray(c.src[start:c.offset]); stray >= 0 {
				return c.fail(start+stray, strayBit)
			}
		}
		return true
	}
	for range count {
		for i := range l.plan {
			if !c.step(&l.plan[i], depth) {
				return false
			}
		}
	}
	return true
}

func (c *checker) step(s *step, depth int) bool {
	start := c.offset
	switch s.action {
	case copyBytes:
		return c.skip(int64(s.count))
	case padBytes:
		return c.skip(int64(s.count)) && (string(c.src[start:c.offset]) == string(zeros[:s.count]) || c.fail(start, strayBit))
	case repeat:
		return c.values(s.layout, s.count, depth)
	case convert:
		return c.skip(int64(s.layout.size)) && (s.layout.fits(s.layout.decodeInteger(c.src[start:])) ||
			c.fail(start, "the number is too large for this machine's 32-bit int"))
	case text:
		return c.skip(lengthSize) && c.skip(int64(binary.LittleEndian.Uint32(c.src[start:])))
	case list:
		if !c.skip(lengthSize) {
			return false
		}
		switch length := binary.LittleEndian.Uint32(c.src[start:]); {
		case depth >= maxDepth:
			return c.fail(start, fmt.Sprintf("slices nest over the limit of %d deep", maxDepth))
		case length == nilLength && !s.layout.keyed:
		case length > tandem.MaxState:
			return c.fail(start, fmt.Sprintf("a length of %d is over the limit of %d", length, tandem.MaxState))
		case s.layout.keyed:
			return c.entries(s.layout.elem, int(length), depth+1)
		default:
			return c.values(s.layout.elem, int(length), depth+1)
		}
	}
	return true
}

func (c *checker) skip(size int64) bool {
	if !c.has(size) {
		return false
	}
	c.offset += int(size)
	return true
}
