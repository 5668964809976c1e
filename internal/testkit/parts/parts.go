// Package parts puts together the engine's lower parts, without the engine, for the
// table tests of those that build on them.
package parts

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/wire"
)

// These are the same in every Set.
const (
	Rate           = 60
	InterruptAfter = 500 * time.Millisecond
	DropAfter      = 5 * time.Second
	RelayID        = tandem.PeerID(1000)
)

// Setup says whose parts to make.
type Setup struct {
	Role    lifecycle.Role
	Local   tandem.PeerID // a relay's is RelayID
	Seats   []tandem.PeerID
	Relayed bool
}

// Set is one peer's parts, on a transport that only keeps what is sent.
type Set struct {
	Local   tandem.PeerID
	Options *tandem.Options

	Endpoint *link.Endpoint
	Life     *lifecycle.State
	Recorder *record.Recorder
	Journal  *journal.Journal
	Logs     *seatlog.Set
	Members  *agree.Members
	Chain    *desync.Chain
	Peers    *peers.Table
	Mail     *peers.Mail
	Greeter  *greet.Greeter

	sent *outbox
}

// New returns parts that are connecting, with links that are not greeted yet.
func New(setup Setup) *Set {
	relay := tandem.NoPeer
	if setup.Relayed || setup.Role == lifecycle.Relay {
		relay = RelayID
	}
	if setup.Role == lifecycle.Relay {
		setup.Local = RelayID
	}
	role := map[lifecycle.Role]tandem.Role{lifecycle.Joiner: tandem.Joining, lifecycle.Spectator: tandem.Watching}[setup.Role]
	s := &Set{
		Local: setup.Local, Options: &tandem.Options{Role: role, ConnectTimeout: 10 * time.Second, MaxSpectators: 2, LocalPlayers: 1},
		Life: lifecycle.New(setup.Role, DropAfter), Recorder: new(record.Recorder), Logs: seatlog.New(Rate), Chain: new(desync.Chain),
		sent: &outbox{local: setup.Local},
	}
	s.Endpoint, s.Journal, s.Members = link.NewEndpoint(s.sent, time.Hour), journal.New(s.Recorder), agree.New(s.Logs)
	s.Journal.CountWith(s)
	s.Peers = peers.NewTable(peers.Config{
		Relay: relay, InterruptAfter: InterruptAfter, DropAfter: DropAfter, Cadence: timing.NewCadence(Rate, InterruptAfter),
		Endpoint: s.Endpoint, Life: s.Life, Logs: s.Logs, Members: s.Members, Journal: s.Journal,
	})
	s.Mail = peers.NewMail(s.Peers)
	s.Greeter = greet.New(greet.Config{
		Local: s.Local, Options: s.Options, Terms: wire.Terms{Game: "game", Mode: "rollback", Rate: Rate, HashEvery: 1, Seats: setup.Seats, Relay: relay},
		Endpoint: s.Endpoint, Life: s.Life, Logs: s.Logs, Members: s.Members, Peers: s.Peers,
	})
	s.Logs.Open(0, seatlog.FirstRoster(setup.Seats), nil)
	s.Members.Open()
	s.Chain.Open(0, 0, s.Logs.Spare())
	if setup.Role == lifecycle.Player {
		s.Members.Become(s.Members.At(s.Local))
	}
	switch {
	case setup.Role == lifecycle.Player && setup.Relayed:
		s.Peers.AddUpstream(RelayID, 0)
	case !setup.Role.Follows():
		s.Peers.LinkMembers()
	}
	s.Endpoint.Begin(time.Unix(1, 0))
	s.Greeter.NewRun()
	return s
}

// Running is New for a player or a relay whose match has begun.
func Running(setup Setup) *Set {
	s := New(setup)
	for _, p := range s.Peers.All() {
		s.Greet(p)
	}
	s.Life.Run()
	return s
}

// RunOf is the run that Greet gives a peer.
func RunOf(id tandem.PeerID) uint64 { return 100 + uint64(id) }

// Greet gives a link its keys, without hellos, and returns it.
func (s *Set) Greet(p *peers.Peer) *peers.Peer {
	s.Peers.Greet(p, RunOf(p.ID()), s.Greeter.Run())
	return p
}

// Frame implements [journal.Counter].
func (s *Set) Frame() tandem.Frame { return s.Logs.Confirmed() }

// Pass begins an Update a while after the last.
func (s *Set) Pass(d time.Duration) { s.Endpoint.Begin(s.Endpoint.Wall().Add(d)) }

// Write appends so many entries to each of some seats, or else to all that are open,
// and extends the logs as far as the first change of the roster.
func (s *Set) Write(frames int, seats ...tandem.Player) {
	if len(seats) == 0 {
		for p := range s.Logs.Seats() {
			if !s.Logs.Closed(p) {
				seats = append(seats, p)
			}
		}
	}
	for _, p := range seats {
		for range frames {
			s.Logs.Append(p, inputbuf.Entry{Data: []byte{byte(s.Logs.Next(p))}})
		}
	}
	s.Logs.Extend()
}

// Kinds are those of the events so far.
func (s *Set) Kinds() (kinds []tandem.EventKind) {
	for _, event := range s.Journal.Events() {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// Sent returns the packets that went to a peer since the last call.
func (s *Set) Sent(to tandem.PeerID) [][]byte {
	packets := s.sent.packets[to]
	delete(s.sent.packets, to)
	return packets
}

// Hellos are those of the Sent packets that are hellos.
func (s *Set) Hellos(to tandem.PeerID) (hellos []*wire.Hello) {
	for _, packet := range s.Sent(to) {
		if h, err := wire.ParseHello(packet); err == nil {
			hellos = append(hellos, h)
		}
	}
	return hellos
}

// Messages pumps a greeted link for a second, and returns what its other end would
// get. It works once for each link.
func (s *Set) Messages(to tandem.PeerID) (messages []wire.Message) {
	other := link.Link{Address: link.NewAddress(s.Local, s.Greeter.Run(), s.Peers.At(to).Run())}
	for range Rate {
		s.Pass(time.Second / Rate)
		s.Mail.Pump()
	}
	for _, packet := range s.Sent(to) {
		if body, err := other.ReceiveKey().Open(packet); err == nil && wire.KindOf(packet) == wire.KindChunk {
			other.TakeChunk(body, 0)
		}
	}
	for {
		raw, _ := other.NextMessage(wire.MaxMessage)
		m, err := wire.ParseMessage(raw)
		if err != nil {
			return messages
		}
		messages = append(messages, m)
	}
}

type outbox struct {
	tandem.Transport
	local   tandem.PeerID
	packets map[tandem.PeerID][][]byte
}

func (o *outbox) Local() tandem.PeerID { return o.local }

func (o *outbox) Send(to tandem.PeerID, packet []byte) error {
	if o.packets == nil {
		o.packets = map[tandem.PeerID][][]byte{}
	}
	o.packets[to] = append(o.packets[to], bytes.Clone(packet))
	return nil
}
