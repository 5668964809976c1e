package authority

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/capacity"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

const keepAlive = 100 * time.Millisecond

// connection is a link between a server and a client, whose acks ride in the header
// of each side's packets.
type connection struct {
	link.Link
	sentAt  time.Duration
	owesAck bool
}

func (c *connection) header(now time.Duration) serverwire.Header {
	c.sentAt, c.owesAck = now, false
	h := serverwire.Header{Seq: c.NextSeq()}
	h.Ack, _ = c.Ack()
	c.Stamp(&h.Timing, now)
	return h
}

// due reports whether a header should go out even with nothing to carry.
func (c *connection) due(now time.Duration) bool { return c.owesAck || now-c.sentAt >= keepAlive }

func (c *connection) takeHeader(h *serverwire.Header, at time.Duration) bool {
	if !c.TakeAck(h.Ack, at) {
		return false
	}
	c.Heard(at)
	c.CountSeq(h.Seq)
	c.Observe(&h.Timing, at, 0)
	return true
}

func (c *connection) takeChunk(body []byte, now time.Duration) bool {
	valid := c.TakeChunk(body, now)
	c.owesAck = c.owesAck || valid
	return valid
}

// pump sends what is due of a connection's reliable stream.
func (e *endpoint) pump(c *connection) {
	c.Capacity().StartAt(capacity.ServerRate)
	c.Pump(e.now(), e.net.Buffer(), func(packet []byte) { e.net.Send(c.ID(), packet) })
}

// watchSilence emits Interrupted or Restored when a connection goes silent or comes
// back, and reports whether it has timed out.
func (e *endpoint) watchSilence(c *connection, f tandem.Frame) (lost bool) {
	silence := c.Silence(e.now())
	if silent := silence >= e.timeouts.interrupt; c.SetInterrupted(silent) {
		kind := tandem.Restored
		if silent {
			kind = tandem.Interrupted
		}
		e.emit(kind, f, c.ID())
	}
	return silence >= e.timeouts.drop
}
