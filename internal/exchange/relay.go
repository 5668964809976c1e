package exchange

import (
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/deadline"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/recording"
	"github.com/tandem/tandem/internal/exchange/relaying"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/takeover"
	"github.com/tandem/tandem/internal/wire"
)

// NewRelay returns the engine of a relay. It learns the mode, and the starting frame
// and state, from the first player to greet it. It keeps time unless deadline is 0.
func NewRelay(cfg Config, deadline time.Duration) (*Engine, error) {
	switch {
	case cfg.Transport == nil:
		return nil, errors.New("a relay needs a transport")
	case deadline < 0 || deadline > wire.MaxDeadline:
		return nil, fmt.Errorf("the deadline is %v, and must be from 0 to %v", deadline, wire.MaxDeadline)
	}
	cfg.Relay, cfg.Delay = new(cfg.Transport.Local()), inputbuf.Fixed(0)
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	e := assemble(cfg, lifecycle.Relay, nil, 0, 0)
	e.relay = relaying.New(relaying.Config{
		Time: &e.endpoint.Uptime, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail, Feed: e.feed, Host: e.host,
	})
	e.rebuilder = takeover.NewRebuilder(e.takeoverConfig(), new(e.cfg.Options))
	e.source = e.relay
	e.scribe = recording.New(recording.Config{
		Record: cfg.Record, Match: e.cfg.Match, Local: e.local, Saved: cfg.From,
		Time: &e.endpoint.Uptime, Logs: e.logs, Greeter: e.greeter, Journal: e.journal, Host: e.host, Source: e.source,
	})
	e.greeter.SetDeadline(deadline)
	e.journal.CountWith(heldFrames{e.logs})
	e.peers.LinkMembers()
	return e, nil
}

// heldFrames counts a relay's frames, as it runs none.
type heldFrames struct{ logs *seatlog.Set }

func (h heldFrames) Frame() tandem.Frame { return h.logs.Complete() }

// adoptTerms lets a relay learn the match from a hello, and reports whether it did.
func (e *Engine) adoptTerms(h *wire.Hello) bool {
	if !e.greeter.AdoptTerms(h) {
		return false
	}
	if e.openMatch(); !e.rebuilder.Active() {
		e.peers.LinkMembers()
	}
	for _, m := range e.members.All() {
		e.openOffers(m)
	}
	return true
}

// openOffers leaves a member's logs to the relay, if that keeps time. Only the two of them need it.
func (e *Engine) openOffers(m *agree.Member) {
	own := m == e.members.Self()
	if e.greeter.Deadline() == 0 || !own && e.life.Role() != lifecycle.Relay {
		return
	}
	for _, seat := range m.Seats() {
		e.logs.OpenOffers(seat)
	}
	if own {
		e.offering = true
		e.keeper.FollowRelay()
	}
}

// rebuild starts a relay that is taking over, once it has the players' accounts.
func (e *Engine) rebuild() {
	base, call := e.rebuilder.Base()
	if base == nil {
		return
	}
	e.adoptTerms(call)
	e.greeter.Seat(call.Seating)
	e.open(base)
	e.rebuilder.Finish(call, e.onMessage)
	e.start()
	e.startRelay(true)
	e.relay.AwaitSpectators()
}

func (e *Engine) startRelay(tookOver bool) {
	e.scribe.Begin(tookOver)
	e.relay.TellOwners()
	if wait := e.greeter.Deadline(); wait > 0 {
		e.umpire = deadline.New(deadline.Config{
			Deadline: wait, StandIns: e.standIns,
			Time: &e.endpoint.Uptime, Logs: e.logs, Members: e.members, Keeper: e.keeper, Cadence: e.cadence, Peers: e.peers, Mail: e.mail,
		})
	}
}

// writeLogs is the umpire's turn. Players wait for their own entries too, so none may lie here.
func (e *Engine) writeLogs() {
	complete := e.logs.Complete()
	e.umpire.Write()
	if e.extendLogs(); e.logs.Complete() > complete {
		e.cadence.Hurry()
	}
}

// tendOwnLogs is for a player that writes offers.
func (e *Engine) tendOwnLogs() {
	self := e.members.Self()
	if e.peers.Orphaned() {
		deadline.PlayAlone(e.logs, self.Seats())
	}
	if !e.sampler.Left() {
		return
	}
	var end tandem.Frame
	for _, seat := range self.Seats() {
		if !e.logs.Closed(seat) || !e.members.Own(seat) {
			return
		}
		end = max(end, e.logs.End(seat))
	}
	e.life.StopAt(end)
}
