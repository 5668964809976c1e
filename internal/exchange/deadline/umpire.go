// Package deadline is what makes a relay keep time: it writes every seat's log, from the
// holder's offers, and does not wait for one that is late.
package deadline

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// settling is how long the relay waits for the players' clocks before it sets its own, and
	// then for them to follow it.
	settling = 500 * time.Millisecond
	// usualDrawing is how far apart a healthy player's packets come, however high the rate.
	usualDrawing = time.Second / 60
	// tellEvery paces the news of stand-ins.
	tellEvery = 250 * time.Millisecond
)

// Config is an Umpire's settings, and the parts that it builds on.
type Config struct {
	Deadline time.Duration

	Time    *link.Uptime
	Logs    *seatlog.Set
	Members *agree.Members
	Keeper  *timing.Keeper
	Cadence *timing.Cadence
	Peers   *peers.Table
	Mail    *peers.Mail
	// StandIns has a count for each seat, which the umpire keeps.
	StandIns []int64
}

// Umpire writes an offer that is on time as it is. It writes a stand-in only when the offer that
// it awaits is past its deadline, for a frame whose time has come. That time never comes early
// for anything that half of the players or fewer do, nor while more than half are late.
type Umpire struct {
	cfg   Config
	clock clock

	opened   tandem.Frame  // the complete frames at the start
	begunAt  time.Duration // when half of the players had offered more; 0 until then
	clockSet bool
	toldAt   time.Duration

	frontiers []tandem.Frame
	offsets   []pace.Position
}

// New returns an umpire for logs in which every member has offers.
func New(cfg Config) *Umpire {
	return &Umpire{cfg: cfg, clock: clock{deadline: cfg.Deadline}, opened: cfg.Logs.Complete()}
}

// Write moves the clock, and adds to the logs what it can. Call it once in each Update.
func (u *Umpire) Write() {
	if u.clockSet {
		u.advance()
	}
	logs := u.cfg.Logs
	for _, p := range u.cfg.Peers.All() {
		if !u.seated(p) {
			continue
		}
		seats := p.Member().Seats()
		offered := logs.Offered(seats)
		p.Late = u.clockSet && offered < u.clock.expired
		for f := logs.Shortest(seats); !logs.Closed(seats[0]); f++ {
			if f >= offered {
				if !p.Late || f >= u.clock.timely() {
					break
				}
				for _, seat := range seats {
					u.cfg.StandIns[seat]++
				}
			}
			logs.Commit(seats)
		}
	}
}

// PlayOut writes what lost members had offered, before their seats are closed.
func (u *Umpire) PlayOut() {
	for _, m := range u.cfg.Members.All() {
		for m.Lost() && u.cfg.Members.Holds(m) && u.cfg.Logs.Backlogged(m.Seats()) {
			u.cfg.Logs.Commit(m.Seats())
		}
	}
}

func (u *Umpire) seated(p *peers.Peer) bool {
	return p.Kind() == peers.Member && u.cfg.Members.Holds(p.Member())
}

// playing leaves out a newcomer until its first frame.
func (u *Umpire) playing(p *peers.Peer) bool {
	return u.seated(p) && p.Member().From() <= u.cfg.Logs.Complete()
}

// survey returns how many frames at least half of the players have offered, and whether more
// than half are silent.
func (u *Umpire) survey() (frontier tandem.Frame, mostSilent bool) {
	now, silent := u.cfg.Time.Now(), 0
	u.frontiers = u.frontiers[:0]
	for _, p := range u.cfg.Peers.All() {
		if u.playing(p) {
			u.frontiers = append(u.frontiers, u.cfg.Logs.Offered(p.Member().Seats()))
			if p.Silence(now) > max(u.cfg.Cadence.Period(), usualDrawing)*3/2 {
				silent++
			}
		}
	}
	frontier = u.cfg.Logs.Complete()
	if len(u.frontiers) > 0 {
		slices.Sort(u.frontiers)
		frontier = min(u.frontiers[len(u.frontiers)/2], frontier+seatlog.MaxAhead)
	}
	return frontier, 2*silent > len(u.frontiers)
}

func (u *Umpire) advance() {
	now, elapsed := u.cfg.Time.Now(), u.cfg.Time.Elapsed()
	frontier, mostSilent := u.survey()
	// Those who merely wait for the late one still talk. If most do not, the fault is likely ours.
	if !mostSilent && now >= u.begunAt+2*settling && !u.cfg.Time.Hitched() {
		u.clock.wait(elapsed)
	}
	u.clock.advance(u.cfg.Keeper.Span(min(elapsed, time.Second)), u.cfg.Keeper.Span(timing.RelayDebt), frontier)
}

// Review fits the clock to the majority's, and tells the players of their stand-ins. elapsed
// is the time since the last call.
func (u *Umpire) Review(elapsed time.Duration) {
	now := u.cfg.Time.Now()
	if u.begunAt == 0 {
		if frontier, _ := u.survey(); frontier > u.opened {
			u.begunAt = now
		}
	}
	if u.begunAt > 0 {
		u.followMajority(now, elapsed)
	}
	if now-u.toldAt >= tellEvery {
		u.toldAt = now
		u.tellStandIns()
	}
}

// followMajority lets displays that all run a little fast, or slow, set the pace.
func (u *Umpire) followMajority(now, elapsed time.Duration) {
	const (
		noticed = pace.One / 4
		bend    = 200 // the pace changes by one part in so many
	)
	players := 0
	u.offsets = u.offsets[:0]
	for _, p := range u.cfg.Peers.All() {
		if u.playing(p) {
			players++
			if theirs := p.Clock(u.cfg.Keeper, now); theirs.Known() {
				u.offsets = append(u.offsets, theirs.Position()-u.lead(p)-u.clock.told)
			}
		}
	}
	slices.Sort(u.offsets)
	known, step := len(u.offsets), u.cfg.Keeper.Span(min(elapsed, time.Second))/bend
	switch complete := u.cfg.Logs.Complete(); {
	case !u.clockSet && known > 0 && (known == players || now >= u.begunAt+settling):
		u.clockSet = true
		u.clock.set(max(u.offsets[(known-1)/2], pace.At(complete)-u.cfg.Keeper.Span(time.Second)), complete)
	case !u.clockSet && now >= u.begunAt+settling: // none has a clock yet, as they wait for one that has gone
		u.clockSet = true
		u.clock.set(pace.At(complete), complete)
	case !u.clockSet || 2*known <= players:
	case u.offsets[known-players/2-1] > noticed:
		u.clock.told += step
	case u.offsets[players/2] < -noticed:
		u.clock.told -= step
	}
}

// lead is how long before its frame's time p must read an input. The deadline covers loss.
func (u *Umpire) lead(p *peers.Peer) pace.Position {
	const phase = pace.One * 6 / 10 // a loop that runs at the match's rate gets no nearer to a clock
	return u.cfg.Keeper.Span(min(p.RoundTrip()/2+2*p.Jitter(), time.Second)) + phase
}

// ClockFor is the one by which p is to read its inputs.
func (u *Umpire) ClockFor(p *peers.Peer) timing.Shared {
	if !u.clockSet {
		return timing.Shared{}
	}
	return timing.SharedAt(max(u.clock.told+u.lead(p), 0))
}

func (u *Umpire) tellStandIns() {
	var total int64
	for _, count := range u.cfg.StandIns {
		total += count
	}
	var body []byte
	for _, p := range u.cfg.Peers.All() {
		if p.Greeted() && p.Relayed.StandIns != total && p.Queued() == 0 {
			if body == nil {
				body = wire.AppendCounts(nil, u.cfg.StandIns)
			}
			p.Relayed.StandIns = total
			u.cfg.Mail.Return(p, tandem.NoPeer).Reply(wire.Message{Topic: wire.TopicStandIns, Body: body})
		}
	}
}
