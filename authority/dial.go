package authority

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

var refusals = [...]error{
	serverwire.RefusedMismatch: fmt.Errorf("%w: the server plays another game", tandem.ErrRefused),
	serverwire.RefusedFull:     ErrFull,
	serverwire.RefusedByGame:   fmt.Errorf("%w: the server does not admit this client", tandem.ErrRefused),
	serverwire.RefusedProof:    fmt.Errorf("%w: the proof of the secret is wrong", tandem.ErrRefused),
	serverwire.RefusedEnding:   fmt.Errorf("%w: the match is ending", tandem.ErrRefused),
	serverwire.RefusedTicket:   ErrTicket,
	serverwire.RefusedWatching: fmt.Errorf("%w: the server takes no spectators", tandem.ErrRefused),
	serverwire.RefusedReplaced: fmt.Errorf("%w: another client has taken its place", tandem.ErrDropped),
}

var errLinkBroke = fmt.Errorf("%w: the link broke, and it may or may not have run", tandem.ErrTimeout)

// dial is a client's way in, at first and after each loss of the server.
type dial struct {
	signer   ed25519.PrivateKey
	left     time.Duration // of trying
	nextAt   time.Duration // of the next hello
	in       bool          // a sealed packet has come, which the server sends only to whom it has let in
	welcomed bool
	lost     bool // the link is over, and another is to be tried
	again    bool // this is not the first link
}

// knock says hello until the server answers with a sealed packet.
func (c *Client) knock() error {
	d, run := &c.dial, c.server.Run()
	switch d.left -= c.net.Awake(); {
	case c.leaving && run == 0:
		return tandem.ErrEnded
	case d.left <= 0 && d.again:
		return fmt.Errorf("%w: the server did not come back within %v", tandem.ErrTimeout, c.cfg.Reconnect)
	case d.left <= 0:
		return fmt.Errorf("%w: the server, peer %d, did not let this client in within %v", tandem.ErrTimeout, c.server.ID(), c.cfg.ConnectTimeout)
	case c.err != nil || c.net.Now() < d.nextAt:
		return nil
	}
	h := serverwire.Hello{Echo: run, Seats: c.cfg.LocalPlayers, Again: d.again}
	if run != 0 {
		h.Text = c.cfg.Ticket
	}
	if run != 0 && d.signer != nil {
		h.Key, h.Proof = d.signer[ed25519.SeedSize:], ed25519.Sign(d.signer, wire.Claim(c.cfg.Transport.Local(), c.net.Run(), run))
	}
	c.sayHello(h)
	return nil
}

func (c *Client) sayHello(h serverwire.Hello) {
	c.dial.nextAt = c.net.Now() + conn.KeepAlive
	c.net.Send(c.server.ID(), c.net.Hello(&c.cfg.Match, h))
}

// probe asks a silent server whether it still knows this client. Only one that does not will answer.
func (c *Client) probe() {
	if c.cfg.Reconnect > 0 && c.server.Silent() >= c.timeouts.interrupt && c.net.Now() >= c.dial.nextAt {
		c.sayHello(serverwire.Hello{})
	}
}

// takeHello handles the server's answer to a hello: a refusal, or its run, which the
// next hello must echo.
func (c *Client) takeHello(body []byte) bool {
	var h serverwire.Hello
	if serverwire.Parse(body, &h) != nil || h.Echo != c.net.Run() {
		return false
	}
	if c.dial.in {
		c.dial.lost = c.dial.lost || c.cfg.Reconnect > 0 && c.server.Silent() >= c.timeouts.interrupt
		return true
	}
	if c.err = conn.Mismatch(&c.cfg.Match, c.server.ID(), &h); c.err != nil {
		c.events = append(c.events, tandem.Event{Kind: tandem.Mismatched, Peer: c.server.ID(), Err: c.err})
		return true
	}
	switch c.err = refusals[h.Refusal]; {
	case h.Refusal == serverwire.RefusedFull:
		c.emit(tandem.ServerFull, 0, c.cfg.Transport.Local())
	case c.err != nil && h.Text != "":
		c.err = fmt.Errorf("%w: %q", c.err, h.Text)
	case c.err == nil && c.server.Run() != h.Run:
		c.server.Address, c.dial.nextAt = link.NewAddress(c.server.ID(), h.Run, c.net.Run()), 0
	}
	return true
}

// takeExit ends the link. No reason means that the server is stopping.
func (c *Client) takeExit(reason tandem.Reason, returning bool) {
	switch {
	case c.cfg.Reconnect > 0 && (returning || reason == tandem.TimedOut):
		c.dial.lost = true
	case reason == 0 || reason == tandem.Departed:
		c.err = tandem.ErrEnded
	default:
		c.err = fmt.Errorf("%w (%s)", tandem.ErrDropped, reason)
	}
}

// redial gives up the link, and begins another as a new run. The game stands as it is meanwhile.
func (c *Client) redial() error {
	if c.leaving {
		return tandem.ErrEnded
	}
	c.sayGoodbye()
	c.refuseUnread(0, errLinkBroke)
	if c.view != nil {
		c.view.effects.CancelAll()
	}
	if c.server.SetInterrupted(true) {
		c.emit(tandem.Interrupted, c.Frame(), c.server.ID())
	}
	c.net.NewRun()
	c.server, c.requests, c.news = c.net.Open(link.Unkeyed(c.server.ID(), 0)), requests{}, 0
	c.server.SetInterrupted(true)
	c.dial = dial{signer: c.dial.signer, left: cmp.Or(c.cfg.Reconnect, c.cfg.ConnectTimeout), again: true}
	return c.knock()
}

func (c *Client) sayGoodbye() {
	if c.server.Run() == 0 {
		return
	}
	if c.dial.in { // the last ack lets a server that is ending go, even if the goodbye is lost
		c.packet = serverwire.Inputs{Header: c.server.Header()}
		c.net.SendSealed(c.server.Address, serverwire.KindInputs, &c.packet)
	}
	c.net.SendSealed(c.server.Address, serverwire.KindGoodbye, &serverwire.Goodbye{})
}
