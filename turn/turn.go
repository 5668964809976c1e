package turn

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange"
	"github.com/tandem/tandem/internal/exchange/barrier"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/session"
)

// Phase is a part of a turn.
type Phase uint8

const (
	Planning  Phase = iota // waiting for orders; Step is not called
	Execution              // Step is called on every frame
	CleanUp                // likewise; for the game to tell scoring or upkeep apart
)

// Ordered is a game that says whose turn it is. In any other, all move at once.
type Ordered interface {
	// ToMove is asked for each player when a turn begins. It must depend on the state alone.
	ToMove(p tandem.Player) bool
}

// Phased is a game whose turns take more than one Step.
type Phased interface {
	// Phase is asked after each Step. It must depend on the state alone.
	Phase() Phase
}

// Config works with only Match set. Match.Rate is that of execution.
type Config struct {
	Match tandem.Match
	// Transport reaches the other peers. Nil plays offline, with all seats local.
	Transport tandem.Transport
	// TimeLimit ends planning, without the orders of those who are late. It is at most
	// 24 hours, and 0 means none. All peers set it alike. With a limit, a silent peer is
	// kept until the turn's time and then DropAfter have passed, and a seat that is kept for
	// its owner is waited for.
	TimeLimit time.Duration
	// Record gets the replay. Update blocks if it does; see replay.Create.
	Record io.Writer

	// In these, an InterruptAfter of 0 means 2 s, since a thinking peer sends little.
	tandem.Options
}

// Session is a [session.Session] whose Submit gives one order and ends the player's
// planning. Frames go on being counted during planning, so Tick.Frame jumps.
type Session struct {
	*session.Session
	planner *planner
}

// New starts a session on a game that is in its starting state.
func New(game tandem.Game, cfg Config) (*Session, error) {
	if game == nil {
		return nil, fmt.Errorf("turn: the game is nil")
	}
	if cfg.TimeLimit < 0 || cfg.TimeLimit > wire.MaxTurnLimit {
		return nil, fmt.Errorf("turn: the time limit is %v, outside the limits of 0 to %v", cfg.TimeLimit, wire.MaxTurnLimit)
	}
	if err := cfg.Match.Validate(); err != nil {
		return nil, fmt.Errorf("turn: %w", err)
	}
	cfg.InterruptAfter = cmp.Or(cfg.InterruptAfter, 2*time.Second)
	r := newReferee(game, cfg.Match, cfg.TimeLimit)
	pl := &planner{referee: r, plans: make([]plan, len(r.Seats)), offline: cfg.Transport == nil, turn: -1}
	engine, err := barrier.New(game, exchange.Config{
		Match: cfg.Match, Transport: cfg.Transport, Record: cfg.Record, Options: cfg.Options,
		Mode: wire.TurnMode(r.limit), Referee: r, Planner: pl,
	})
	if err != nil {
		return nil, fmt.Errorf("turn: %w", err)
	}
	pl.queue = engine.Queue()
	return &Session{exchange.Attach(new(session.Session), engine), pl}, nil
}

// Play submits all of a local player's orders for this turn; none is a pass. They
// can be at most 4,000, and 64 KiB together. Out of turn or of time it returns [ErrNotToMove].
// Orders that the time limit overtakes on their way give a TurnMissed event.
func (s *Session) Play(p tandem.Player, orders ...[]byte) error { return s.planner.play(p, orders) }

// Phase is the present one.
func (s *Session) Phase() Phase {
	if s.planner.referee.Waiting() {
		return Planning
	}
	return s.planner.referee.phase()
}

// ToMove reports whether the turn waits for p's orders.
func (s *Session) ToMove(p tandem.Player) bool { return s.planner.awaits(p) }

// TimeLeft is what remains of planning. It goes on falling while a peer is silent, but
// not during a pause. It is false outside planning, or without a limit.
func (s *Session) TimeLeft() (time.Duration, bool) { return s.planner.timeLeft() }
