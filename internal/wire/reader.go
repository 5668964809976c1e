package wire

import (
	"encoding/binary"

	"github.com/tandem/tandem"
)

// reader consumes bytes. After a failure it yields zeros, so that a decoder
// checks once, at its end.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) require(ok bool) {
	if !ok {
		r.rest, r.failed = nil, true
	}
}

// end reports whether all was read, and nothing is left.
func (r *reader) end() error {
	if r.failed || len(r.rest) > 0 {
		return ErrMalformed
	}
	return nil
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.require(false)
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) tail() []byte { return r.take(len(r.rest)) }

func (r *reader) byte() byte {
	if len(r.rest) == 0 {
		r.failed = true
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

func (r *reader) bool() bool { return r.count(1) == 1 }

func (r *reader) uint16() uint16 { return uint16(r.byte()) | uint16(r.byte())<<8 }

func (r *reader) uint64() uint64 {
	if b := r.take(8); b != nil {
		return binary.LittleEndian.Uint64(b)
	}
	return 0
}

func (r *reader) peer() tandem.PeerID { return tandem.PeerID(r.uint16()) }

func (r *reader) uvarint(most uint64) uint64 {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value > most {
		r.require(false)
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

func (r *reader) count(most int) int { return int(r.uvarint(uint64(most))) }

func (r *reader) frame() tandem.Frame { return tandem.Frame(r.uvarint(MaxFrame)) }

// offset reads a signed distance of at most MaxFrame.
func (r *reader) offset() int64 {
	zigzag := r.uvarint(2 * MaxFrame)
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// frameNear reads a frame that was written as its distance from base.
func (r *reader) frameNear(base tandem.Frame) tandem.Frame {
	f := base + tandem.Frame(r.offset())
	r.require(f >= 0 && f <= MaxFrame)
	return f
}

func (r *reader) bytes(most int) []byte { return r.take(r.count(most)) }

func appendCount[T ~int | ~int64 | ~uint8 | ~uint32](dst []byte, n T) []byte {
	return binary.AppendUvarint(dst, uint64(n))
}

func appendBytes[T string | []byte](dst []byte, b T) []byte {
	return append(appendCount(dst, len(b)), b...)
}

func appendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

func appendPeer(dst []byte, peer tandem.PeerID) []byte {
	return binary.LittleEndian.AppendUint16(dst, uint16(peer))
}
