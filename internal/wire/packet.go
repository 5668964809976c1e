// Package wire turns packets and messages into structs and back, and does
// nothing else. Decoded slices point into the bytes that were decoded. JSON tags
// give a field's key in the golden vectors, where that is not its name.
package wire

import (
	"encoding/binary"
	"errors"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
)

// Protocol is the version of everything in this package.
const Protocol = 3

// ErrMalformed is every decoder's answer to bytes that no encoder here writes.
var ErrMalformed = errors.New("malformed packet")

// Kind is a packet's first byte. Values under 0x80 are a [Frame] packet's flags.
type Kind byte

const (
	KindFrame     Kind = 0
	KindHello     Kind = 0x80
	KindChunk     Kind = 0x81
	KindChunkAck  Kind = 0x82
	KindGoodbye   Kind = 0x83 // the sender's session is over; no body
	KindDismissal Kind = 0x84 // the sender has dropped the receiver; the body is its side's Members
	KindDetour    Kind = 0x85 // pass the enclosed packet on to the peer named
	KindDetoured  Kind = 0x86 // the enclosed packet comes from the peer named
)

// KindOf returns the kind of a packet that is not empty.
func KindOf(packet []byte) Kind {
	if packet[0] < byte(KindHello) {
		return KindFrame
	}
	return Kind(packet[0])
}

const (
	sealSize = 3
	// MaxSize leaves any packet room for a detour's envelope.
	MaxSize = tandem.MaxPacket - (1 + 2 + sealSize)
	// MaxUnsealed is the most that may be passed to Seal.
	MaxUnsealed = MaxSize - sealSize
	// MaxFrame keeps sums of frames far from overflow. It is 145 years at the top rate.
	MaxFrame = 1 << 40
)

// Key tells one direction of one link, between two runs, from all others. It is
// no secret and stops no forger: that is the transport's job.
type Key uint64

// NewKey derives the key of packets from one run to another.
func NewKey(from, to uint64) Key {
	return Key(xxh3.Hash(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, from), to)))
}

// Seal appends the check that binds packet to k.
func (k Key) Seal(packet []byte) []byte {
	check := xxh3.HashSeed(packet, uint64(k))
	return append(packet, byte(check), byte(check>>8), byte(check>>16))
}

// Open returns what lies between a sealed packet's kind and its check.
func (k Key) Open(packet []byte) ([]byte, error) {
	end := len(packet) - sealSize
	if end < 1 {
		return nil, ErrMalformed
	}
	check := uint64(packet[end]) | uint64(packet[end+1])<<8 | uint64(packet[end+2])<<16
	if check != xxh3.HashSeed(packet[:end], uint64(k))&0xFFFFFF {
		return nil, ErrMalformed
	}
	return packet[1:end], nil
}

// AppendDetour appends an unsealed packet of either detour kind.
func AppendDetour(dst []byte, kind Kind, peer tandem.PeerID, enclosed []byte) []byte {
	return append(binary.LittleEndian.AppendUint16(append(dst, byte(kind)), uint16(peer)), enclosed...)
}

// ParseDetour decodes the body of either detour kind. Detours do not nest.
func ParseDetour(body []byte) (peer tandem.PeerID, enclosed []byte, err error) {
	r := newReader(body)
	peer, enclosed = r.peer(), r.Tail()
	r.Require(len(enclosed) > 0 && KindOf(enclosed) != KindDetour && KindOf(enclosed) != KindDetoured)
	return peer, enclosed, r.end()
}
