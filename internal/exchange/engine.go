// Package exchange is the engine under every peer-to-peer mode: it gets each
// seat's inputs to every peer, agrees on who is in the match, and keeps time.
// A [Mode] decides only when a frame may run.
//
// The work is done by the parts, a package each below this one. The [Engine] calls
// them in order, and hands what one returns to the next. No part can call it:
// of what lies above them, two parts see the mode's frame and its states, and no more.
// See [the architecture] for a walk through them.
//
// [the architecture]: https://github.com/tandem/tandem/blob/main/docs/architecture.md
package exchange

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/conduct"
	"github.com/tandem/tandem/internal/exchange/deadline"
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
	"github.com/tandem/tandem/internal/exchange/recording"
	"github.com/tandem/tandem/internal/exchange/relaying"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/takeover"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/record"
)

const (
	// reviewEvery paces the work that need not happen on every frame.
	reviewEvery = 50 * time.Millisecond
	// tidyEvery paces that for which nobody waits.
	tidyEvery = 200 * time.Millisecond
)

// Engine is one peer's side of a match: a player's, a follower's or a relay's.
type Engine struct {
	cfg   Config
	local tandem.PeerID
	rate  pace.Rate

	life     *lifecycle.State
	endpoint *link.Endpoint
	recorder *record.Recorder
	journal  *journal.Journal
	logs     *seatlog.Set
	members  *agree.Members
	chain    *desync.Chain
	keeper   *timing.Keeper
	cadence  *timing.Cadence
	peers    *peers.Table
	mail     *peers.Mail
	greeter  *greet.Greeter
	feed     *feed.Feed
	sampler  *local.Sampler
	detector *desync.Detector
	judge    *ending.Judge
	host     *hosting.Host
	source   hosting.Source
	warden   *conduct.Warden
	caller   *takeover.Caller

	// Each of these exists only in some roles. Ask life for the role, not whether they are nil.
	runner    *play.Runner        // all but Relay
	mode      Mode                // likewise
	follower  *following.Follower // Spectator and Joiner
	relay     *relaying.Relay     // Relay
	rebuilder *takeover.Rebuilder // likewise
	scribe    *recording.Scribe   // a Relay that records; nil does nothing

	umpire   *deadline.Umpire // nil unless this is a relay that has begun to keep time
	offering bool             // this is a player of such a relay
	standIns []int64          // by seat

	owners       [][]byte // of the saved match that this one resumes
	updating     bool
	reviewedAt   time.Duration
	tidyAt       time.Duration
	timeUpAt     time.Duration // when the relay was last told
	askedToLeave bool
	passedOn     tandem.Frame // Complete, as of the last round of packets
	passedOnAt   time.Duration
	stats        tandem.Stats // the rollbacks, and room for the Peers
}

// Update does all the work that is due at now. An error is final.
func (e *Engine) Update(now time.Time) error {
	life := e.life
	e.journal.Clear()
	e.stats.RollbackDepth = 0
	if life.Phase() == lifecycle.Ended {
		return life.Err()
	}
	e.updating = true
	first := e.endpoint.Begin(now)
	if first {
		e.greeter.NewRun()
		e.tellVenue(!life.Role().Follows())
	}

	e.receive()
	if e.umpire != nil {
		e.writeLogs()
	}
	e.extendLogs()
	if elapsed := e.endpoint.Now() - e.reviewedAt; first || elapsed >= reviewEvery*7/8 {
		e.review(elapsed)
		e.reviewedAt = e.endpoint.Now()
	}
	if life.Phase() < lifecycle.Running {
		e.connect()
	}
	if e.members.Unsettled() {
		e.settle()
	}
	if life.Phase() == lifecycle.Running && life.Role() != lifecycle.Relay {
		e.runFrames()
		e.compareHashes()
	}
	if life.Leaving() {
		e.wrapUp()
	}
	e.transmit()
	e.journal.CheckRecording(e.logs.Confirmed())
	e.scribe.Tend()
	if life.Err() != nil {
		e.shutDown()
	}
	e.updating = false
	return life.Err()
}

func (e *Engine) tellVenue(playing bool) {
	if e.cfg.Venue != nil {
		e.cfg.Venue.Playing(playing)
	}
}

// review does what depends on timeouts. elapsed is the time since the last.
func (e *Engine) review(elapsed time.Duration) {
	if e.cfg.Venue != nil && !e.life.Finished() {
		e.life.Fail(e.cfg.Venue.Err())
	}
	if !e.life.Role().Follows() && e.life.Phase() < lifecycle.Parting {
		e.greeter.Repeat()
	}
	if !e.peers.Meshed() {
		e.caller.Review()
	}
	e.watchLinks()
	if e.life.Role().Follows() {
		e.follower.Review()
	}
	e.host.Serve(e.source)
	if e.life.Role() == lifecycle.Relay {
		e.relay.Review()
	}
	if e.life.Phase() == lifecycle.Running {
		e.keepTime(elapsed)
	}
	e.tendRecording()
	if now := e.endpoint.Now(); now >= e.tidyAt || e.life.Leaving() {
		e.tidyAt = now + tidyEvery*7/8
		e.tidy()
	}
}

func (e *Engine) tidy() {
	if e.life.Phase() == lifecycle.Running {
		e.askForQuiet()
		e.reviewHashes()
		e.breakDeadlock()
		e.warden.Review()
		e.trimLogs()
	}
}

// connect moves a player or a relay through the phases before Running.
func (e *Engine) connect() {
	life := e.life
	if life.Role().Follows() || e.greeter.Mismatched() {
		return
	}
	if life.Role() == lifecycle.Relay && e.rebuilder.Active() {
		e.rebuild()
		return
	}
	if life.Phase() == lifecycle.Connecting && e.greeter.AllGreeted() {
		life.Prime()
		if e.greeter.Terms().Reseats {
			e.reseat()
		}
		if life.Role() == lifecycle.Player {
			e.openOffers(e.members.Self())
		}
		if !e.cfg.Timing.Driven {
			e.Sample(e.logs.Confirmed())
		}
		e.extendLogs()
	}
	primed := life.Role() == lifecycle.Relay || e.cfg.Timing.Driven || e.logs.Complete() > e.logs.Confirmed()
	if life.Phase() == lifecycle.Priming && primed {
		if e.start(); life.Role() == lifecycle.Relay {
			e.startRelay(false)
		}
	}
}

func (e *Engine) start() {
	e.life.Run()
	if e.life.Role() == lifecycle.Spectator {
		e.tellVenue(true)
	}
	e.keeper.Start(e.logs.Confirmed())
	e.journal.Emit(tandem.Event{Kind: tandem.Started, Frame: e.Frame(), Peer: tandem.NoPeer})
}

// trimLogs forgets what no peer can still need.
func (e *Engine) trimLogs() {
	done := e.logs.Confirmed()
	needed := e.detector.FirstNeeded(done)
	if e.life.Role() == lifecycle.Relay {
		done = e.logs.Complete() // it confirms nothing
		needed = e.relay.FirstNeeded(done)
	}
	e.logs.Trim(e.peers.All().FirstNeeded(needed), done-e.logs.Spare()-e.rate.Frames(e.cfg.SpectatorDelay))
}

func (e *Engine) tendRecording() {
	if e.scribe.SampleDue() && len(e.peers.All()) > 0 {
		e.scribe.Sample(e.totals(), e.peers.All().Worst())
	}
	if !e.recorder.Started() {
		return
	}
	now, confirmed := e.endpoint.Now(), e.logs.Confirmed()
	e.recorder.FlushIfIdle(now, confirmed, e.rate)
	if e.recorder.SampleDue(now) && e.life.Phase() == lifecycle.Running && len(e.peers.All()) > 0 {
		totals := e.totals()
		e.recorder.Sample(now, confirmed, &totals, e.peers.All().Worst())
	}
}
