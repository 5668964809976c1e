package authority

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/intake"
	"github.com/tandem/tandem/authority/internal/referee"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/turn"
)

// take handles a packet, and reports whether it was acceptable.
func (s *Server) take(from tandem.PeerID, packet []byte, at time.Duration) bool {
	kind := wire.Kind(packet[0])
	if kind == serverwire.KindHello {
		return s.takeHello(from, packet[1:])
	}
	g := s.byPeer[from]
	if g == nil {
		s.repeatGoodbye(from, packet)
		return false
	}
	body, err := g.ReceiveKey().Open(packet)
	switch {
	case err != nil:
		return false
	case kind == wire.KindChunk:
		return g.TakeChunk(body, at)
	case kind == serverwire.KindGoodbye && serverwire.Parse(body, &serverwire.Goodbye{}) == nil:
		s.readRequests(g)
		s.dismiss(g, tandem.Quit)
		return true
	}
	p := &s.packet
	if kind != serverwire.KindInputs || s.net.Codec.Parse(body, p) != nil || p.Scene > s.stage.version || !g.TakeHeader(&p.Header, at) {
		return false
	}
	g.scenes.Acknowledge(p.Scene, int(p.Loss))
	if p.Round == s.match.round && g.in() {
		for i := range p.Runs {
			s.takeRun(g, &p.Runs[i])
		}
	}
	return true
}

func (s *Server) takeRun(g *guest, run *serverwire.Run) {
	if run.Seat >= len(g.held) {
		s.stats.RefusedInputs++
		return
	}
	held := g.held[run.Seat]
	allow := func(data []byte) bool { return s.cfg.AllowInput == nil || s.cfg.AllowInput(g.Players[run.Seat], data) }
	if run.Skipped > 0 {
		held.Skip(run.First-run.Skipped, run.First)
	}
	for f := range tandem.Frame(run.Count) {
		if !held.Take(run.First+f, run.Data, allow) {
			s.stats.RefusedInputs++
		}
	}
}

// readRequests takes a client's messages while its seats have room for commands. The rest wait in
// its stream, which holds the client back. While the match stands still no room will come, and
// the request to resume it may be among them, so they are all read.
func (s *Server) readRequests(g *guest) {
	full := func(p tandem.Player) bool { return s.match.commands[p].Full() && s.match.phase() == Playing }
	for g.in() && g.doom == 0 && !slices.ContainsFunc(g.Players, full) {
		message, err := g.NextMessage(serverwire.MaxRequest)
		if err == nil && message == nil {
			return
		}
		g.Urge()
		g.read++
		var request serverwire.Request
		if err != nil || serverwire.Parse(message, &request) != nil {
			s.refuseCommand(g, g.viewer(), intake.AnyFrame, nil)
			s.kick(g)
			return
		}
		s.takeRequest(g, &request)
	}
}

func (s *Server) takeRequest(g *guest, r *serverwire.Request) {
	switch r.Wish {
	case serverwire.Leave:
		g.doom = tandem.Departed
	case serverwire.Loaded:
		if g.loading && r.Round == g.audience.welcome.Round {
			g.loading, s.stage.stale = false, true
			s.enterAll(g)
		}
	case serverwire.Command, serverwire.CommandAt, serverwire.Orders:
		if allowed, cause := s.takeCommand(g, r); !allowed {
			if r.Wish != serverwire.CommandAt {
				r.Frame = intake.AnyFrame
			}
			if !slices.Contains(g.Players, r.Player) {
				r.Player = g.viewer()
			}
			s.refuseCommand(g, r.Player, r.Frame, cause)
		}
	default:
		if err := s.obey(g, r); err != nil {
			s.refuse(g, tandem.Event{Kind: tandem.RequestRefused, Frame: g.audience.clock.Frame, Player: g.viewer(), Err: err})
		}
	}
}

// takeCommand keeps a command, or a turn's orders. What AllowCommand refuses has no cause.
func (s *Server) takeCommand(g *guest, r *serverwire.Request) (allowed bool, cause error) {
	m, p := s.match, r.Player
	switch {
	case !slices.Contains(g.Players, p) || (r.Wish == serverwire.Orders) != (m.referee != nil):
		return false, tandem.ErrNotAllowed
	case r.Round != m.round || m.stage == Over:
		return false, tandem.ErrEnded
	case g.loading && m.stage == Playing: // its seat is not its own yet
		return false, tandem.ErrNotAllowed
	case r.Wish == serverwire.Command && m.commands[p].Full():
		return false, tandem.ErrBusy
	case r.Wish == serverwire.Command:
		m.commands[p].Add(r.Data)
		return true, nil
	case r.Wish == serverwire.CommandAt && r.Frame < m.frame:
		return false, tandem.ErrTooLate
	case r.Wish == serverwire.CommandAt:
		cause = m.commands[p].AddAt(r.Frame, r.Data)
		return cause == nil, cause
	case r.Frame != m.frame || !s.ToMove(p):
		return false, turn.ErrNotToMove
	}
	for _, order := range referee.Split(nil, r.Data) {
		if s.cfg.AllowCommand != nil && !s.cfg.AllowCommand(p, order) {
			return false, nil
		}
	}
	m.referee.Give(p, r.Data)
	s.stage.stale = true
	return true, nil
}

// obey does what an admin asks.
func (s *Server) obey(g *guest, r *serverwire.Request) error {
	switch {
	case !g.Admin:
		return errNoAdmin
	case r.Wish == serverwire.Kick:
		return s.Kick(r.Player)
	case r.Wish == serverwire.Settings:
		return s.configure(r.Data)
	}
	return s.wish(pause{r.Wish == serverwire.Pause, g.ID(), g.viewer()})
}

func (s *Server) configure(settings []byte) error {
	if s.cfg.Configure == nil {
		return errors.New("this server takes no settings")
	}
	m := s.match
	before := digest.State(m.game.AppendState(nil))
	err := s.cfg.Configure(settings)
	if m == s.match && digest.State(m.game.AppendState(nil)) != before {
		m.tape.Changed()
		s.still()
	}
	if err != nil {
		return fmt.Errorf("%s", err.Error()) // the admin needs the text, whatever it wraps
	}
	return nil
}
