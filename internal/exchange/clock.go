package exchange

import (
	"time"

	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/wire"
)

// runFrames has the mode run the frames that are due.
func (e *Engine) runFrames() {
	keeper, role, elapsed, planning := e.keeper, e.life.Role(), e.endpoint.Elapsed(), e.runner.Waiting()
	if e.offering && e.sampler.Writing() && e.logs.Complete() > e.sampler.Written()+keeper.Slack() {
		keeper.CatchUp() // until then, all that we press comes late
	}
	switch chasing := keeper.Advance(elapsed, role, planning); {
	case chasing && role == lifecycle.Spectator:
		keeper.ChaseAsSpectator(e.mode.Frame(), e.logs.Complete(), e.peers.Upstream() != nil)
	case chasing && role == lifecycle.Joiner:
		keeper.ChaseAsJoiner(e.logs.Complete())
	case chasing:
		keeper.ChaseAsPlayer(e.mode.Frame(), e.logs.Complete(), e.members.Self().From(), e.sharedClock())
	case planning: // the others' entries come in bursts, and ours must not wait for them
		e.Sample(min(keeper.LastDue(), e.logs.Confirmed()+e.rate.Frames(e.cfg.Timing.Debt)))
	}
	if repair := e.detector.TakeRepair(); repair != nil {
		e.repair(repair)
	}
	frame := e.mode.Frame()
	keeper.NoteRoom(frame, e.logs.Complete())
	due := keeper.Due(frame)
	if e.cfg.Timing.Driven { // it flows for as long as the game could go on
		due = int(min(max(frame+1-e.Horizon(e.cfg.Timing.Window), 0), 1))
	}
	ran := e.mode.Advance(due)
	frame = e.mode.Frame()
	keeper.Ran(due, ran, frame, e.sampler.Writing())
	if ran == 0 && due > 0 && frame < e.life.Limit() {
		keeper.Stalled(elapsed)
	}
	if e.cfg.Planner != nil {
		e.cfg.Planner.Tend(elapsed, max(keeper.LastDue()+1-frame, 0), e.logs.Paused())
	}
}

// keepTime steers the clock towards the others', its speed to the slowest's, and the
// delay to the links.
func (e *Engine) keepTime(elapsed time.Duration) {
	keeper, role := e.keeper, e.life.Role()
	if role == lifecycle.Player {
		keeper.Follow(e.sharedClock(), e.endpoint.Elapsed(), elapsed)
	}
	slowdown, slowest := e.peers.All().Slowest(keeper.Overload(e.sampler.Writing()), e.local)
	before := keeper.SlowBy(slowdown)
	// Everyone else hears of it from a relay, or not at all.
	if role == lifecycle.Relay || role == lifecycle.Player && e.peers.Meshed() {
		if kind, peer := keeper.SpeedNews(before, slowest); kind != 0 {
			e.peers.Announce(kind, peer)
		}
	}
	if e.umpire != nil {
		e.umpire.Review(elapsed)
	}
	if relay := e.peers.Upstream(); e.offering && relay != nil && relay.Measured() {
		keeper.FitWindow(relay.RoundTrip(), relay.Jitter(), e.greeter.Deadline(), elapsed)
	}
	if role == lifecycle.Player && keeper.Adapts() {
		keeper.TuneDelay(e.peers.All().Transit(e.rate, e.peers.Meshed(), e.greeter.Deadline()), elapsed)
	}
}

func (e *Engine) sharedClock() timing.Shared {
	return e.peers.All().SharedClock(e.keeper, e.endpoint.Now())
}

// stamp fills in a packet's timing. Members work out the match's speed for themselves,
// from each other's overload, and the rest are told it.
func (e *Engine) stamp(p *peers.Peer, t *wire.Timing) {
	p.Stamp(t, e.endpoint.Now())
	relay, writing := e.life.Role() == lifecycle.Relay, e.sampler.Writing()
	switch {
	case e.umpire != nil:
		own := e.umpire.ClockFor(p)
		own.Stamp(t)
	case relay:
		shared := e.sharedClock()
		shared.Stamp(t)
	default:
		e.keeper.Stamp(t, e.endpoint.Now(), writing && e.life.Phase() == lifecycle.Running)
	}
	t.Quiet, t.Slowdown = p.Asked(), e.keeper.Overload(writing)
	if relay || p.Kind() == peers.Follower {
		t.Slowdown = e.keeper.Slowdown()
	}
}
