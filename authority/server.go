package authority

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// ServerConfig works with only Match set.
type ServerConfig struct {
	// Match has one of its Seats for each player that may be in at once. NoPeer is
	// open to any client, the server's own id is a local player such as a bot, and
	// another id keeps the seat for that client.
	Match tandem.Match
	// Transport reaches the clients. Nil plays offline, with all seats local.
	Transport tandem.Transport
	// Input appends a local player's held controls for frame f to dst, which is
	// empty. Nil means no held input.
	// One Update may call it twice, or not at all: read short taps through an inputbuf.Latch.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	// Record gets the replay. Update blocks if it does; see replay.Create.
	Record io.Writer
	// HashEvery checks one frame of the replay in so many, at most 1,024. 0 means every frame.
	HashEvery int

	// SnapshotEvery is the number of frames between snapshots, at most Match.Rate.
	// 0 means about 20 snapshots a second.
	SnapshotEvery int
	// View appends what p may know of the game as it stands to dst, which is empty,
	// in a form that LoadState takes. With a View, clients also get neither
	// Match.Seed nor each other's inputs. Nil shows everyone the whole state.
	View func(p tandem.Player, dst []byte) []byte
	// Reveal says whether p is told of an effect. Nil tells everyone of all.
	Reveal func(p tandem.Player, effect tandem.Effect) bool

	// Admit decides whether a client may come in. Nil admits anyone whom the
	// transport carries. The role is always Joining.
	Admit func(peer tandem.PeerID, role tandem.Role) bool
	// AllowInput and AllowCommand keep what they refuse of a client's from Step and
	// from the replay. They must not keep the bytes. Nil allows all within the limits.
	AllowInput, AllowCommand func(p tandem.Player, data []byte) bool

	// InterruptAfter is the silence after which a client is Interrupted, and its
	// held input is let go. 0 means 500 ms.
	InterruptAfter time.Duration
	// DropAfter is the silence after which a client is dropped. 0 means 5 s.
	DropAfter time.Duration
	// KeepSeat is how long the seat of a lost client with a Secret is safe from
	// newcomers. 0 means a minute.
	KeepSeat time.Duration
	// Nonce is as in [tandem.Options].
	Nonce uint64
}

// Server runs the true game. It starts with its first Update, and never waits for a client.
type Server struct {
	endpoint
	cfg      ServerConfig
	game     tandem.Game
	finisher tandem.Finisher
	clock    pace.Clock
	frame    tandem.Frame
	tick     tandem.Tick
	recorder record.Recorder
	chain    uint64 // of the recorded frames
	state    []byte // room for encoding the game
	encoder  sceneEncoder

	seats      []seat
	players    []tandem.Player
	clients    map[tandem.PeerID]*remote
	past       []pastRun
	hellos     int                   // during this Update
	hellosFrom map[tandem.PeerID]int // the same, by sender
	inputs     serverwire.Inputs

	ending  tandem.EventKind // Finished or ShutDown, once asked for
	stopped bool             // the last frame has run
	stopAt  time.Duration    // when to stop waiting for clients to hear of it
}

// NewServer serves a game that is in its starting state.
func NewServer(game tandem.Game, cfg ServerConfig) (*Server, error) {
	timeouts, err := newTimeouts(cfg.InterruptAfter, cfg.DropAfter)
	if err = cmp.Or(err, cfg.Match.Validate(),
		limit.Within("SnapshotEvery", cfg.SnapshotEvery, 0, cfg.Match.Rate),
		limit.Within("HashEvery", cfg.HashEvery, 0, wire.MaxHashEvery)); err != nil {
		return nil, err
	}
	if game == nil {
		return nil, errors.New("the game is nil")
	}
	if cfg.KeepSeat < 0 {
		return nil, errors.New("KeepSeat must not be negative")
	}
	if err := limit.Within("size of the state", len(game.AppendState(nil)), 0, tandem.MaxState); err != nil {
		return nil, err
	}
	cfg.Match = cfg.Match.Clone()
	cfg.SnapshotEvery = cmp.Or(cfg.SnapshotEvery, max(cfg.Match.Rate/20, 1))
	cfg.HashEvery, cfg.KeepSeat = cmp.Or(cfg.HashEvery, 1), cmp.Or(cfg.KeepSeat, time.Minute)
	s := &Server{
		endpoint: newEndpoint(cfg.Transport, timeouts),
		cfg:      cfg, game: game, clock: pace.New(cfg.Match.Rate, 0),
		seats: make([]seat, len(cfg.Match.Seats)), clients: map[tandem.PeerID]*remote{}, hellosFrom: map[tandem.PeerID]int{},
		tick: tandem.Tick{Inputs: make([]tandem.Input, len(cfg.Match.Seats))},
	}
	s.finisher, _ = tandem.As[tandem.Finisher](game)
	s.startRecording()
	s.emit(tandem.Started, 0, tandem.NoPeer)
	for p, peer := range cfg.Match.Seats {
		s.seats[p].peer = tandem.NoPeer
		if cfg.Transport == nil || peer == cfg.Transport.Local() {
			s.players = append(s.players, tandem.Player(p))
			s.occupy(tandem.Player(p), s.local())
		}
	}
	return s, nil
}

func (s *Server) local() tandem.PeerID {
	if s.transport == nil {
		return 0
	}
	return s.transport.Local()
}

// Update reads packets, runs the frames that are due at now, and sends. It waits
// for nothing. An error is final, and the recording is then complete.
// [tandem.ErrEnded] is the orderly one.
func (s *Server) Update(now time.Time) error {
	s.begin(now, s.cfg.Nonce)
	if s.err == nil {
		if err := s.update(); err != nil {
			s.end(err)
		}
	}
	s.recorder.ReportFailure(&s.events, s.frame)
	s.returned = len(s.events)
	return s.err
}

func (s *Server) update() error {
	s.hellos = 0
	clear(s.hellosFrom)
	s.receive(s.take)
	for r := range s.remotes {
		if s.watchSilence(&r.connection, s.frame) {
			s.dismiss(r, tandem.TimedOut)
		}
	}
	s.clock.Advance(s.net.Elapsed(), maxSpeed)
	due, ran := s.clock.Due(s.frame), 0
	for ; ran < due && s.ending == 0; ran++ {
		if err := s.step(); err != nil {
			return err
		}
	}
	s.clock.Ran(due, ran, s.frame, pace.At(tandem.Frame(s.cfg.Match.Rate)))
	if err := s.publish(); err != nil {
		return err
	}
	s.recordNetwork()
	if s.stopped && (len(s.clients) == 0 || s.now() >= s.stopAt) {
		return tandem.ErrEnded
	}
	return nil
}

// remotes yields the clients in seat order, so that a run repeats exactly.
func (s *Server) remotes(yield func(*remote) bool) {
	for p := range s.seats {
		if r := s.seats[p].remote; r != nil && !yield(r) {
			return
		}
	}
}

func (s *Server) end(err error) {
	s.err = err
	for r := range s.remotes {
		s.send(r.Address, serverwire.KindGoodbye, &serverwire.Goodbye{})
	}
	s.recorder.End(s.hashState)
}

// Submit queues a copy of a one-shot command for a local player. With too much
// waiting it returns [tandem.ErrBusy].
func (s *Server) Submit(p tandem.Player, command []byte) error {
	if err := s.errIfEnding(); err != nil {
		return err
	}
	if !slices.Contains(s.players, p) {
		return notLocal(p)
	}
	place := &s.seats[p]
	if err := checkSubmit(command, len(place.waiting), place.waitingBytes); err != nil {
		return err
	}
	place.waiting, place.waitingBytes = append(place.waiting, slices.Clone(command)), place.waitingBytes+len(command)
	return nil
}

// errIfEnding is nil while the server takes commands and messages.
func (s *Server) errIfEnding() error {
	if s.err == nil && s.ending != 0 {
		return tandem.ErrEnded
	}
	return s.err
}

func (s *Server) remoteOf(p tandem.Player) (*remote, error) {
	if p < 0 || int(p) >= len(s.seats) || s.seats[p].remote == nil {
		return nil, fmt.Errorf("player %d has no client", p)
	}
	return s.seats[p].remote, s.errIfEnding()
}

// Send queues a copy of a message, such as a chat line, for p's client, whose
// Messages has it once and in order. It is no part of the game or the replay, and
// may be as large as a command. With too much waiting it returns [tandem.ErrBusy].
func (s *Server) Send(p tandem.Player, message []byte) error {
	r, err := s.remoteOf(p)
	if err = cmp.Or(err, limit.Within("size of a message", len(message), 0, tandem.MaxCommand)); err != nil {
		return err
	}
	if r.backlog()+len(message) > maxBacklogBytes/2 {
		return tandem.ErrBusy
	}
	r.post(&serverwire.News{Kind: serverwire.NewsMessage, Message: message})
	return nil
}

// Kick drops p's client after the next frame, and frees its seat. Admit can keep it out.
func (s *Server) Kick(p tandem.Player) error {
	r, err := s.remoteOf(p)
	if err == nil {
		r.exit = tandem.Kicked
	}
	return err
}

// Finish ends the match, as a [tandem.Finisher]'s Over does. Clients get the last
// state, all that was sent before it, and a Finished event. Go on calling Update
// until it returns [tandem.ErrEnded], which takes at most DropAfter.
func (s *Server) Finish() error {
	s.ending = cmp.Or(s.ending, tandem.Finished)
	return s.err
}

// Leave begins a graceful shutdown. It is like Finish, with a ShutDown event.
func (s *Server) Leave() { s.ending = cmp.Or(s.ending, tandem.ShutDown) }

// Close ends the server at once: it sends one goodbye, which may be lost, and
// completes the recording, whose first error it returns. It closes neither the
// transport nor the recording's writer, and may be called again.
func (s *Server) Close() error {
	if s.err == nil {
		s.end(tandem.ErrEnded)
	}
	return s.recorder.Err()
}

// Frame is the number of frames run so far.
func (s *Server) Frame() tandem.Frame { return s.frame }

// Confirmed equals Frame, as all of a server's frames are final.
func (s *Server) Confirmed() tandem.Frame { return s.frame }

// Fraction is how far time has moved from the last frame towards the next, from 0 to 1.
func (s *Server) Fraction() float64 { return s.clock.Fraction(s.frame) }

// Players returns the local players.
func (s *Server) Players() []tandem.Player { return s.players }

// Events returns what happened during the last Update, valid until the next.
func (s *Server) Events() []tandem.Event { return s.events }

// Effects returns the game's effects of the last Update, valid until the next.
// Each appears and is confirmed at once.
func (s *Server) Effects() []tandem.EffectEvent { return s.effects }

// Stats returns the server's figures. Their Peers are valid until the next call.
func (s *Server) Stats() Stats {
	s.stats.Peers = s.stats.Peers[:0]
	for r := range s.remotes {
		s.stats.Peers = append(s.stats.Peers, r.Stats())
	}
	stats := s.stats
	s.net.CountTraffic(&stats.Stats)
	stats.Speed = 1 - float64(s.clock.Overload())/100
	for _, p := range s.players {
		stats.WaitingCommands += len(s.seats[p].waiting)
		stats.WaitingBytes += s.seats[p].waitingBytes
	}
	return stats
}
