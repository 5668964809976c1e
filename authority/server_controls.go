package authority

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/intake"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/turn"
)

// Submit queues a copy of a one-shot command for a local player. With too much
// waiting it returns [tandem.ErrBusy]. In turns it is Play with one order.
func (s *Server) Submit(p tandem.Player, command []byte) error {
	if s.cfg.Turns != nil {
		return s.Play(p, command)
	}
	commands, err := s.roomFor(p, command)
	if err == nil {
		commands.Add(slices.Clone(command))
	}
	return err
}

// SubmitAt is Submit for frame f and no other. If that has run, or is running, a CommandRefused
// event with [tandem.ErrTooLate] follows. One player's commands for one frame may be 1,024, and 64 KiB together.
func (s *Server) SubmitAt(p tandem.Player, f tandem.Frame, command []byte) error {
	commands, err := s.roomFor(p, command)
	if err = cmp.Or(err, checkFrame(f, s.cfg.Turns != nil)); err != nil {
		return err
	}
	if f < s.match.collected {
		s.refuseCommand(nil, p, f, tandem.ErrTooLate)
		return nil
	}
	return commands.AddAt(f, slices.Clone(command))
}

func (s *Server) roomFor(p tandem.Player, command []byte) (*intake.Commands, error) {
	if err := cmp.Or(s.errIfEnding(), s.match.errIfOver(), checkLocal(s.players, p)); err != nil {
		return nil, err
	}
	commands := &s.match.commands[p]
	count, size := commands.Waiting()
	return commands, checkSubmit(command, count, size)
}

// Play gives all of a local player's orders for this turn, as [turn.Session.Play] does.
func (s *Server) Play(p tandem.Player, orders ...[]byte) error {
	list, err := listOrders(orders)
	switch err = cmp.Or(s.errIfEnding(), checkLocal(s.players, p), err); {
	case err != nil:
		return err
	case s.cfg.Turns == nil:
		return errNoTurns
	case !s.ToMove(p):
		return fmt.Errorf("player %d: %w", p, turn.ErrNotToMove)
	}
	s.match.referee.Give(p, list)
	s.stage.stale = true
	return nil
}

// ToMove reports whether the turn waits for p's orders.
func (s *Server) ToMove(p tandem.Player) bool {
	m := s.match
	return m.planning() && p >= 0 && int(p) < len(m.Seats) && s.present(p) && m.referee.Awaits(p)
}

func (s *Server) guestAt(p tandem.Player) (*guest, error) {
	if p < 0 || int(p) >= len(s.seats.Seats) || s.seats.Seats[p].Client == tandem.NoPeer {
		return nil, fmt.Errorf("player %d has no client", p)
	}
	return s.guestOf(s.seats.Seats[p].Client)
}

func (s *Server) guestOf(peer tandem.PeerID) (*guest, error) {
	g := s.byPeer[peer]
	if err := s.errIfEnding(); err != nil {
		return nil, err
	}
	if g == nil || g.parting {
		return nil, fmt.Errorf("peer %d is no client of this server", peer)
	}
	return g, nil
}

// Send queues a copy of a message, such as a chat line, for p's client, whose Messages has it once
// and in order, and before any kick or end that follows. It is no part of the game or the replay,
// and may be as large as a command. With too much waiting it returns [tandem.ErrBusy].
func (s *Server) Send(p tandem.Player, message []byte) error {
	g, err := s.guestAt(p)
	if err != nil {
		return err
	}
	return s.SendTo(g.ID(), message)
}

// SendTo is Send for any client. A spectator gets it without delay.
func (s *Server) SendTo(peer tandem.PeerID, message []byte) error {
	g, err := s.guestOf(peer)
	if err = cmp.Or(err, limit.Within("size of a message", len(message), 0, tandem.MaxCommand)); err != nil {
		return err
	}
	if g.outbox.Backlog()+len(message) > maxBacklogBytes/2 {
		return tandem.ErrBusy
	}
	s.tell(g, serverwire.News{Kind: serverwire.NewsMessage, Message: message})
	return nil
}

// Kick drops p's client before the next frame, and frees its seats. It does the same to an owner who is
// Away, or whose ticket keeps the seat. The identity of its ticket goes with all its clients, and cannot
// come back to this match. Admit can keep others out.
func (s *Server) Kick(p tandem.Player) error {
	if p >= 0 && int(p) < len(s.seats.Seats) && s.seats.Seats[p].Awaits() {
		s.match.evicted = append(s.match.evicted, p)
		s.banish(s.seats.Seats[p].Identity)
		return s.errIfEnding()
	}
	g, err := s.guestAt(p)
	if err == nil {
		s.kick(g)
	}
	return err
}

// Expel is Kick for any client, such as a spectator.
func (s *Server) Expel(peer tandem.PeerID) error {
	g, err := s.guestOf(peer)
	if err == nil {
		s.kick(g)
	}
	return err
}

// Pause stops the match, and the clock of a turn, from the next Update on. Frames stand still, and
// commands wait. Before play has begun, it will begin paused.
func (s *Server) Pause() error { return s.wish(pause{true, tandem.NoPeer, nobody}) }

// Resume ends a pause. The next frame runs once the players have had time to hear of it.
func (s *Server) Resume() error { return s.wish(pause{false, tandem.NoPeer, nobody}) }

func (s *Server) wish(p pause) error {
	err := cmp.Or(s.errIfEnding(), s.match.errIfOver())
	if err == nil {
		s.match.wished = p
	}
	return err
}

// Finish ends the match, as a [tandem.Finisher]'s Over does. Clients get the last state, all that
// was sent before it, and a Finished event. Go on calling Update until it returns [tandem.ErrEnded].
// That waits for each client for as long as it keeps taking what is left, and for DropAfter once it stops,
// or up to twice that on a slow link.
func (s *Server) Finish() error {
	s.match.finishing = s.match.finishing || !s.leaving
	return s.err
}

// Next begins another match for the clients that are there, who keep their seats. It needs [Phases],
// and the last match to be Over. The new one has the same Game, Version and Seats. record may be nil.
// The error of the last match's recording, if any, came as an event.
func (s *Server) Next(game tandem.Game, match tandem.Match, record io.Writer) error {
	old := s.match
	switch err := s.errIfEnding(); {
	case s.cfg.Phases == nil:
		return fmt.Errorf("%w: a next match needs Phases", tandem.ErrNotAllowed)
	case err != nil:
		return err
	case old.phase() != Over:
		return fmt.Errorf("%w: it is %v, and not yet over", tandem.ErrNotAllowed, old.phase())
	case match.Game != old.Game || match.Version != old.Version || !slices.Equal(match.Seats, old.Seats):
		return fmt.Errorf("the next match must have the game %q, the version %q and the seats %v", old.Game, old.Version, old.Seats)
	}
	next, err := newMatch(game, match.Clone(), &s.cfg)
	if err != nil {
		return err
	}
	next.round, s.match, s.door.barred = old.round+1, next, nil
	s.begin(record, s.clearSeats())
	return nil
}

// Drain turns newcomers away from now on. Those who own a seat, or have a ticket for one, still come in.
func (s *Server) Drain() { s.door.draining = true }

// Leave begins a graceful shutdown. It is like Finish, with a ShutDown event if the match is not
// over. It does not wait for delayed spectators to see the rest.
func (s *Server) Leave() { s.leaving = true }

// Suspend is Leave for a server that will be started again from its Snapshot. Clients with a
// Reconnect wait for that.
func (s *Server) Suspend() { s.leaving, s.returning = true, s.returning || !s.leaving }
