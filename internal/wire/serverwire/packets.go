package serverwire

import (
	"crypto/ed25519"
	"math"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Protocol is the version of everything in this package.
const Protocol = 2

// A packet's first byte. Chunks of the reliable streams are [wire.KindChunk].
const (
	KindHello   wire.Kind = 0x90 // a Hello, in either direction; the only kind without a seal
	KindInputs  wire.Kind = 0x91
	KindStatus  wire.Kind = 0x92
	KindGoodbye wire.Kind = 0x93
)

const (
	// MaxInputs is the most frames of input in one packet, over all seats.
	MaxInputs = 256
	// MaxTicket is the most bytes of a ticket.
	MaxTicket = 768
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
	RefusedTicket
	RefusedWatching
	RefusedReplaced
)

// Hello asks for a seat, or answers. Every protocol keeps the first three fields.
type Hello struct {
	Protocol      int
	Run           uint64 // tells the sender's session from all others; never 0
	Echo          uint64 // the receiver's Run, if known
	Game, Version string
	Refusal       Refusal
	Key, Proof    []byte // both empty, or a public key and its signature of [wire.Claim]
	Seats         int    // how many a client asks for; 0 to watch
	Again         bool   // it has lost a link, and comes back by itself
	Text          string // a client's ticket, or the cause of a refusal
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
	number(c, &h.Refusal, RefusedReplaced)
	c.bytes(&h.Key, ed25519.PublicKeySize)
	c.bytes(&h.Proof, ed25519.SignatureSize)
	size := len(h.Key) + len(h.Proof)
	c.require(size == 0 || size == ed25519.PublicKeySize+ed25519.SignatureSize)
	number(c, &h.Seats, tandem.MaxPlayers)
	c.bool(&h.Again)
	c.text(&h.Text, MaxTicket)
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

// Inputs is what a client sends on every frame.
type Inputs struct {
	Header
	Round uint32 // counts a server's matches
	Scene uint64 // the id of the newest that the client holds
	Loss  uint8  // of the server's packets, in percent
	Runs  []Run
}

// Run is a held input that lasts for Count frames.
type Run struct {
	Seat    int // among the client's own, so that it can name no other
	First   tandem.Frame
	Skipped tandem.Frame // frames just before First for which no input was read
	Count   int
	Data    []byte
}

// RunOverhead is the most that a run takes beside its data. One that carries on from the
// run before takes FollowerOverhead.
const RunOverhead, FollowerOverhead = 17, 4

// Follows reports whether r carries on where before ends.
func (r *Run) Follows(before *Run) bool {
	return r.Seat == before.Seat && r.First == before.First+tandem.Frame(before.Count) && r.Skipped == 0
}

func (p *Inputs) walk(c *cursor) {
	p.Header.walk(c)
	number(c, &p.Round, math.MaxUint32)
	c.uint64(&p.Scene)
	number(c, &p.Loss, 100)
	var before Run
	frames := 0
	for i := range list(c, &p.Runs, MaxInputs) {
		r := &p.Runs[i]
		head := r.Count << 1
		if r.Follows(&before) {
			head++
		}
		number(c, &head, MaxInputs<<1|1)
		if r.Count = head >> 1; head&1 == 1 {
			r.Seat, r.First = before.Seat, before.First+tandem.Frame(before.Count)
		} else {
			number(c, &r.Seat, tandem.MaxPlayers-1)
			c.frame(&r.First)
			number(c, &r.Skipped, r.First)
		}
		c.bytes(&r.Data, tandem.MaxInput)
		before, frames = *r, frames+r.Count
		c.require(r.Count > 0 && frames <= MaxInputs)
	}
}

// The units of a Clock.
const (
	OwedPerFrame = 16
	FullSpeed    = 256
	MaxSpeed     = 64 * FullSpeed
)

// Clock is where a match stands.
type Clock struct {
	Round uint32
	Frame tandem.Frame // frames run
	Owed  int32        // how far time is past that; negative while play is about to begin
	Speed int          // as a share of the match's rate; 0 while it stands still
}

func (k *Clock) walk(c *cursor) {
	number(c, &k.Round, math.MaxUint32)
	c.frame(&k.Frame)
	c.int32(&k.Owed)
	number(c, &k.Speed, MaxSpeed)
}

// Status tells a client the server's time, and may carry part of a Snapshot.
type Status struct {
	Header
	Clock
	Held     int32 // the client's inputs have come up to Frame plus this
	Lateness int   // the most frames by which one has lately been played late
	Pending  bool  // some of the client's commands wait for the next frame that has room
	Deadline Deadline

	Scene       uint64
	Part, Parts int // Parts is 0 without a snapshot
	Data        []byte
}

// Deadline is the time that is left of a phase. The zero value means no limit.
type Deadline struct {
	Phase Phase
	Left  time.Duration
}

func (p *Status) walk(c *cursor) {
	p.Header.walk(c)
	p.Clock.walk(c)
	c.int32(&p.Held)
	number(c, &p.Lateness, tandem.MaxRate)
	limited := p.Deadline.Phase != 0
	if c.flags(&p.Pending, &limited); limited {
		number(c, &p.Deadline.Phase, Over)
		number(c, &p.Deadline.Left, math.MaxInt64)
	} else {
		p.Deadline = Deadline{}
	}
	c.require(limited == (p.Deadline.Phase != 0))
	if number(c, &p.Parts, MaxParts); p.Parts > 1 {
		c.uint64(&p.Scene)
		number(c, &p.Part, p.Parts-1)
	} else {
		p.Scene, p.Part = 0, 0
	}
	c.tail(&p.Data)
	c.require(len(p.Data) <= Room && (p.Parts == 0) == (len(p.Data) == 0))
}

// Goodbye ends a link at once. From a server, Reason 0 means that it has shut down.
type Goodbye struct {
	Reason    tandem.Reason
	Returning bool // the server means to come back
}

func (p *Goodbye) walk(c *cursor) {
	number(c, &p.Reason, tandem.Kicked)
	c.bool(&p.Returning)
}
