package conn

import (
	"time"

	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// KeepAlive is the longest that an end stays silent.
const KeepAlive = 100 * time.Millisecond

// Conn is a link between a server and a client, whose acks ride in the header of each
// side's packets.
type Conn struct {
	link.Link
	end    *Endpoint
	sentAt time.Duration
	urgent bool
	stuck  time.Duration
}

// Open returns a link on which the other end has just been heard.
func (e *Endpoint) Open(to link.Address) *Conn {
	c := &Conn{Link: link.Link{Address: to}, end: e, urgent: true}
	c.Heard(e.Now())
	c.Capacity().StartAt(capacity.ServerRate)
	return c
}

// Tick lets the time since the last Update pass. Call it before taking packets.
func (c *Conn) Tick() {
	c.Excuse(c.end.Frozen())
	if c.stuck += c.end.Awake(); c.Queued() == 0 {
		c.stuck = 0
	}
}

// Silent is the time since the last sign of life.
func (c *Conn) Silent() time.Duration { return c.Silence(c.end.Now()) }

// Stuck reports whether messages have waited for patience without any piece being acknowledged. On a
// slow link that would be few tries, so it allows up to as long again.
func (c *Conn) Stuck(patience time.Duration) bool {
	const tries = 8
	return c.stuck >= min(max(tries*(c.Patience()+4*c.Jitter()), patience), 2*patience)
}

// Lossy reports whether enough packets get lost for copies of input to be worth their cost.
func (c *Conn) Lossy() bool { return c.Loss() > 0.005 }

// Urge makes a header due.
func (c *Conn) Urge() { c.urgent = true }

// Due reports whether a header should go out even with nothing to carry.
func (c *Conn) Due(every time.Duration) bool { return c.urgent || c.end.Now()-c.sentAt >= every }

// echoesHold is false while the echoes that travel may span a freeze of this end's.
func (c *Conn) echoesHold() bool {
	wait := c.RoundTrip() + longFreeze
	if !c.Measured() {
		wait += longFreeze
	}
	return c.end.thawedAt == 0 || c.end.Now()-c.end.thawedAt > wait
}

// Header is for a packet that is about to be sent.
func (c *Conn) Header() serverwire.Header {
	c.sentAt, c.urgent = c.end.Now(), false
	h := serverwire.Header{Seq: c.NextSeq()}
	h.Ack, _ = c.Ack()
	c.Stamp(&h.Timing, c.sentAt)
	h.Timing.HasEcho = h.Timing.HasEcho && c.echoesHold()
	return h
}

// TakeHeader reports whether an honest peer could have sent it.
func (c *Conn) TakeHeader(h *serverwire.Header, at time.Duration) bool {
	arrived := c.Arrived()
	if !c.TakeAck(h.Ack, at) {
		return false
	}
	if c.Arrived() > arrived {
		c.stuck = 0
	}
	c.Heard(at)
	c.CountSeq(h.Seq)
	h.Timing.HasEcho = h.Timing.HasEcho && c.echoesHold()
	c.Observe(&h.Timing, at, 0)
	return true
}

// TakeChunk reports whether the body of a chunk packet was valid. On a full link chunks may be
// all that gets through, so they are signs of life.
func (c *Conn) TakeChunk(body []byte, at time.Duration) bool {
	valid := c.Link.TakeChunk(body, c.end.Now())
	if valid {
		c.Heard(at)
		c.Urge()
	}
	return valid
}

// Pump sends what is due of the reliable stream.
func (c *Conn) Pump() {
	c.Link.Pump(c.end.Now(), c.end.Buffer(), func(packet []byte) { c.end.Send(c.ID(), packet) })
}

// Unstick counts Stuck from now.
func (c *Conn) Unstick() { c.stuck = 0 }
