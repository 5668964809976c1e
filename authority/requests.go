package authority

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/turn"
)

// requests are the messages of a client's link.
type requests struct {
	count   uint64
	waiting []request // those of the game's that the server has not acknowledged
	size    int
	kept    []request // acknowledged commands that may be waiting there
	acked   uint64    // chunks
}

// maxKept is all that a server holds for one seat.
const maxKept = 2 * tandem.MaxWaitingCommands

type request struct {
	wish           serverwire.Wish
	round          uint32
	player         tandem.Player
	frame          tandem.Frame
	number, ticket uint64
	size           int
}

func (r *requests) forget(server *conn.Conn) {
	for len(r.waiting) > 0 && server.Delivered(r.waiting[0].ticket) {
		if oldest := r.waiting[0]; oldest.wish <= serverwire.CommandAt {
			r.kept = append(r.kept[max(len(r.kept)+1-maxKept, 0):], oldest)
		}
		r.size, r.waiting = r.size-r.waiting[0].size, r.waiting[1:]
	}
}

// settle forgets the commands that a status shows to have run.
func (r *requests) settle(server *conn.Conn, status *serverwire.Status) {
	if status.Ack.Next < r.acked { // it knows nothing of some that are kept
		return
	}
	r.acked = status.Ack.Next
	r.forget(server)
	r.kept = slices.DeleteFunc(r.kept, func(k request) bool {
		return k.round != status.Round || k.wish == serverwire.Command && !status.Pending || k.wish == serverwire.CommandAt && k.frame < status.Frame
	})
}

// refused forgets a command that chose frame f.
func (r *requests) refused(p tandem.Player, f tandem.Frame) {
	if i := slices.IndexFunc(r.kept, func(k request) bool { return k.wish == serverwire.CommandAt && k.player == p && k.frame == f }); i >= 0 {
		r.kept = slices.Delete(r.kept, i, i+1)
	}
}

// post sends a copy of a request.
func (c *Client) post(r serverwire.Request) (ticket uint64) {
	if c.view != nil {
		r.Round = c.view.Round
	}
	c.requests.count++
	return c.server.Post(nil, serverwire.Append(nil, &r))
}

// ask posts a request of the game's, if there is room.
func (c *Client) ask(r serverwire.Request) error {
	q := &c.requests
	if err := checkRoom(len(q.waiting), q.size+len(r.Data)); err != nil {
		return err
	}
	number := q.count
	q.waiting, q.size = append(q.waiting, request{r.Wish, c.view.Round, r.Player, r.Frame, number, c.post(r), len(r.Data)}), q.size+len(r.Data)
	return nil
}

// refuseUnread tells the game of its requests from a number on, for which the server will never answer.
func (c *Client) refuseUnread(from uint64, cause error) {
	for _, r := range slices.Concat(c.requests.kept, c.requests.waiting) {
		event := tandem.Event{Kind: tandem.CommandRefused, Frame: c.Confirmed(), Peer: c.cfg.Transport.Local(), Player: r.player, Err: cause}
		if r.wish == serverwire.CommandAt {
			event.Frame = r.frame
		} else if r.wish > serverwire.Orders {
			event.Kind, event.Player = tandem.RequestRefused, nobody
		}
		if r.number >= from {
			c.events = append(c.events, event)
		}
	}
	c.requests.kept, c.requests.waiting, c.requests.size = nil, nil, 0
}

func (c *Client) errIfEnding() error {
	if c.leaving {
		return cmp.Or(c.err, tandem.ErrEnded)
	}
	return c.err
}

// mayCommand says whether p can be given a command now.
func (c *Client) mayCommand(p tandem.Player, command []byte) error {
	if err := cmp.Or(c.errIfEnding(), checkLocal(c.Players(), p)); err != nil {
		return err
	}
	if c.Phase() == Over {
		return errOver
	}
	return limit.Within("size of a command", len(command), 0, tandem.MaxCommand)
}

// Submit queues a copy of a one-shot command for one of this client's players, which it
// has from the Started event on. The command is not predicted. It reaches the
// server's Step once, after those submitted before it, or a CommandRefused event
// comes back. With too much waiting it returns [tandem.ErrBusy]. In turns it is Play with one order.
func (c *Client) Submit(p tandem.Player, command []byte) error {
	if err := c.mayCommand(p, command); err != nil {
		return err
	}
	if c.view.Turns {
		return c.Play(p, command)
	}
	return c.ask(serverwire.Request{Wish: serverwire.Command, Player: p, Data: command})
}

// SubmitAt is Submit for frame f and no other. If the server has run that by the time that the
// command arrives, a CommandRefused event for f comes back, with [tandem.ErrTooLate]. Frame is in time
// unless a packet is lost. The limits are those of [Server.SubmitAt], past which the event has [tandem.ErrBusy].
func (c *Client) SubmitAt(p tandem.Player, f tandem.Frame, command []byte) error {
	if err := c.mayCommand(p, command); err != nil {
		return err
	}
	if err := checkFrame(f, c.view.Turns); err != nil {
		return err
	}
	return c.ask(serverwire.Request{Wish: serverwire.CommandAt, Player: p, Frame: f, Data: command})
}

// Play gives all of a local player's orders for this turn, as [turn.Session.Play] does. If the
// server does not take them, a CommandRefused event comes back, and ToMove says whether to try again.
func (c *Client) Play(p tandem.Player, orders ...[]byte) error {
	list, err := listOrders(orders)
	switch err = cmp.Or(c.mayCommand(p, nil), err); {
	case err != nil:
		return err
	case !c.view.Turns:
		return errNoTurns
	case !c.ToMove(p):
		return fmt.Errorf("player %d: %w", p, turn.ErrNotToMove)
	}
	began := c.view.standing.Frame
	if err = c.ask(serverwire.Request{Wish: serverwire.Orders, Player: p, Frame: began, Data: list}); err == nil {
		c.view.played[p] = began
	}
	return err
}

// ToMove reports whether the turn waits for p's orders. The game then holds the turn's state.
func (c *Client) ToMove(p tandem.Player) bool {
	s := c.standing()
	if !c.dial.welcomed || p < 0 || int(p) >= len(s.Seats) || !c.view.game.Started() || c.Confirmed() != s.Frame {
		return false
	}
	began, played := c.view.played[p]
	return s.Seats[p].ToMove && (!played || began != s.Frame)
}

// Pause asks for [Server.Pause]. Like Resume, Kick and Configure it is for an admin, and otherwise
// returns [tandem.ErrNotAllowed]. What the server cannot do comes back as a RequestRefused event.
func (c *Client) Pause() error { return c.administer(serverwire.Request{Wish: serverwire.Pause}) }

// Resume asks for [Server.Resume].
func (c *Client) Resume() error { return c.administer(serverwire.Request{Wish: serverwire.Resume}) }

// Kick asks for [Server.Kick].
func (c *Client) Kick(p tandem.Player) error {
	if c.Admin() && (p < 0 || int(p) >= len(c.view.Match.Seats)) {
		return fmt.Errorf("the match has no player %d", p)
	}
	return c.administer(serverwire.Request{Wish: serverwire.Kick, Player: p})
}

// Configure sends the server's Configure a copy of some settings, which may be as large as a command.
func (c *Client) Configure(settings []byte) error {
	if err := limit.Within("size of the settings", len(settings), 0, tandem.MaxCommand); err != nil {
		return err
	}
	return c.administer(serverwire.Request{Wish: serverwire.Settings, Data: settings})
}

func (c *Client) administer(r serverwire.Request) error {
	if err := c.errIfEnding(); err != nil {
		return err
	}
	if !c.Admin() {
		return errNoAdmin
	}
	return c.ask(r)
}

// SetTicket replaces the Config's, for the next time that the client must be let in. Call it before the old one expires.
func (c *Client) SetTicket(ticket string) error {
	cfg := c.cfg
	cfg.Ticket = ticket
	cfg, err := cfg.complete()
	if err == nil {
		c.cfg.Ticket = cfg.Ticket
	}
	return err
}

// Leave begins an orderly exit, which frees the client's seats; but see [Turns]. Commands that are waiting go
// first, unless the match stands still. Go on calling Update until it returns [tandem.ErrEnded].
func (c *Client) Leave() {
	if !c.leaving {
		c.leaving = true
		c.post(serverwire.Request{Wish: serverwire.Leave})
	}
}
