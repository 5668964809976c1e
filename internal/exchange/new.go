package exchange

import (
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/conduct"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/ending"
	"github.com/tandem/tandem/internal/exchange/feed"
	"github.com/tandem/tandem/internal/exchange/following"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/local"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/takeover"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/gamecall/rerun"
	"github.com/tandem/tandem/internal/gamecall/statediff"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

const (
	syncTestDepth = 8
	maxStep       = 24 * time.Hour // between two Updates
)

// New returns the engine of a player, a joiner or a spectator. newMode is called once,
// with the game that the mode must use.
func New(game tandem.Game, cfg Config, newMode func(*Engine, tandem.Game) Mode) (*Engine, error) {
	if game == nil {
		return nil, errors.New("the game is nil")
	}
	if _, inexact := tandem.As[tandem.Inexact](game); inexact {
		return nil, errors.New("the game is a tandem.Inexact, such as a state.FloatGame, so peers that each run it would drift apart; " +
			"run it with package authority, or compute with fixed.Num and use state.Game")
	}
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	role, err := cfg.role()
	if err != nil {
		return nil, err
	}
	start, err := cfg.loadSaved(game)
	if err != nil {
		return nil, err
	}
	state, fresh := game.AppendState(nil), cfg.From == nil
	if err := play.CheckSize(state); err != nil {
		return nil, err
	}

	e := assemble(cfg, role, game, start, digest.State(state))
	if cfg.SyncTest {
		game = rerun.Wrap(game, syncTestDepth, func(report *tandem.DesyncReport) { e.journal.Emit(desync.Event(tandem.Desync, report)) })
	}
	e.runner = play.New(play.Config{
		Game: game, Referee: cfg.Referee, Record: cfg.Record,
		Header: replayfile.Header{Match: e.cfg.Match, Mode: cfg.Mode, HashEvery: e.cfg.HashEvery, Recorder: e.local},
		Life:   e.life, Logs: e.logs, Chain: e.chain, Journal: e.journal, Recorder: e.recorder,
	})
	e.source = ownGame{e.runner, e.sampler, e.detector}
	if role == lifecycle.Player {
		e.takeFirstSeats()
		if len(e.members.All()) > 1 {
			e.detector.Reserve(len(state))
		}
		if !e.greeter.Seating() {
			e.runner.StartRecording(state, fresh)
		}
	} else {
		e.follower = following.New(following.Config{
			Local: e.local, Rate: e.rate, Options: new(e.cfg.Options),
			Endpoint: e.endpoint, Life: e.life, Logs: e.logs, Peers: e.peers, Mail: e.mail, Greeter: e.greeter, Chain: e.chain,
		})
	}
	e.mode = newMode(e, game)
	e.runner.UseStates(e.mode)
	e.journal.CountWith(e.mode)
	return e, nil
}

// newEnded returns an engine that never had a match or a game.
func newEnded() *Engine {
	e := assemble(Config{Match: tandem.Match{Rate: 1}, Delay: inputbuf.Fixed(0)}, lifecycle.Spectator, nil, 0, 0)
	e.journal.CountWith(heldFrames{e.logs})
	e.life.Fail(tandem.ErrEnded)
	e.life.End()
	e.keeper.Start(-1) // so that no frame is due
	return e
}

// ownGame is the [hosting.Source] of a session that has a game.
type ownGame struct {
	*play.Runner
	*local.Sampler
	*desync.Detector
}

// assemble makes the parts that every role has. Each builds only on those before it.
func assemble(cfg Config, role lifecycle.Role, game tandem.Game, start tandem.Frame, startHash uint64) *Engine {
	cfg.fillIn()
	e := &Engine{cfg: cfg, local: tandem.NoPeer, rate: pace.Rate(cfg.Match.Rate), recorder: new(record.Recorder), chain: new(desync.Chain)}
	e.cfg.From = nil // its state may be large
	if cfg.Transport != nil {
		e.local = cfg.Transport.Local()
	}
	terms, options := cfg.terms(start, startHash), new(e.cfg.Options)
	if cfg.From != nil && role != lifecycle.Relay {
		e.owners = cloneOwners(cfg.From.Owners)
	}
	e.life = lifecycle.New(role, cfg.DropAfter)
	e.endpoint = link.NewEndpoint(cfg.Transport, maxStep)
	e.journal = journal.New(e.recorder)
	e.logs = seatlog.New(e.rate)
	e.members = agree.New(e.logs)
	e.keeper = timing.New(timing.Config{Policy: cfg.Timing, Rate: e.rate, Delay: cfg.Delay, Offline: cfg.Transport == nil})
	e.cadence = timing.NewCadence(e.rate, min(cfg.InterruptAfter, cfg.DropAfter))
	e.peers = peers.NewTable(peers.Config{
		Relay: terms.Relay, InterruptAfter: cfg.InterruptAfter, DropAfter: cfg.DropAfter,
		Endpoint: e.endpoint, Cadence: e.cadence, Life: e.life, Logs: e.logs, Members: e.members, Journal: e.journal,
	})
	e.mail = peers.NewMail(e.peers)
	e.greeter = greet.New(greet.Config{
		Local: e.local, Terms: terms, Options: options, Owners: e.owners,
		Endpoint: e.endpoint, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers,
	})
	e.feed = feed.New(feed.Config{Rate: e.rate, Endpoint: e.endpoint, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail})
	e.sampler = local.New(local.Config{Input: cfg.Input, Life: e.life, Logs: e.logs, Spreader: e.feed, Emit: e.journal.Emit})
	e.detector = desync.New(desync.Config{
		Local: e.local, Rate: e.rate, Start: start, HashEvery: tandem.Frame(cfg.HashEvery), DropAfter: cfg.DropAfter,
		LateEvidence: cfg.LateEvidence, Repair: cfg.Repair,
		Differences: func(own, theirs []byte) []tandem.Difference { return statediff.Compare(game, own, theirs) },
		Time:        &e.endpoint.Uptime, Life: e.life, Logs: e.logs, Members: e.members, Chain: e.chain, Journal: e.journal, Mail: e.mail,
	})
	e.judge = ending.New(ending.Config{
		Time: &e.endpoint.Uptime, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail,
		Detector: e.detector, Journal: e.journal,
	})
	e.host = hosting.New(hosting.Config{
		Rate: e.rate, Options: options,
		Time: &e.endpoint.Uptime, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail, Greeter: e.greeter, Chain: e.chain, Journal: e.journal,
	})
	e.warden = conduct.New(conduct.Config{
		Rate: e.rate, Time: &e.endpoint.Uptime, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail,
		Greeter: e.greeter, Sampler: e.sampler, Journal: e.journal,
	})
	e.standIns = make([]int64, len(cfg.Match.Seats))
	e.caller = takeover.NewCaller(e.takeoverConfig())
	e.openMatch()
	return e
}

func (e *Engine) takeoverConfig() takeover.Config {
	return takeover.Config{
		Rate: e.rate, StandIns: e.standIns,
		Endpoint: e.endpoint, Life: e.life, Logs: e.logs, Members: e.members, Peers: e.peers, Mail: e.mail, Greeter: e.greeter, Detector: e.detector, Judge: e.judge,
	}
}

// openMatch starts at the beginning that the terms name.
func (e *Engine) openMatch() {
	terms := e.greeter.Terms()
	if terms.TakesTurns() {
		e.cadence.AllowRests()
		e.feed.TakeTurns()
		e.peers.KeepThroughTurns(terms.TurnLimit())
	}
	e.open(&wire.Snapshot{Frame: terms.Start, Chain: terms.StartHash, Roster: e.greeter.FirstRoster()})
}

// open starts the logs, the members and the chain at a snapshot's frame.
func (e *Engine) open(at *wire.Snapshot) {
	e.logs.Open(at.Frame, at.Roster, at.Last)
	e.members.Open()
	e.chain.Open(at.Frame, at.Chain, e.logs.Spare()+8*tandem.Frame(e.cfg.HashEvery))
}
