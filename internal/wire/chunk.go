package wire

import (
	"encoding/binary"
	"math"
)

// MaxChunk is the most bytes of a message in one packet.
const MaxChunk = 1024

// Chunk is a piece of a [Message]. A link's chunks are numbered from 0.
type Chunk struct {
	Number uint64
	Last   bool // of its message
	Bulk   bool `json:",omitempty"` // its message is in the second of two lanes, whose chunks take turns
	Data   []byte
}

const (
	chunkLast = 1 << iota
	chunkBulk
)

// Append appends the unsealed packet.
func (c Chunk) Append(dst []byte) []byte {
	flags := byte(0)
	if c.Last {
		flags |= chunkLast
	}
	if c.Bulk {
		flags |= chunkBulk
	}
	return append(append(binary.AppendUvarint(append(dst, byte(KindChunk)), c.Number), flags), c.Data...)
}

// ParseChunk decodes a chunk packet's body.
func ParseChunk(body []byte) (Chunk, error) {
	r := newReader(body)
	number, flags := r.Uvarint(math.MaxInt64), r.Byte()
	c := Chunk{Number: number, Last: flags&chunkLast != 0, Bulk: flags&chunkBulk != 0, Data: r.Tail()}
	r.Require(flags <= chunkLast|chunkBulk && len(c.Data) > 0 && len(c.Data) <= MaxChunk)
	return c, r.end()
}

// ChunkAck says which chunks have arrived.
type ChunkAck struct {
	Next  uint64 // all before this one
	Later uint64 // bit i: chunk Next+i
}

// Append appends the unsealed packet.
func (a ChunkAck) Append(dst []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(append(dst, byte(KindChunkAck)), a.Next), a.Later)
}

// ParseChunkAck decodes a chunk ack packet's body.
func ParseChunkAck(body []byte) (ChunkAck, error) {
	r := newReader(body)
	a := ChunkAck{Next: r.Uvarint(math.MaxInt64), Later: r.Uvarint(math.MaxUint64)}
	return a, r.end()
}
