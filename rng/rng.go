// Package rng is a random number generator that lives in game state.
//
// A [Rand] is four integers and nothing else, so it is saved, hashed and rolled
// back with the struct that holds it. Its draws are the same on every platform,
// whatever the size of int; they are part of the replay format and never change
// between releases. No argument makes a method panic or hang.
//
// The generator is Blackman and Vigna's xoshiro256**, filled by SplitMix64. It
// is not cryptographic: every peer can compute every future draw.
package rng

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

// Rand is a generator. A copy continues with the same draws as the original.
// The zero value draws as New(0) does.
//
// *Rand is a math/rand/v2 Source, but only the methods here are frozen: that
// package's may differ between Go releases and between platforms.
type Rand struct{ s0, s1, s2, s3 uint64 }

// New returns the generator for seed, usually the match's.
func New(seed uint64) Rand {
	mix := splitMix(seed)
	return Rand{mix.next(), mix.next(), mix.next(), mix.next()}
}

// Stream returns one of 2⁶⁴ generators for seed, independent of each other and
// of New(seed). Give one to each system or player, and an extra draw for loot
// will not change the weather. No two pairs of seed and id start alike.
func Stream(seed, id uint64) Rand {
	mix := splitMix(seed)
	first := mix.next()
	mix = splitMix(first + id)
	mix = splitMix(mix.next())
	return Rand{first, mix.next(), mix.next(), mix.next()}
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	if r.s0|r.s1|r.s2|r.s3 == 0 {
		*r = New(0) // xoshiro never enters this state, and would never leave it
	}
	s0, s1, s2, s3 := r.s0, r.s1, r.s2^r.s0, r.s3^r.s1
	r.s0, r.s1, r.s2, r.s3 = s0^s3, s1^s2, s2^s1<<17, bits.RotateLeft64(s3, 45)
	return bits.RotateLeft64(s1*5, 7) * 9
}

const encodedSize = 32

// AppendBinary appends the state to dst as four little-endian words, for a game
// that writes its own AppendState. The error is always nil.
func (r Rand) AppendBinary(dst []byte) ([]byte, error) {
	for _, word := range [...]uint64{r.s0, r.s1, r.s2, r.s3} {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst, nil
}

// MarshalBinary returns the 32 bytes of [Rand.AppendBinary].
func (r Rand) MarshalBinary() ([]byte, error) { return r.AppendBinary(nil) }

// UnmarshalBinary restores the state from the 32 bytes of [Rand.AppendBinary].
// Any other length is an error and leaves r unchanged.
func (r *Rand) UnmarshalBinary(src []byte) error {
	if len(src) != encodedSize {
		return fmt.Errorf("rng: state is %d bytes, want %d", len(src), encodedSize)
	}
	word := binary.LittleEndian.Uint64
	*r = Rand{word(src), word(src[8:]), word(src[16:]), word(src[24:])}
	return nil
}

// splitMix is the state of a SplitMix64 generator.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
