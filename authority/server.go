package authority

import (
	"cmp"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/authority/internal/roster"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// Server runs the true game. Without [Phases] it starts with its first Update. During play it
// never waits for a client.
type Server struct {
	report
	cfg      ServerConfig
	timeouts timeouts
	net      *conn.Endpoint
	id       tandem.PeerID

	door    door
	seats   *roster.Table
	guests  []*guest // in the order of their first seats, so that a run repeats exactly; spectators last
	byPeer  map[tandem.PeerID]*guest
	players []tandem.Player
	match   *match
	stage   stage
	packet  serverwire.Inputs

	leaving, returning bool  // asked for
	stopped            bool  // no frame will run again, and the players have been sent off
	outcome            error // of Update, once they have gone
	failure            error // of a step that cannot return one
}

// NewServer serves a game that is in its starting state.
func NewServer(game tandem.Game, cfg ServerConfig) (*Server, error) {
	timeouts, err := newTimeouts(cfg.InterruptAfter, cfg.DropAfter)
	if err != nil {
		return nil, err
	}
	if cfg, err = cfg.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		cfg: cfg, timeouts: timeouts, net: conn.NewEndpoint(cfg.Transport), outcome: tandem.ErrEnded,
		door: door{hellosFrom: map[tandem.PeerID]int{}}, byPeer: map[tandem.PeerID]*guest{},
	}
	if cfg.Transport != nil {
		s.id = cfg.Transport.Local()
	}
	s.seats = roster.New(cfg.Match.Seats, s.id, cfg.Transport == nil)
	if s.match, err = newMatch(game, cfg.Match, &s.cfg); err != nil {
		return nil, err
	}
	away := s.seats.Players()
	if cfg.From != nil {
		if away, err = s.restore(cfg.From); err != nil {
			return nil, err
		}
	}
	s.begin(cfg.Record, away)
	s.cfg.From, s.cfg.Record = nil, nil
	return s, nil
}

// Update reads packets, runs the frames that are due at now, and sends. It waits
// for nothing. An error is final, and the recording is then complete.
// [tandem.ErrEnded] is the orderly one.
func (s *Server) Update(now time.Time) error {
	s.report.begin()
	if s.err == nil {
		s.net.Begin(now, s.cfg.Nonce)
		if err := s.update(); err != nil {
			s.fail(err)
		}
	}
	s.match.tape.ReportFailure(&s.events, s.match.frame)
	return s.end()
}

func (s *Server) update() error {
	s.door.open()
	for _, g := range s.guests {
		g.Tick()
	}
	for p := (link.Packet{}); s.net.Receive(&p); {
		if !s.take(p.From, p.Data, p.At) {
			s.net.Reject()
		}
	}
	for _, g := range s.guests {
		s.readRequests(g)
		s.tend(g)
	}
	s.direct()
	if err := s.run(); err != nil {
		return err
	}
	s.conclude()
	s.publish()
	s.guests = slices.DeleteFunc(s.guests, func(g *guest) bool { return g.gone })
	s.recordNetwork()
	if s.failure == nil && s.stopped && len(s.guests) == 0 {
		return s.outcome
	}
	return s.failure
}

func (s *Server) fail(err error) {
	s.err = err
	for _, g := range s.guests {
		if !g.gone {
			s.net.SendSealed(g.Address, serverwire.KindGoodbye, &serverwire.Goodbye{Reason: g.exit.Reason, Returning: s.comesBack(g.exit.Reason)})
		}
	}
	s.match.tape.Close()
}

// recordNetwork samples the worst of the players' links, if any has been measured.
func (s *Server) recordNetwork() {
	tape := s.match.tape
	if !tape.SampleDue(s.net.Now()) {
		return
	}
	var worst tandem.PeerStats
	measured := false
	for _, g := range s.guests {
		if g.plays() && g.Measured() {
			link := g.Stats()
			worst.RoundTrip, worst.Jitter, worst.Loss = max(worst.RoundTrip, link.RoundTrip), max(worst.Jitter, link.Jitter), max(worst.Loss, link.Loss)
			measured = true
		}
	}
	if measured {
		var totals tandem.Stats
		s.net.CountTraffic(&totals)
		tape.Sample(s.net.Now(), s.match.frame, &totals, worst)
	}
}

// Close ends the server at once: it sends one goodbye, which may be lost, and
// completes the recording, whose first error it returns. It closes neither the
// transport nor the recording's writer, and may be called again.
func (s *Server) Close() error {
	if s.err == nil {
		s.fail(tandem.ErrEnded)
	}
	s.match.tape.Close() // again, in case the game panicked during the first
	return s.match.tape.Err()
}

// Frame is the number of frames run so far in this match.
func (s *Server) Frame() tandem.Frame { return s.match.frame }

// Confirmed equals Frame, as all of a server's frames are final.
func (s *Server) Confirmed() tandem.Frame { return s.match.frame }

// Fraction is how far time has moved from the last frame towards the next, from 0 to 1.
func (s *Server) Fraction() float64 {
	if s.cfg.Variable || !s.match.moving() {
		return 0
	}
	return s.match.clock.Fraction(s.match.frame)
}

// Phase is the match's present one.
func (s *Server) Phase() Phase { return s.match.phase() }

// TimeLeft is what remains of Waiting, of a turn, or of the time for results. It is false without a limit.
func (s *Server) TimeLeft() (time.Duration, bool) { return s.match.timeLeft() }

// Ranks is the result, once a match of a [tandem.Ranker] is Over. It is nil otherwise, or if the
// game did not give each seat a place.
func (s *Server) Ranks() []int { return slices.Clone(s.match.ranks) }

// Players returns the local players, bots among them. It is valid until the next Update.
func (s *Server) Players() []tandem.Player { return s.players }

// Seats says who has each seat.
func (s *Server) Seats() []Seat {
	seats := publicSeats(s.standing().Seats)
	for p := range seats {
		seats[p].Identity = s.seats.Seats[p].Identity
	}
	return seats
}

// Pass says who a client is, from Admit on and while it is in. Its Players are the seats that it has,
// and Admin and Watch are set without tickets too.
func (s *Server) Pass(peer tandem.PeerID) (pass Pass, in bool) {
	g := s.byPeer[peer]
	if asking := s.door.asking; asking != nil && asking.ID() == peer {
		g = asking
	}
	if g == nil || g.parting {
		return Pass{}, false
	}
	pass = g.Pass
	pass.Players = slices.Clone(pass.Players)
	return pass, true
}

// Events returns what happened during the last Update, valid until the next.
func (s *Server) Events() []tandem.Event { return s.events }

// Effects returns the game's effects of the last Update, valid until the next.
// Each appears and is confirmed at once.
func (s *Server) Effects() []tandem.EffectEvent { return s.effects }

// Stats returns the server's figures, over all its matches. Their Peers are valid until the next call.
func (s *Server) Stats() Stats {
	s.stats.Peers = s.stats.Peers[:0]
	for _, g := range s.guests {
		if !g.gone && (!g.parting || s.stopped) {
			link := g.Stats()
			link.QueuedBytes += g.outbox.Unsent()
			s.stats.Peers = append(s.stats.Peers, link)
		}
	}
	stats := s.stats
	s.net.CountTraffic(&stats.Stats)
	stats.Speed, stats.Spectators = 1-float64(s.match.clock.Overload())/100, s.spectators()
	for _, p := range s.players {
		count, size := s.match.commands[p].Waiting()
		stats.WaitingCommands, stats.WaitingBytes = stats.WaitingCommands+count, stats.WaitingBytes+size
	}
	return stats
}

// errIfEnding is nil while the server takes commands and messages.
func (s *Server) errIfEnding() error {
	if s.leaving || s.stopped || s.match.finishing && s.cfg.Phases == nil {
		return cmp.Or(s.err, tandem.ErrEnded)
	}
	return s.err
}
