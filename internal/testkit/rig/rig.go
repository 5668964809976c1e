// Package rig plays whole matches in virtual time, for tests and benchmarks.
package rig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
)

// T is the part of testing.TB and rapid.T that a rig needs.
type T interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Config is a mode's. Lockstep ignores what it does not have.
type Config = rollback.Config

// Mode makes a session.
type Mode func(tandem.Game, Config) (*session.Session, error)

// Rig is a match on a simulated network.
type Rig struct {
	T     T
	Seed  uint64
	Net   *netsim.Network
	Match tandem.Match
	Mode  Mode
	Peers []*Peer // in the order added, ended ones included

	// NewGame makes each peer's game, and those that verify recordings.
	NewGame func() *Game
	// Bare leaves out all bookkeeping, for tests that measure the sessions alone.
	Bare bool
	// Slack is how many recorded frames a hash interval may leave unchecked.
	Slack tandem.Frame
	// Deadline is that of the relays that are added.
	Deadline time.Duration

	rand       rng.Rand
	relay      *tandem.PeerID
	departures []departure // in order of time
}

// Peer is one run of one machine.
type Peer struct {
	*session.Session
	ID        tandem.PeerID
	Game      *Game
	Recording bytes.Buffer
	Log       []tandem.Event // all its events
	Err       error          // that ended it

	Period time.Duration // between Updates
	Jitter time.Duration // of each Update's time
	Drift  float64       // how much too fast its clock runs
	Burst  int           // Updates in a row, as from an accumulator loop that draws slowly; 0 means 1
	Uplink Uplink
	Frozen bool   // Update is not called
	After  func() // called after each Update
	Update func(time.Time) error

	// History is the Game's Mix after each confirmed frame from Start on.
	History []uint64
	Start   tandem.Frame

	beat, due time.Time
	born      time.Time
	calls     int
	pending   []step // run, but not confirmed
	started   bool
}

type step struct {
	frame      tandem.Frame
	mix, steps uint64
}

// New returns a rig without peers, for a rollback match at 60 Hz.
func New(t T, seed uint64, link netsim.Link, seats ...tandem.PeerID) *Rig {
	t.Logf("seed %d", seed)
	return &Rig{
		T: t, Seed: seed, Net: netsim.New(seed, link), Mode: rollback.New, rand: rng.New(seed),
		Match:   tandem.Match{Game: "rig", Version: "1", Seed: seed, Rate: 60, Seats: seats},
		NewGame: func() *Game { return &Game{} },
	}
}

// Seats gives each of n peers one seat.
func Seats(n int) []tandem.PeerID {
	seats := make([]tandem.PeerID, n)
	for i := range seats {
		seats[i] = tandem.PeerID(i)
	}
	return seats
}

// Trip is a link with the given round trip.
func Trip(ms int, loss float64) netsim.Link {
	return netsim.Link{Delay: time.Duration(ms) * time.Millisecond / 2, Loss: loss}
}

// Mash is an input that changes every few frames, and is never all zero.
func Mash(p tandem.Player, f tandem.Frame, dst []byte) []byte {
	r := rng.New(uint64(p)<<40 | uint64(f+tandem.Frame(p))/3)
	bits := r.Uint64()
	return append(dst, byte(bits)|1, byte(bits>>8)&3)
}

// Noise is an input of so many bytes, all of which change on every frame.
func Noise(size int) func(tandem.Player, tandem.Frame, []byte) []byte {
	return func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
		r := rng.New(uint64(p)<<40 | uint64(f))
		for range size {
			dst = append(dst, byte(r.Uint64()))
		}
		return dst
	}
}

// Corrupt makes p's game go wrong whenever it runs frame f.
func (p *Peer) Corrupt(f tandem.Frame) {
	inner := p.Game.OnStep
	p.Game.OnStep = func(t *tandem.Tick) {
		if t.Frame == f {
			p.Game.Mix ^= 1 << 16
		}
		inner(t)
	}
}

// Add starts a peer, with mashed input and a delay of 2 unless tweaked.
func (r *Rig) Add(id tandem.PeerID, tweaks ...func(*Config)) *Peer {
	r.T.Helper()
	p := r.AddLoop(id, nil)
	p.Game = r.NewGame()
	cfg := Config{Match: r.Match, Transport: line{r.Net.Endpoint(id), r, p}, Input: Mash, Delay: inputbuf.Fixed(2), Record: &p.Recording}
	cfg.Relay = r.relay
	if r.Bare {
		cfg.Record = io.Discard
	} else {
		p.Game.onLoad = p.rewound
		inner := p.Game.OnStep
		p.Game.OnStep = func(t *tandem.Tick) {
			if inner != nil {
				inner(t)
			}
			r.stepped(p, t.Frame)
		}
	}
	for _, tweak := range tweaks {
		tweak(&cfg)
	}
	var err error
	p.Session, err = r.Mode(p.Game, cfg)
	if err != nil {
		r.T.Fatalf("peer %d: %v", id, err)
	}
	p.Update = p.Session.Update
	return p
}

// AddLoop starts a machine that runs something other than a session.
func (r *Rig) AddLoop(id tandem.PeerID, update func(time.Time) error) *Peer {
	period := time.Second / time.Duration(r.Match.Rate)
	first := r.Net.Now().Add(time.Duration(r.rand.Uint64N(uint64(period))))
	p := &Peer{ID: id, Update: update, Period: period, beat: first, due: first, born: first}
	r.Peers = append(r.Peers, p)
	return p
}

// AddAll starts every peer that has a seat.
func (r *Rig) AddAll(tweaks ...func(*Config)) []*Peer {
	r.T.Helper()
	var peers []*Peer
	for i, id := range r.Match.Seats {
		if id != tandem.NoPeer && slices.Index(r.Match.Seats, id) == i {
			peers = append(peers, r.Add(id, tweaks...))
		}
	}
	return peers
}

// Run plays for a while.
func (r *Rig) Run(d time.Duration) { r.run(d, nil) }

// Until plays until done, and fails if that takes longer than limit.
func (r *Rig) Until(limit time.Duration, what string, done func() bool) {
	r.T.Helper()
	if !r.run(limit, done) {
		r.T.Fatalf("not within %v: %s\n%s", limit, what, r)
	}
}

func (r *Rig) run(d time.Duration, done func() bool) bool {
	for end := r.Net.Now().Add(d); done == nil || !done(); {
		var next *Peer
		for _, p := range r.Peers {
			if p.Err == nil && (next == nil || p.due.Before(next.due)) {
				next = p
			}
		}
		if next == nil || next.due.After(end) {
			r.advanceTo(end)
			return false
		}
		r.advanceTo(next.due)
		if !next.Frozen {
			r.update(next)
		}
		next.beat = next.beat.Add(time.Duration(float64(next.Period) / (1 + next.Drift)))
		next.due = next.beat
		if next.calls++; next.Burst > 1 && next.calls%next.Burst != 0 {
			next.due = r.Net.Now().Add(50 * time.Microsecond)
		} else if next.Jitter > 0 {
			next.due = next.due.Add(time.Duration(r.rand.Uint64N(uint64(next.Jitter))))
		}
	}
	return true
}

func (r *Rig) update(p *Peer) {
	p.Err = p.Update(p.local(r.Net.Now()))
	if p.Session != nil && !r.Bare {
		p.Log = append(p.Log, p.Events()...)
		r.audit(p)
	}
	if p.After != nil {
		p.After()
	}
}

// local converts the network's time to the peer's.
func (p *Peer) local(t time.Time) time.Time {
	if p.Drift == 0 {
		return t
	}
	return t.Add(time.Duration(float64(t.Sub(p.born)) * p.Drift))
}

// Busy keeps a peer from its next Update, as work that takes this long would.
func (r *Rig) Busy(p *Peer, d time.Duration) {
	if free := r.Net.Now().Add(d - p.Period); free.After(p.beat) {
		p.beat = free
	}
}

// ErrKilled is the Err of a peer that was killed.
var ErrKilled = errors.New("killed")

// Kill stops a peer without a goodbye.
func (p *Peer) Kill() { p.Err = ErrKilled }

// Saw returns the peer's events of one kind.
func (p *Peer) Saw(kind tandem.EventKind) []tandem.Event {
	return slices.DeleteFunc(slices.Clone(p.Log), func(e tandem.Event) bool { return e.Kind != kind })
}

// Verify checks the peer's recording as it stands.
func (r *Rig) Verify(p *Peer) (replay.Report, error) {
	return replay.Verify(bytes.NewReader(p.Recording.Bytes()), func(tandem.Match) (tandem.Game, error) { return r.NewGame(), nil })
}

func (r *Rig) String() string {
	var text bytes.Buffer
	for _, p := range r.Peers {
		if p.Session == nil {
			fmt.Fprintf(&text, "peer %d: error %v\n", p.ID, p.Err)
			continue
		}
		fmt.Fprintf(&text, "peer %d: players %v, frame %d, confirmed %d, waiting for %v, error %v\n\t%v\n",
			p.ID, p.Players(), p.Frame(), p.Confirmed(), p.WaitingFor(), p.Err, p.Log[max(len(p.Log)-12, 0):])
	}
	return text.String()
}
