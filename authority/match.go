package authority

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/intake"
	"github.com/tandem/tandem/authority/internal/phases"
	"github.com/tandem/tandem/authority/internal/referee"
	"github.com/tandem/tandem/authority/internal/tape"
	"github.com/tandem/tandem/authority/internal/timing"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// match is all that a server begins anew for each.
type match struct {
	tandem.Match
	game          tandem.Game
	finisher      tandem.Finisher
	round         uint32
	snapshotEvery int
	resumed       bool            // from a saved match
	underWay      bool            // in which play had begun
	awaited       []tandem.PeerID // by seat: who was playing then, or NoPeer; nil once play goes on
	tape          *tape.Tape
	referee       *referee.Referee // nil without turns

	stage     Phase // Waiting, Loading, Playing or Over
	gathering phases.Gathering
	paused    bool
	wished    pause
	finishing bool
	evicted   []tandem.Player // kicked while away
	results   time.Duration   // left of them
	ranks     []int

	clock   pace.Clock
	batches int           // Updates since one was cut short
	leadIn  time.Duration // until the first frame after a stop
	elapsed time.Duration // for a variable frame
	period  time.Duration // the usual
	periods time.Duration // how many that is the mean of

	frame     tandem.Frame
	collected tandem.Frame // the first frame whose commands are not fixed
	tick      tandem.Tick
	held      [][]byte // what each seat played last
	commands  []intake.Commands
	taken     []agenda.Command
}

// pause is a wish to stop or go on, and whose.
type pause struct {
	paused bool
	peer   tandem.PeerID
	player tandem.Player
}

func newMatch(game tandem.Game, terms tandem.Match, cfg *ServerConfig) (*match, error) {
	if game == nil {
		return nil, errors.New("the game is nil")
	}
	if err := cmp.Or(terms.Validate(),
		limit.Within("SnapshotEvery", cfg.SnapshotEvery, 0, terms.Rate),
		limit.Within("size of the state", len(game.AppendState(nil)), 0, tandem.MaxState)); err != nil {
		return nil, err
	}
	seats := len(terms.Seats)
	m := &match{
		Match: terms, game: game, snapshotEvery: cmp.Or(cfg.SnapshotEvery, max(terms.Rate/20, 1)), stage: Playing,
		period: pace.Rate(terms.Rate).Period(), periods: 1,
		tick: tandem.Tick{Inputs: make([]tandem.Input, seats)}, held: make([][]byte, seats), commands: make([]intake.Commands, seats),
	}
	m.finisher, _ = tandem.As[tandem.Finisher](game)
	if p := cfg.Phases; p != nil {
		m.stage, m.gathering, m.results = Waiting, phases.Gathering{Wanted: p.Players, Least: p.MinPlayers, Limit: p.Wait, Load: p.Load}, p.Results
	}
	if cfg.Turns != nil {
		m.referee = referee.New(game, seats, cfg.Turns.Limit)
	}
	return m, nil
}

func (m *match) planning() bool { return m.stage == Playing && m.referee != nil && m.referee.Planning }

func (m *match) phase() Phase {
	switch {
	case m.stage == Playing && m.paused:
		return Paused
	case m.planning():
		return Planning
	}
	return m.stage
}

// moving reports whether frames run.
func (m *match) moving() bool { return m.phase() == Playing && m.leadIn <= 0 }

func (m *match) errIfOver() error {
	if m.finishing {
		return errOver
	}
	return nil
}

func (m *match) timeLeft() (time.Duration, bool) {
	switch {
	case m.stage == Waiting:
		return m.gathering.Left()
	case m.planning():
		return m.referee.Left()
	}
	return max(m.results, 0), m.stage == Over && m.results > 0
}

// frames converts a duration by the usual period.
func (m *match) frames(d time.Duration) tandem.Frame {
	return tandem.Frame(max((d+m.period/2)/m.period, 1))
}

// start makes the next frame due after a lead-in.
func (m *match) start(leadIn time.Duration) {
	m.clock, m.leadIn, m.elapsed = pace.New(m.Rate, m.frame), leadIn, m.period
}

// pass moves the clock of a match that is Playing.
func (m *match) pass(passed time.Duration, variable bool) {
	const memory = 32 // Updates
	elapsed := min(passed, tandem.MaxElapsed)
	if variable && elapsed > 0 {
		m.periods = min(m.periods+1, memory)
		m.period = max(m.period+(min(elapsed, 4*m.period)-m.period)/m.periods, time.Microsecond)
	}
	switch {
	case m.leadIn > 0:
		m.leadIn -= elapsed
	case m.phase() != Playing:
	case variable:
		m.elapsed += elapsed
	default:
		m.clock.Advance(passed, timing.RepaySpeed) // all of it, or the slowest frames would seem free
	}
}

// due returns how many frames are, and the most that should run. On an overloaded machine the time
// of one batch of frames makes the next as long, so now and then it starts again with one.
func (m *match) due() (due, most int) {
	const longBatch, patience = 100 * time.Millisecond, 8
	due, m.batches = m.clock.Due(m.frame), m.batches+1
	if m.clock.Overload() > 0 && m.batches >= patience && pace.At(tandem.Frame(due-1)) > m.clock.Span(longBatch) {
		m.batches = 0
		return due, 1
	}
	return due, due
}

// reading is the match's clock, for its clients.
func (m *match) reading(variable bool) serverwire.Clock {
	clock := serverwire.Clock{Round: m.round, Frame: m.frame}
	if m.phase() != Playing {
		return clock
	}
	clock.Speed = serverwire.FullSpeed * (100 - m.clock.Overload()) / 100
	owed := m.clock.Position() - pace.At(m.frame)
	if variable {
		clock.Speed, owed = int(min(max(serverwire.FullSpeed*pace.Rate(m.Rate).Period()/m.period, 1), serverwire.MaxSpeed)), 0
	}
	if m.leadIn > 0 {
		owed = pace.One - pace.Position(m.leadIn)*pace.One/pace.Position(m.period)
	}
	clock.Owed = int32(owed * serverwire.OwedPerFrame / pace.One)
	return clock
}

// rank asks the game who won.
func (m *match) rank() {
	ranker, ok := tandem.As[tandem.Ranker](m.game)
	if !ok {
		return
	}
	const highest = 1<<31 - 1
	if ranks := ranker.Ranks(); len(ranks) == len(m.Seats) && slices.Min(ranks) >= 0 && slices.Max(ranks) <= highest {
		m.ranks = slices.Clone(ranks)
	}
}
