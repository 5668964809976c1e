package wire

import (
	"encoding/binary"

	"github.com/tandem/tandem"
)

const (
	flagTiming  = 1 << iota
	flagHash    // a hash follows
	flagOffsets // Ack and HashAt are not both Complete
	flagOwnRun  // the first run is for the sender's first seat, and omits its number
	flagView
	flagNeedsDetour
	flagWide
)

// Frame is the packet that a peer sends each other peer on every frame that has news.
type Frame struct {
	Seq         uint8
	Complete    tandem.Frame // the sender holds every seat's entries before this frame
	Ack         tandem.Frame // and the receiver's seats' before this one
	Wide        bool         // Complete is written whole, and not as its low 16 bits
	NeedsDetour bool         `json:"Deaf"` // the sender gets no packet straight from the receiver

	HasHash bool
	HashAt  tandem.Frame // Hash is of the chain after this many frames
	Hash    uint16

	HasTiming bool
	Timing    Timing
	HasView   bool
	View      View

	Runs    []Run // filled by Parse; an encoder adds them with AppendRun
	changes []Change
}

// Timing lets two peers measure their link and compare their clocks.
type Timing struct {
	Sent    uint16 // the sender's wall clock, in ticks of 250 µs
	HasEcho bool
	Echo    uint16 // the newest Sent that the sender got, plus the ticks since
	// HasClock is false while the sender's match clock is not to be followed.
	HasClock bool
	Clock    int64 // the sender's match clock, in sixteenths of a frame
	Lead     int   // the sender's delay, less its Trail
	Slowdown int   // percent of the rate that the sender cannot manage

	// Trail is how many frames the sender runs behind that clock in lockstep. It comes
	// only now and then.
	HasTrail bool `json:",omitempty"`
	Trail    int  `json:",omitempty"`
	// Quiet is how many packets without news the sender can do without, in a row. It needs
	// HasClock, and never comes with a Trail.
	Quiet int `json:",omitempty"`
}

// MaxQuiet is the most that a [Timing] allows.
const MaxQuiet = 2

const (
	timingLead    = 0x3F
	timingEcho    = 0x40
	timingClock   = 0x80
	trailUnit     = 100 // the slowdown is under this
	trails        = tandem.MaxDelay + 1
	clockPerFrame = 16
	moreFollows   = 1 // the low bit of the clock's offset
)

// AppendHeader starts a packet in an empty dst.
func (p *Frame) AppendHeader(dst []byte) []byte {
	flags := byte(0)
	dst = append(dst, 0, p.Seq)
	if p.Wide {
		flags |= flagWide
		dst = appendCount(dst, p.Complete)
	} else {
		dst = append(dst, byte(p.Complete), byte(p.Complete>>8))
	}
	hashOffset := tandem.Frame(0)
	if p.HasHash {
		hashOffset = p.HashAt - p.Complete
	}
	if p.Ack != p.Complete || hashOffset != 0 {
		flags |= flagOffsets
		dst = binary.AppendVarint(appendCount(dst, p.Ack-p.Complete), int64(hashOffset))
	}
	if p.HasHash {
		flags |= flagHash
		dst = append(dst, byte(p.Hash), byte(p.Hash>>8))
	}
	if p.HasTiming {
		flags |= flagTiming
		dst = p.Timing.append(dst, p.Complete)
	}
	if p.HasView {
		flags |= flagView
		dst = p.View.append(dst, p.Complete)
	}
	if p.NeedsDetour {
		flags |= flagNeedsDetour
	}
	dst[0] = flags
	return dst
}

// Seal ends a packet. The check covers all of Complete, so a packet that is 65,536
// frames old cannot pass for a new one.
func (p *Frame) Seal(packet []byte, key Key) []byte { return (key + Key(p.Complete)).Seal(packet) }

// Parse decodes a sealed packet, reusing p's memory. near is the sender's last
// known Complete, and own its first seat.
func (p *Frame) Parse(packet []byte, key Key, near tandem.Frame, own tandem.Player) error {
	if len(packet) <= sealSize {
		return ErrMalformed
	}
	r := newReader(packet[:len(packet)-sealSize])
	flags := r.Byte()
	p.Seq, p.Wide, p.NeedsDetour = r.Byte(), flags&flagWide != 0, flags&flagNeedsDetour != 0
	if p.Wide {
		p.Complete = r.frame()
	} else {
		p.Complete = near + tandem.Frame(int16(r.Uint16()-uint16(near)))
	}
	if _, err := (key + Key(p.Complete)).Open(packet); err != nil || p.Complete < 0 || flags >= byte(KindHello) {
		return ErrMalformed
	}
	p.Ack, p.HashAt = p.Complete, p.Complete
	if flags&flagOffsets != 0 {
		p.Ack += r.frame()
		p.HashAt = r.frameNear(p.Complete)
	}
	p.HasHash = flags&flagHash != 0
	if p.HasHash {
		p.Hash = r.Uint16()
	}
	p.HasTiming = flags&flagTiming != 0
	if p.HasTiming {
		p.Timing.parse(&r, p.Complete)
	}
	p.HasView = flags&flagView != 0
	if p.HasView {
		p.View.parse(&r, p.Complete)
	}
	p.Runs, p.changes = p.Runs[:0], p.changes[:0]
	if flags&flagOwnRun != 0 {
		p.parseRun(&r, own)
	}
	for r.Len() > 0 {
		seat := tandem.Player(r.Count(tandem.MaxPlayers - 1))
		// Rising seats mean one run a seat, so runs can be checked apart.
		r.Require(len(p.Runs) == 0 || seat > p.Runs[len(p.Runs)-1].Seat)
		p.parseRun(&r, seat)
	}
	return r.end()
}

func (t *Timing) append(dst []byte, base tandem.Frame) []byte {
	at := len(dst)
	dst = binary.LittleEndian.AppendUint16(append(dst, byte(t.Lead)&timingLead), t.Sent)
	if t.HasEcho {
		dst[at] |= timingEcho
		dst = binary.LittleEndian.AppendUint16(dst, t.Echo)
	}
	if !t.HasClock {
		return dst
	}
	dst[at] |= timingClock
	offset := (t.Clock - int64(base)*clockPerFrame) << 1
	more := t.Slowdown
	if t.HasTrail {
		more += (t.Trail + 1) * trailUnit
	} else if t.Quiet > 0 {
		more += (trails + t.Quiet) * trailUnit
	}
	if more == 0 {
		return binary.AppendVarint(dst, offset)
	}
	return appendCount(binary.AppendVarint(dst, offset|moreFollows), more)
}

func (t *Timing) parse(r *reader, base tandem.Frame) {
	first := r.Byte()
	*t = Timing{Lead: int(first & timingLead), HasEcho: first&timingEcho != 0, HasClock: first&timingClock != 0, Sent: r.Uint16()}
	if t.HasEcho {
		t.Echo = r.Uint16()
	}
	if t.HasClock {
		offset := r.offset()
		t.Clock = int64(base)*clockPerFrame + offset>>1
		if offset&moreFollows != 0 {
			more := r.Count((trails+MaxQuiet+1)*trailUnit - 1)
			t.Slowdown = more % trailUnit
			if units := more / trailUnit; units > trails {
				t.Quiet = units - trails
			} else if units > 0 {
				t.HasTrail, t.Trail = true, units-1
			}
		}
	}
}
