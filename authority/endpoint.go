package authority

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// maxSpeed is the fastest that the clock runs to catch up, in percent of the match's rate.
const maxSpeed = 200

// endpoint is what a server and a client have in common.
type endpoint struct {
	transport tandem.Transport // nil offline
	net       *link.Endpoint
	timeouts  timeouts
	run       uint64 // tells this server or client from an earlier one with its id; 0 before the first Update
	err       error

	events   []tandem.Event
	returned int // how many events the last Update returned; any later ones belong to the next
	effects  []tandem.EffectEvent
	stats    Stats
}

func newEndpoint(transport tandem.Transport, timeouts timeouts) endpoint {
	const anyStep = math.MaxInt64
	return endpoint{transport: transport, net: link.NewEndpoint(transport, anyStep), timeouts: timeouts}
}

func (e *endpoint) now() time.Duration { return e.net.Now() }

// begin starts an Update.
func (e *endpoint) begin(now time.Time, nonce uint64) {
	if first := e.net.Begin(now); first {
		e.run = xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, uint64(now.UnixNano())), nonce) | 1
	}
	e.events, e.effects = append(e.events[:0], e.events[e.returned:]...), e.effects[:0]
}

func (e *endpoint) emit(kind tandem.EventKind, f tandem.Frame, peer tandem.PeerID) {
	e.events = append(e.events, tandem.Event{Kind: kind, Frame: f, Peer: peer})
}

// reportEffect passes on an effect that goes through the given stages at once.
func (e *endpoint) reportEffect(effect tandem.Effect, f tandem.Frame, stages ...tandem.EffectStatus) {
	for _, status := range stages {
		e.effects = append(e.effects, tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
	}
}

// receive hands each packet to take, which reports whether it was acceptable.
func (e *endpoint) receive(take func(from tandem.PeerID, packet []byte, at time.Duration) bool) {
	var p link.Packet
	for e.err == nil && e.net.Receive(&p) {
		if !take(p.From, p.Data, p.At) {
			e.net.Reject()
		}
	}
}

func (e *endpoint) sendHello(to tandem.PeerID, match *tandem.Match, h serverwire.Hello) {
	h.Protocol, h.Run, h.Game, h.Version = serverwire.Protocol, e.run, match.Game, match.Version
	e.net.Send(to, serverwire.Append(append(e.net.Buffer(), byte(serverwire.KindHello)), &h))
}

func (e *endpoint) send(to link.Address, kind wire.Kind, body serverwire.Layout) {
	e.net.Send(to.ID(), to.SendKey().Seal(serverwire.Append(append(e.net.Buffer(), byte(kind)), body)))
}

// mismatch compares another end's hello with this end's match.
func mismatch(match *tandem.Match, peer tandem.PeerID, h *serverwire.Hello) error {
	for _, field := range [...][3]string{
		{"protocol", strconv.Itoa(serverwire.Protocol), strconv.Itoa(h.Protocol)},
		{"game", match.Game, h.Game},
		{"version", match.Version, h.Version},
	} {
		if field[1] != field[2] {
			return &tandem.MismatchError{Peer: peer, Field: field[0], Local: fmt.Sprintf("%q", field[1]), Remote: fmt.Sprintf("%q", field[2])}
		}
	}
	return nil
}
