package authority

import (
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// take handles a packet, and reports whether it was acceptable.
func (c *Client) take(from tandem.PeerID, packet []byte, at time.Duration) bool {
	kind, server := wire.Kind(packet[0]), c.server
	if from != server.ID() {
		return false
	}
	if kind == serverwire.KindHello {
		return c.takeHello(packet[1:])
	}
	body, err := server.ReceiveKey().Open(packet)
	if err != nil || server.Run() == 0 {
		return false
	}
	if !c.dial.in {
		c.dial.in = true
		server.Heard(at)
	}
	switch kind {
	case wire.KindChunk:
		return server.TakeChunk(body, at)
	case serverwire.KindGoodbye:
		return c.takeGoodbye(body)
	}
	return kind == serverwire.KindStatus && c.takeStatus(body, at)
}

func (c *Client) takeGoodbye(body []byte) bool {
	var goodbye serverwire.Goodbye
	if serverwire.Parse(body, &goodbye) != nil {
		return false
	}
	if goodbye.Reason == 0 && c.standing().Phase != serverwire.Over {
		f := c.Confirmed()
		if c.view != nil {
			f = max(f, c.view.server.Frame())
		}
		c.emit(tandem.ShutDown, f, tandem.NoPeer)
	}
	c.takeExit(goodbye.Reason, goodbye.Returning)
	return true
}

func (c *Client) takeStatus(body []byte, at time.Duration) bool {
	status, v := &c.status, c.view
	if c.net.Codec.Parse(body, status) != nil || !c.server.TakeHeader(&status.Header, at) {
		return false
	}
	if !c.dial.welcomed || status.Round != v.Round {
		return true
	}
	if status.Frame >= v.server.Frame() {
		v.inputs.Acknowledge(&status.Clock, status.Frame+tandem.Frame(status.Held))
		v.deadline = status.Deadline
		v.effects.SetLateness(status.Lateness)
	}
	c.requests.settle(c.server, status)
	v.server.Observe(&status.Clock, at, c.net.Now(), c.server.Jitter())
	if message := v.scenes.Assemble(status); message != nil {
		err := c.takeSnapshot(message)
		return err == nil || errors.Is(err, scene.ErrNoBase)
	}
	return true
}

func (c *Client) takeSnapshot(message []byte) error {
	size, err := c.view.scenes.Take(message)
	if size > 0 {
		c.stats.countSnapshot(len(message), size)
		c.view.viewed.Arrived(c.view.scenes.Frame)
	}
	return err
}

// readStream takes the reliable messages that have arrived whole. It stops at the end of a match,
// so that the front end sees that before the next begins.
func (c *Client) readStream() error {
	for wasOver := c.Phase() == Over; wasOver || c.Phase() != Over || c.err != nil; {
		message, err := c.server.NextMessage(wire.MaxMessage)
		switch {
		case err != nil:
		case message == nil:
			return nil
		case message[0] == serverwire.TopicWelcome:
			var welcome serverwire.Welcome
			if wasOver, err = false, serverwire.Parse(message[1:], &welcome); err == nil {
				if err := c.takeWelcome(welcome); err != nil {
					return err
				}
			}
		case message[0] == serverwire.TopicSnapshot && c.dial.welcomed:
			err = c.takeSnapshot(message[1:])
		case message[0] == serverwire.TopicNews && c.dial.welcomed:
			err = c.takeNews(message[1:])
		default:
			err = wire.ErrMalformed
		}
		if err != nil {
			return fmt.Errorf("a message from the server: %w", err)
		}
		c.server.Urge()
	}
	return nil
}

func (c *Client) takeNews(list []byte) error {
	v := c.view
	for seats := len(v.Match.Seats); len(list) > 0; c.news++ {
		news, rest, err := serverwire.NextNews(list)
		if err != nil || int(news.Event.Player) >= seats || news.Kind == serverwire.NewsStanding && len(news.Standing.Seats) != seats {
			return wire.ErrMalformed
		}
		switch list = rest; news.Kind {
		case serverwire.NewsMessage:
			c.messages = append(c.messages, news.Message)
		case serverwire.NewsEffect:
			v.effects.Confirm(news.Effect, news.Event.Frame)
		case serverwire.NewsStanding:
			if v.standing = news.Standing; v.standing.Phase == serverwire.Over {
				v.effects.CancelAll()
			}
		case serverwire.NewsExit:
			c.refuseUnread(news.Exit.Read, tandem.ErrEnded) // the server has answered for the rest
			c.takeExit(news.Exit.Reason, news.Exit.Returning)
		case serverwire.NewsEvent:
			if err := c.takeEvent(newsEvent(&news)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Client) takeEvent(event tandem.Event) error {
	switch event.Kind {
	case tandem.Paused, tandem.Resumed, tandem.RequestRefused:
	case tandem.Joined, tandem.Reclaimed, tandem.Left, tandem.CommandRefused, tandem.LoadingBegan, tandem.PlayBegan,
		tandem.TurnBegan, tandem.TurnMissed, tandem.TurnEnded, tandem.Finished, tandem.ShutDown:
		if event.Player < 0 { // a front end may index by it
			return wire.ErrMalformed
		}
	default: // or rely on fields that news does not have
		return wire.ErrMalformed
	}
	if event.Kind == tandem.CommandRefused {
		delete(c.view.played, event.Player)
		c.requests.refused(event.Player, event.Frame)
	}
	c.events = append(c.events, event)
	return nil
}
