package nav

import (
	"math/bits"
	"slices"
)

// lanes is a grid's rows, or its columns, with a bit set for each open cell and a blocked border
// all round. A scan along a lane passes 64 cells at a time.
type lanes struct {
	words  []uint64
	stride int
}

// reset opens every cell.
func (l *lanes) reset(count, length int) {
	l.stride = (length + 2 + 63) / 64
	l.words = resize(l.words, (count+2)*l.stride)
	clear(l.words)
	for along := range int32(length) {
		l.flip(0, along)
	}
	for lane := 2; lane <= count; lane++ {
		copy(l.words[lane*l.stride:], l.words[l.stride:2*l.stride])
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func (l *lanes) locate(lane, along int32) (word int, bit uint) {
	return int(lane+1)*l.stride + int(uint32(along+1)/64), uint(along+1) % 64
}

func (l *lanes) flip(lane, along int32) {
	word, bit := l.locate(lane, along)
	l.words[word] ^= 1 << bit
}

func (l *lanes) open(lane, along int32) bool {
	word, bit := l.locate(lane, along)
	return l.words[word]>>bit&1 != 0
}

// scanUp returns how far it is from an open cell to the next one that is blocked, or at which a
// wall beside the lane ends. Only at such a turn can a shortest path need to leave the lane.
func (l *lanes) scanUp(lane, along int32) (distance int32, turns bool) {
	start, bit := l.locate(lane, along)
	var carryA, carryB uint64
	for word, ahead := start, ^uint64(1)<<bit; ; word, ahead = word+1, ^uint64(0) {
		own, a, b := l.words[word], l.words[word-l.stride], l.words[word+l.stride]
		if stops := (^own | a&^(a<<1|carryA) | b&^(b<<1|carryB)) & ahead; stops != 0 {
			at := bits.TrailingZeros64(stops)
			return int32((word-start)*64 + at - int(bit)), own>>at&1 != 0
		}
		carryA, carryB = a>>63, b>>63
	}
}

// scanDown is scanUp in the other direction.
func (l *lanes) scanDown(lane, along int32) (distance int32, turns bool) {
	start, bit := l.locate(lane, along)
	var carryA, carryB uint64
	for word, ahead := start, uint64(1)<<bit-1; ; word, ahead = word-1, ^uint64(0) {
		own, a, b := l.words[word], l.words[word-l.stride], l.words[word+l.stride]
		if stops := (^own | a&^(a>>1|carryA) | b&^(b>>1|carryB)) & ahead; stops != 0 {
			at := bits.Len64(stops) - 1
			return int32((start-word)*64 + int(bit) - at), own>>at&1 != 0
		}
		carryA, carryB = a<<63, b<<63
	}
}
