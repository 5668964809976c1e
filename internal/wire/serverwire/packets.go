package serverwire

import (
	"bytes"
	"crypto/ed25519"
	"math"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Protocol is the version of everything in this package.
const Protocol = 1

// A packet's first byte. Chunks of the reliable streams are [wire.KindChunk].
const (
	KindHello   wire.Kind = 0x90 // a Hello, in either direction; the only kind without a seal
	KindInputs  wire.Kind = 0x91
	KindStatus  wire.Kind = 0x92
	KindGoodbye wire.Kind = 0x93
)

const (
	// MaxInputs is the most frames of input in one packet.
	MaxInputs = 64
	// Room is what a packet has left for inputs, or for a part of a snapshot.
	Room = 1024
	// MaxParts is the most packets of a snapshot that is not sent reliably.
	MaxParts = 16
)

// Refusal is why a server turns a client away.
type Refusal uint8

const (
	NotRefused Refusal = iota
	RefusedMismatch
	RefusedFull
	RefusedByGame
	RefusedProof
	RefusedEnding
)

// Hello asks for a seat, or answers. Every protocol keeps the first three fields.
type Hello struct {
	Protocol      int
	Run           uint64 // tells the sender's session from all others; never 0
	Echo          uint64 // the receiver's Run, if known
	Game, Version string
	Refusal       Refusal
	Key, Proof    []byte // both empty, or a public key and its signature of [wire.Claim]
}

func (h *Hello) walk(c *cursor) {
	number(c, &h.Protocol, math.MaxInt32)
	c.uint64(&h.Run)
	c.uint64(&h.Echo)
	c.require(h.Run != 0)
	if h.Protocol != Protocol {
		c.tail(new([]byte))
		return
	}
	c.name(&h.Game)
	c.name(&h.Version)
	number(c, &h.Refusal, RefusedEnding)
	c.bytes(&h.Key, ed25519.PublicKeySize)
	c.bytes(&h.Proof, ed25519.SignatureSize)
	size := len(h.Key) + len(h.Proof)
	c.require(size == 0 || size == ed25519.PublicKeySize+ed25519.SignatureSize)
}

// Header measures the link and acknowledges the stream.
type Header struct {
	Seq    uint8
	Timing wire.Timing // only Sent, HasEcho and Echo
	Ack    wire.ChunkAck
}

func (h *Header) walk(c *cursor) {
	number(c, &h.Seq, math.MaxUint8)
	number(c, &h.Timing.Sent, math.MaxUint16)
	c.bool(&h.Timing.HasEcho)
	number(c, &h.Timing.Echo, math.MaxUint16)
	c.uint64(&h.Ack.Next)
	c.uint64(&h.Ack.Later)
}

// Inputs is what a client sends on every frame. It names no player: the link does.
type Inputs struct {
	Header
	Snapshot tandem.Frame // the newest that the client holds
	First    tandem.Frame
	Held     [][]byte // from First on
}

func (p *Inputs) walk(c *cursor) {
	p.Header.walk(c)
	c.frame(&p.Snapshot)
	c.frame(&p.First)
	var last []byte
	for i, held := range list(c, &p.Held, MaxInputs) {
		repeats := bytes.Equal(held, last)
		c.bool(&repeats)
		if !repeats {
			c.bytes(&held, tandem.MaxInput)
			last = held
		}
		p.Held[i] = last
	}
}

// Status tells a client the server's time, and may carry part of that frame's Snapshot.
type Status struct {
	Header
	Frame       tandem.Frame // frames run
	Part, Parts int          // Parts is 0 without a snapshot
	Data        []byte
}

func (p *Status) walk(c *cursor) {
	p.Header.walk(c)
	c.frame(&p.Frame)
	number(c, &p.Parts, MaxParts)
	number(c, &p.Part, max(p.Parts-1, 0))
	c.tail(&p.Data)
	c.require(len(p.Data) <= Room && (p.Parts == 0) == (len(p.Data) == 0))
}

// Goodbye ends a link. From a server, Reason 0 means that it has shut down.
type Goodbye struct{ Reason tandem.Reason }

func (p *Goodbye) walk(c *cursor) { number(c, &p.Reason, tandem.Kicked) }
