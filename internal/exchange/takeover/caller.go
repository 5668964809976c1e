// Package takeover lets a match outlive its relay. Each player calls for a new one, and gives
// it an account of the logs. The new relay puts those together, and goes on from there.
package takeover

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/ending"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// Config names the parts that both ends build on.
type Config struct {
	Rate pace.Rate

	Endpoint *link.Endpoint
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Members  *agree.Members
	Peers    *peers.Table
	Mail     *peers.Mail
	Greeter  *greet.Greeter
	Detector *desync.Detector
	Judge    *ending.Judge
	// StandIns has a count for each seat.
	StandIns []int64
}

// Caller is a player's end. It changes to a new relay only while the old one is silent, and
// takes nothing from the old one after that, so its account stays true.
type Caller struct {
	cfg       Config
	retry     link.Retry
	candidate uint64 // the run of the relay that we are greeting
}

// NewCaller returns one that has nothing to do while its relay is heard.
func NewCaller(cfg Config) *Caller { return &Caller{cfg: cfg} }

// Calling reports whether this is a player that has stopped hearing its relay.
func (c *Caller) Calling() bool {
	relay, life := c.cfg.Peers.Upstream(), c.cfg.Life
	playing := life.Role() == lifecycle.Player && (life.Phase() == lifecycle.Priming || life.Phase() == lifecycle.Running)
	return relay != nil && playing && c.cfg.Peers.Missed(relay)
}

// Review repeats the call. A relay that is alive ignores it.
func (c *Caller) Review() {
	const longestGap = 100 * time.Millisecond
	if now := c.cfg.Endpoint.Now(); !c.Calling() {
		c.candidate = 0
	} else if c.retry.Due(now, 0, max(longestGap, c.cfg.Peers.Upstream().Silence(now)/50)) { // a turn can last for hours
		c.call()
	}
}

func (c *Caller) call() {
	h := c.cfg.Greeter.Hello(c.candidate)
	h.Resumes, h.Have = wire.ResumesEarly, c.cfg.Logs.Complete()
	if h.Have > h.Terms.Start {
		h.Resumes = wire.ResumesPlay
	}
	c.cfg.Endpoint.Send(h.Terms.Relay, h.Append(c.cfg.Endpoint.Buffer()))
}

// OnHello takes one from the relay's peer id, while Calling. It reports whether that
// has gone on without us.
func (c *Caller) OnHello(h *wire.Hello, how peers.Arrival) (refused bool) {
	greeter, relay := c.cfg.Greeter, c.cfg.Peers.Upstream()
	echoed := h.Echo == greeter.Run()
	switch {
	case h.Refusal != wire.NotRefused:
		return echoed
	case h.Run == relay.Run() || c.cfg.Peers.Spent(h.Run):
	case h.Run != c.candidate:
		c.candidate = h.Run
		c.call()
	case !echoed || !h.Settled:
	case h.Resumes != wire.NotResuming: // it has checked our terms, and will keep time if the last did
		c.change(h, how)
	case greeter.Suits(h) && (h.Deadline > 0) == (greeter.Deadline() > 0):
		c.change(h, how)
	}
	return false
}

func (c *Caller) change(h *wire.Hello, how peers.Arrival) {
	logs, self := c.cfg.Logs, c.cfg.Members.Self()
	if terms := c.cfg.Greeter.Terms(); logs.Complete() == terms.Start {
		// The new relay may start afresh, and write other entries than the few that we have.
		for seat := range logs.Seats() {
			if c.cfg.Greeter.Seats()[seat] != tandem.NoPeer && (!c.cfg.Members.Own(seat) || logs.HasOffers(seat)) {
				logs.Forget(seat)
			}
		}
	}
	acked := max(logs.Complete(), self.From())
	if logs.HasOffers(self.Seats()[0]) && c.cfg.Members.Own(self.Seats()[0]) {
		offersFrom, _ := logs.OffersNotes(self.Seats())
		acked = min(acked, offersFrom)
	}
	c.cfg.Greeter.SetDeadline(succeed(c.cfg.Greeter.Deadline(), h.Deadline))
	c.cfg.Peers.ReplaceRelay(h.Run, c.cfg.Greeter.Run(), acked, how)
	c.cfg.Detector.AskAgain()
	c.cfg.Judge.OnTakeover()
	for _, seat := range self.Seats() {
		for _, batch := range logs.PendingBatches(seat) {
			c.cfg.Mail.PushBatch(c.cfg.Peers.Upstream(), seat, batch)
		}
	}
}

// succeed returns the deadline after a takeover. Who writes the logs cannot change in a match.
func succeed(old, new time.Duration) time.Duration {
	if old == 0 || new == 0 {
		return old
	}
	return new
}

// Testify answers a new relay's question.
func (c *Caller) Testify(back peers.Return, question *wire.Message) {
	logs, members := c.cfg.Logs, c.cfg.Members
	from := max(tandem.Frame(min(question.Number, wire.MaxFrame)), logs.Confirmed()-logs.Spare())
	account := wire.Account{Self: members.Self().Number(), Confirmed: logs.Confirmed(), StandIns: c.cfg.StandIns, Base: logs.SnapshotNear(from)}
	for _, m := range members.All() {
		switch seat := m.Seats()[0]; {
		case m.Lost():
			account.Lost = append(account.Lost, m.Number())
		case members.Holds(m) || members.Holder(seat) == m && logs.End(seat) >= logs.Confirmed()-c.cfg.Rate.Frames(c.cfg.Peers.Patience()):
			account.Awaited = append(account.Awaited, m.Peer())
		default:
			account.Lingering = append(account.Lingering, m.Peer())
		}
		if m.Interrupted {
			account.Interrupted = append(account.Interrupted, m.Number())
		}
	}
	for seat := range logs.Seats() {
		account.Entries = append(account.Entries, wire.StretchesOf(logs.Log(seat), account.Base.Frame))
	}
	if self := members.Self(); members.Own(self.Seats()[0]) && logs.HasOffers(self.Seats()[0]) {
		account.OffersFrom, account.Offers = logs.OffersNotes(self.Seats())
	}
	back.Reply(wire.Message{Topic: wire.TopicAccount, Number: question.Number, Body: account.Append(nil)})
}
