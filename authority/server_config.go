package authority

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire"
)

// ServerConfig works with only Match set.
type ServerConfig struct {
	// Match has one of its Seats for each player that may be in at once. NoPeer is
	// open to any client, the server's own id is a local player, and another id keeps
	// the seat for that client.
	Match tandem.Match
	// Transport reaches the clients. Nil plays offline, with all seats local.
	Transport tandem.Transport
	// Input appends the held controls of a local player or a bot for frame f to dst, which
	// is empty. Nil means no held input.
	// One Update may call it twice, or not at all: read short taps through an inputbuf.Latch.
	Input func(p tandem.Player, f tandem.Frame, dst []byte) []byte
	// Record gets the replay. Update blocks if it does; see replay.Create.
	Record io.Writer
	// HashEvery checks one frame of the replay in so many, at most 1,024. 0 means every frame.
	HashEvery int

	// SnapshotEvery is the number of frames between snapshots, at most Match.Rate.
	// 0 means about 20 snapshots a second. A client gets fewer if its link is too thin.
	SnapshotEvery int
	// View appends what p may know of the game as it stands to dst, which is empty,
	// in a form that LoadState takes. With a View, clients do not get Match.Seed.
	// Nil shows everyone the whole state. p may be [Spectator].
	View func(p tandem.Player, dst []byte) []byte
	// Reveal says whether p is told of an effect. Nil tells everyone of all. p may be [Spectator].
	Reveal func(p tandem.Player, effect tandem.Effect) bool

	// Admit decides whether a client may come in, as Joining or Watching. Nil admits anyone
	// whom the transport carries. [Server.Pass] already has the client's.
	Admit func(peer tandem.PeerID, role tandem.Role) bool
	// AllowInput and AllowCommand keep what they refuse of a client's from Step and
	// from the replay. They must not keep the bytes. Nil allows all within the limits.
	AllowInput, AllowCommand func(p tandem.Player, data []byte) bool

	// InterruptAfter is the silence after which a client is Interrupted, and its held input is
	// let go. 0 means 500 ms.
	InterruptAfter time.Duration
	// DropAfter is the silence after which a client is dropped. 0 means 5 s.
	DropAfter time.Duration
	// KeepSeat is how long the seat of a lost client with a Secret or a ticket is safe from
	// newcomers, unless their ticket names it. 0 means a minute.
	KeepSeat time.Duration
	// Nonce is as in [tandem.Options].
	Nonce uint64

	// ShowInput says whether viewer is sent what p holds down, by which it predicts p. Nil
	// means yes without a View, and no with one. viewer may be [Spectator].
	ShowInput func(viewer, p tandem.Player) bool
	// GroupView is View for a client with several players. Nil shows it the View of the first.
	GroupView func(players []tandem.Player, dst []byte) []byte

	// Tickets, if set, makes every client show one, and says what it is worth. See package
	// ticket. The text of its error goes to the client.
	Tickets func(ticket string, now time.Time) (Pass, error)
	// Admins names those that are admins without a ticket that says so. Nil means nobody. A transport
	// made by Listen gives its ids to whoever comes, so on an open port go by tickets.
	Admins func(peer tandem.PeerID) bool
	// Configure takes an admin's settings, between two frames. It may change the game's state, which
	// the replay then stores. The text of its error goes to the admin. Nil refuses all settings.
	Configure func(settings []byte) error

	// MaxLocalPlayers is the most seats that one client may ask for. 0 means 1.
	MaxLocalPlayers int
	// MaxSpectators is the most that watch, up to 4,096. 0 means none.
	MaxSpectators int
	// SpectatorDelay, at most 10 minutes, is how far in the past they see the match.
	SpectatorDelay time.Duration
	// Bots is how many seats the server keeps present during play, by playing empty ones itself.
	// A bot is a local player, and gives up its seat when a client has come and loaded.
	Bots int

	// Phases, if set, puts waiting and loading before play, and a time for results after it.
	Phases *Phases
	// Turns, if set, plays in turns. It implies Phases.
	Turns *Turns
	// From resumes a match from [Server.Snapshot]. Match may then be left out.
	From *tandem.Snapshot

	// Variable runs one frame in each Update, with the time since the last in Tick.Elapsed.
	// Match.Rate is then the loop's usual rate.
	Variable bool
	// RecordStates stores the state in the replay after one frame in so many, at most 1,024, in place
	// of hashes. The replay then plays back what the server saw even if the game is not deterministic.
	// 0 means after every frame for a [tandem.Inexact] game, and never for others.
	RecordStates int
}

// Phases are the times around play. The zero value waits for every seat, for as long as it takes.
type Phases struct {
	// Players is how many seats clients must have for the match to begin. 0 means all that are not
	// the server's. A resumed match waits for the owners who were playing.
	Players int
	// Wait is the time after which MinPlayers will do. With fewer, the server then shuts down, and
	// its Update returns a [tandem.ErrTimeout]. 0 means never, or KeepSeat for a resumed match.
	Wait time.Duration
	// MinPlayers is 1 if it is 0.
	MinPlayers int
	// Load is how long a client may take over its level, in silence too, before it is dropped.
	// However clients come and go, Loading lasts at most twice that. 0 means 2 minutes.
	Load time.Duration
	// Results is how long the server stays Over, for [Server.Next], before it ends. It stays until
	// the next Update at least.
	Results time.Duration
}

// Turns runs a game by the rules of package turn, with its interfaces Ordered and Phased. A seat
// that has an owner stays present while that is away, and its clock runs. Leave frees it only
// before play has begun, or after the end.
type Turns struct {
	// Limit ends planning, without the orders of those who are late. 0 means none.
	Limit time.Duration
}

const (
	maxSpectators     = 4096
	maxSpectatorDelay = 10 * time.Minute
)

// complete checks the settings, and returns a copy with the defaults filled in.
func (cfg ServerConfig) complete() (ServerConfig, error) {
	if cfg.From != nil && cfg.Match.Rate == 0 && cfg.Match.Seats == nil {
		cfg.Match = cfg.From.Match
	}
	seats := len(cfg.Match.Seats)
	if err := cmp.Or(cfg.Match.Validate(),
		limit.Within("SnapshotEvery", cfg.SnapshotEvery, 0, cfg.Match.Rate),
		limit.Within("HashEvery", cfg.HashEvery, 0, wire.MaxHashEvery),
		limit.Within("RecordStates", cfg.RecordStates, 0, wire.MaxHashEvery),
		limit.Within("MaxLocalPlayers", cfg.MaxLocalPlayers, 0, tandem.MaxPlayers),
		limit.Within("MaxSpectators", cfg.MaxSpectators, 0, maxSpectators),
		limit.Within("Bots", cfg.Bots, 0, seats)); err != nil {
		return cfg, err
	}
	switch {
	case cfg.KeepSeat < 0:
		return cfg, errors.New("KeepSeat must not be negative")
	case cfg.SpectatorDelay < 0 || cfg.SpectatorDelay > maxSpectatorDelay:
		return cfg, fmt.Errorf("a SpectatorDelay of %v is outside the limits of 0 to %v", cfg.SpectatorDelay, maxSpectatorDelay)
	case cfg.GroupView != nil && cfg.View == nil:
		return cfg, errors.New("a GroupView needs a View, or other clients would see everything")
	case cfg.Turns != nil && cfg.Turns.Limit < 0:
		return cfg, errors.New("the Limit of a turn must not be negative")
	}
	cfg.Match = cfg.Match.Clone()
	cfg.HashEvery, cfg.KeepSeat, cfg.MaxLocalPlayers = cmp.Or(cfg.HashEvery, 1), cmp.Or(cfg.KeepSeat, time.Minute), cmp.Or(cfg.MaxLocalPlayers, 1)
	if cfg.Turns != nil {
		cfg.Turns, cfg.Phases = new(*cfg.Turns), cmp.Or(cfg.Phases, &Phases{})
	}
	if cfg.Phases == nil {
		return cfg, nil
	}
	phases, err := cfg.Phases.complete(cfg.clientSeats())
	cfg.Phases = &phases
	return cfg, err
}

func (cfg *ServerConfig) clientSeats() (count int) {
	for _, peer := range cfg.Match.Seats {
		if cfg.Transport != nil && peer != cfg.Transport.Local() {
			count++
		}
	}
	return count
}

func (p Phases) complete(clientSeats int) (Phases, error) {
	if p.Wait < 0 || p.Load < 0 || p.Results < 0 {
		return p, errors.New("the Wait, Load and Results of Phases must not be negative")
	}
	err := cmp.Or(limit.Within("the Players of Phases", p.Players, 0, clientSeats),
		limit.Within("the MinPlayers of Phases", p.MinPlayers, 0, cmp.Or(p.Players, clientSeats)))
	p.Players, p.MinPlayers, p.Load = cmp.Or(p.Players, clientSeats), max(p.MinPlayers, 1), cmp.Or(p.Load, 2*time.Minute)
	return p, err
}
