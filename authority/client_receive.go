package authority

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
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
}

// requestSeat says hello until the server answers with a sealed packet.
func (c *Client) requestSeat() error {
	l := &c.server
	switch {
	case c.leaving && l.Run() == 0:
		return tandem.ErrEnded
	case c.now() >= c.cfg.ConnectTimeout:
		return fmt.Errorf("%w: the server, peer %d, did not let this client in within %v", tandem.ErrTimeout, l.ID(), c.cfg.ConnectTimeout)
	case c.err != nil || !l.due(c.now()):
		return nil
	}
	h := serverwire.Hello{Echo: l.Run()}
	if c.signer != nil && l.Run() != 0 {
		h.Key, h.Proof = c.signer[ed25519.SeedSize:], ed25519.Sign(c.signer, wire.Claim(c.transport.Local(), c.run, l.Run()))
	}
	l.sentAt, l.owesAck = c.now(), false
	c.sendHello(l.ID(), &c.cfg.Match, h)
	return nil
}

// takeHello handles the server's answer to a hello: a refusal, or its run, which the
// next hello must echo.
func (c *Client) takeHello(body []byte) bool {
	var h serverwire.Hello
	if serverwire.Parse(body, &h) != nil || h.Echo != c.run {
		return false
	}
	if c.seated {
		return true
	}
	c.err = mismatch(&c.cfg.Match, c.server.ID(), &h)
	if c.err != nil {
		c.events = append(c.events, tandem.Event{Kind: tandem.Mismatched, Peer: c.server.ID(), Err: c.err})
		return true
	}
	c.err = refusals[h.Refusal]
	if h.Refusal == serverwire.RefusedFull {
		c.emit(tandem.ServerFull, 0, c.transport.Local())
	} else if c.err == nil && c.server.Run() != h.Run {
		c.server.Address, c.server.owesAck = link.NewAddress(c.server.ID(), h.Run, c.run), true
	}
	return true
}

// take handles a packet, and reports whether it was acceptable.
func (c *Client) take(from tandem.PeerID, packet []byte, at time.Duration) bool {
	kind, l := wire.Kind(packet[0]), &c.server
	if from != l.ID() {
		return false
	}
	if kind == serverwire.KindHello {
		return c.takeHello(packet[1:])
	}
	body, err := l.ReceiveKey().Open(packet)
	if err != nil || l.Run() == 0 {
		return false
	}
	if !c.seated {
		c.seated = true
		l.Heard(at)
	}
	switch kind {
	case wire.KindChunk:
		return l.takeChunk(body, c.now())
	case serverwire.KindGoodbye:
		var goodbye serverwire.Goodbye
		if serverwire.Parse(body, &goodbye) != nil {
			return false
		}
		c.takeGoodbye(goodbye.Reason)
		return true
	}
	var status serverwire.Status
	if kind != serverwire.KindStatus || serverwire.Parse(body, &status) != nil || !l.takeHeader(&status.Header, at) {
		return false
	}
	c.trackServerTime(status.Frame, at)
	if message := c.received.assemble(&status); message != nil && c.game != nil {
		return c.takeSnapshot(message) == nil
	}
	return true
}

// takeGoodbye ends the client. A goodbye without a reason means that the server is stopping.
func (c *Client) takeGoodbye(reason tandem.Reason) {
	c.err = tandem.ErrEnded
	if reason == 0 {
		c.emit(tandem.ShutDown, c.serverFrame, tandem.NoPeer)
	} else if reason != tandem.Departed {
		c.err = fmt.Errorf("%w (%s)", tandem.ErrDropped, reason)
	}
}

// readStream takes the reliable messages that have arrived whole.
func (c *Client) readStream() error {
	for {
		message, err := c.server.NextMessage(wire.MaxMessage)
		switch {
		case err != nil:
		case message == nil:
			return nil
		case (message[0] == serverwire.TopicWelcome) != (c.game == nil): // a welcome comes first, and only once
			err = wire.ErrMalformed
		case message[0] == serverwire.TopicWelcome:
			err = c.takeWelcome(message[1:])
		case message[0] == serverwire.TopicSnapshot:
			err = c.takeSnapshot(message[1:])
		case message[0] == serverwire.TopicNews:
			err = c.takeNews(message[1:])
		default:
			err = wire.ErrMalformed
		}
		if err != nil {
			return fmt.Errorf("a message from the server: %w", err)
		}
	}
}

func (c *Client) takeWelcome(body []byte) error {
	var w serverwire.Welcome
	if err := serverwire.Parse(body, &w); err != nil {
		return err
	}
	game, err := c.newGame(w.Match.Clone())
	if err == nil && game == nil {
		err = errors.New("got neither a game nor an error")
	}
	if err != nil {
		return fmt.Errorf("making the game: %w", err)
	}
	c.game, c.cfg.Match, c.players, c.snapshotEvery = game, w.Match, []tandem.Player{w.Player}, w.SnapshotEvery
	c.cfg.Window = cmp.Or(c.cfg.Window, w.Match.Rate+w.SnapshotEvery)
	return nil
}

func (c *Client) takeNews(list []byte) error {
	for len(list) > 0 {
		news, rest, err := serverwire.NextNews(list)
		if err != nil || int(news.Event.Player) >= len(c.cfg.Match.Seats) {
			return wire.ErrMalformed
		}
		list = rest
		c.newsCount++
		switch news.Kind {
		case serverwire.NewsMessage:
			c.messages = append(c.messages, news.Message)
		case serverwire.NewsEffect:
			c.confirmEffect(news.Effect, news.Event.Frame)
		case serverwire.NewsEvent:
			c.events = append(c.events, news.Event)
			if news.Event.Kind == tandem.Finished || news.Event.Kind == tandem.ShutDown {
				c.err = tandem.ErrEnded
			}
		}
	}
	return nil
}
