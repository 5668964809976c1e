// Package conn is what a server and a client have in common: packets in and out, a link's
// header, and time that survives a freeze.
package conn

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// longFreeze is one that would pass for a queue on every link.
const longFreeze = 200 * time.Millisecond

// Endpoint is this machine's end of its links. A freeze, or a jump of the clock, moves its
// time by a second at most, and counts as nobody's silence.
type Endpoint struct {
	*link.Endpoint
	Codec serverwire.Codec

	run      uint64
	passed   time.Duration
	thawedAt time.Duration // 0 before the first freeze
}

// NewEndpoint takes a nil transport for offline play.
func NewEndpoint(transport tandem.Transport) *Endpoint {
	return &Endpoint{Endpoint: link.NewEndpoint(transport, tandem.MaxElapsed)}
}

// Begin starts an Update.
func (e *Endpoint) Begin(now time.Time, nonce uint64) {
	before := e.Wall()
	if first := e.Endpoint.Begin(now); first {
		e.run, before = nonce, now
		e.NewRun()
	}
	e.passed = max(now.Sub(before), 0)
	if e.Frozen() >= longFreeze {
		e.thawedAt = e.Now()
	}
}

// Run tells this server or client from an earlier one with its id. It is never 0.
func (e *Endpoint) Run() uint64 { return e.run }

// NewRun makes this end a stranger to all that it has talked to.
func (e *Endpoint) NewRun() {
	e.run = xxh3.HashSeed(binary.LittleEndian.AppendUint64(nil, uint64(e.Wall().UnixNano())), e.run) | 1
}

// Passed is the whole time between the last two Updates, however long.
func (e *Endpoint) Passed() time.Duration { return e.passed }

// Frozen is Elapsed if this Update ends a freeze, and otherwise 0.
func (e *Endpoint) Frozen() time.Duration {
	if e.Hitched() {
		return e.Elapsed()
	}
	return 0
}

// Awake is Elapsed, unless this Update ends a freeze. It is the time that counts against the other end.
func (e *Endpoint) Awake() time.Duration { return e.Elapsed() - e.Frozen() }

// Hello is the packet, which is valid until the next is built.
func (e *Endpoint) Hello(match *tandem.Match, h serverwire.Hello) []byte {
	h.Protocol, h.Run, h.Game, h.Version = serverwire.Protocol, e.run, match.Game, match.Version
	return e.Codec.Append(append(e.Buffer(), byte(serverwire.KindHello)), &h)
}

// SendSealed sends any packet but a hello.
func (e *Endpoint) SendSealed(to link.Address, kind wire.Kind, body serverwire.Layout) {
	e.Send(to.ID(), to.SendKey().Seal(e.Codec.Append(append(e.Buffer(), byte(kind)), body)))
}

// Mismatch compares another end's hello with this end's match.
func Mismatch(match *tandem.Match, peer tandem.PeerID, h *serverwire.Hello) error {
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
