package simulation

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
)

const ms = time.Millisecond

// match is one seed's story.
type match struct {
	*rig.Rig
	*transcript
	story     *journal
	dice      rng.Rand
	link      netsim.Link
	hub       *rig.Peer
	relay     *relay.Relay
	machines  int
	tweak     func(*rig.Config) // for every session, last
	turns     *rig.Turns
	runs      []*run
	dropAfter time.Duration
	hashEvery int
	nextID    tandem.PeerID
	inputSize int  // of noise, or 0 for a few buttons
	capped    bool // some machines have a narrow uplink
	ballast   int
	broken    []tandem.Frame // on which some game went wrong

	replacesRelays  bool
	relayDoomed     bool // its death is planned, or its successor's start
	relayRecordings []*bytes.Buffer

	// ending means that someone has been told to finish at a moment of the dice's choice.
	ending bool
	// kicked means that a side may have been made by force, and so without a Minority.
	kicked bool
	// rough means that a fault came near the timeout, so that anyone may have been dropped.
	rough bool
	// troubled means that peers need not agree, and that calls may be refused.
	troubled bool
}

// run is one session, with what the checks need to know of it.
type run struct {
	*rig.Peer
	role      tandem.Role
	secret    int
	doomed    bool // the story removed it
	leaving   bool
	replaced  bool
	submitted map[tandem.Player]int
	heard     []command // confirmed or not, in frame order
	whim      func()    // is done at whimAt, whatever else goes on
	whimAt    time.Time
	hasty     bool // it closes as soon as it hears of the finish
	watch
}

func pick[T any](m *match, options ...T) T { return options[m.dice.IntN(len(options))] }

func (m *match) chance(percent int) bool { return m.dice.IntN(100) < percent }

func (m *match) upTo(d time.Duration) time.Duration { return time.Duration(m.dice.Uint64N(uint64(d))) }

func (m *match) logf(format string, args ...any) {
	m.T.Logf("%s "+format, append([]any{m.Net.Now().Format("04:05.000")}, args...)...)
}

func (m *match) drawLink() netsim.Link {
	return netsim.Link{
		Delay: m.upTo(pick(m, 20*ms, 60*ms, 120*ms)), Jitter: pick(m, 0, 5*ms, 30*ms), Loss: pick(m, 0, 0.02, 0.1, 0.25),
		Burst: pick(m, 0, 0, 2.0), Duplicate: pick(m, 0, 0.1), Reorder: pick(m, 0, 0.1),
	}
}

func newMatch(j *journal, seed uint64, modes ...string) *match {
	m := newTable(j, seed, modes...)
	m.gather()
	return m
}

// newTable picks a match, and starts nobody.
func newTable(j *journal, seed uint64, modes ...string) *match {
	m := &match{transcript: j.transcript, story: j, dice: rng.Stream(seed, 1), nextID: 100, tweak: func(*rig.Config) {}}
	m.machines = pick(m, 2, 2, 3, 3, 3, 4, 4, 5, 7)
	seats := rig.Seats(m.machines)
	for range pick(m, 0, 0, 1, 2) {
		seats = slices.Insert(seats, m.dice.IntN(len(seats)+1), pick(m, tandem.NoPeer, tandem.PeerID(m.dice.IntN(m.machines))))
	}
	mode := pick(m, modes...)
	m.link = m.drawLink()
	m.Rig = rig.New(j, seed, m.link, seats...)
	m.Mode, m.Match.Rate = rig.Modes[mode], pick(m, 10, 20, 30, 60, 60)
	if mode == "turn" {
		m.turns = &rig.Turns{Alternating: m.chance(50), Steps: pick[uint64](m, 1, 1, 15), TimeLimit: pick(m, 0, 400*ms, 2*time.Second, 7*time.Second)}
		m.Mode = m.turns.Mode
		m.logf("turns %+v", *m.turns)
	}
	m.dropAfter, m.hashEvery = pick(m, 3*time.Second, 5*time.Second), pick(m, 1, 1, 7)
	m.Slack = tandem.Frame(m.hashEvery)
	m.inputSize, m.capped, m.ballast = pick(m, 0, 0, 0, 0, 0, 0, 8, 8, 8, 100), m.chance(35), pick(m, 0, 0, 3000)
	if m.chance(2) {
		m.ballast = 100_000
	}
	m.NewGame = func() *rig.Game {
		game := &rig.Game{Ballast: make([]byte, m.ballast)}
		_, _ = rand.NewChaCha8([32]byte{}).Read(game.Ballast) // so that it does not compress
		return game
	}
	m.logf("inputs of %d bytes, %d bytes of ballast", m.inputSize, m.ballast)
	m.logf("%s at %d Hz, seats %v, drop after %v, link %+v", mode, m.Match.Rate, seats, m.dropAfter, m.link)
	return m
}

// gather starts the first players, and perhaps a relay and a spectator.
func (m *match) gather() {
	if m.chance(25) {
		m.logf("through a relay")
		m.startRelay()
	}
	m.gatherPlayers()
}

func (m *match) gatherPlayers() {
	for id := range tandem.PeerID(m.machines) {
		m.start(id, tandem.Playing, int(id), nil)
		m.Run(m.upTo(200 * ms))
	}
	if m.chance(35) {
		m.start(m.nextID, tandem.Watching, 0, nil)
	}
}

func (m *match) start(id tandem.PeerID, role tandem.Role, secret int, hosts []tandem.PeerID) *run {
	r := &run{role: role, secret: secret, submitted: map[tandem.Player]int{}}
	r.Peer = m.Add(id, rig.As(role, hosts...), rig.Secret(secret), func(c *rig.Config) {
		c.Delay = pick(m, inputbuf.Delay{}, inputbuf.Delay{}, inputbuf.Fixed(m.dice.IntN(8)))
		c.Saving = pick(m, rollback.SaveWhole, rollback.SaveWhole, rollback.SaveSparse, rollback.SaveDeltas)
		c.Window, c.DropAfter, c.HashEvery = pick(m, 0, 0, 1, 3, 20), m.dropAfter+m.upTo(400*ms), m.hashEvery
		c.Transport = m.tap(c.Transport)
		if m.inputSize > 0 {
			c.Input = rig.Noise(m.inputSize)
		}
	}, m.tweak)
	m.watchSession(r.Peer)
	m.story.recordings = append(m.story.recordings, &r.Recording)
	r.Period = pick(m, r.Period, r.Period, r.Period*11/10, time.Second/60)
	r.Jitter, r.Drift = m.upTo(r.Period/3), float64(m.dice.IntN(41)-20)/10_000
	if burst := 2 + m.dice.IntN(5); m.chance(15) && time.Duration(burst)*r.Period <= 110*ms {
		m.logf("peer %d updates %d times for each drawing", id, burst)
		r.Burst = burst
	}
	if m.capped && role != tandem.Watching && m.chance(40) {
		r.Uplink = rig.Uplink{Rate: max(m.freshRate(id)*pick(m, 2, 3, 6), narrowest), Queue: pick(m, 250*ms, time.Second)}
		m.logf("peer %d has an uplink of %d B/s, with a queue of %v", id, r.Uplink.Rate, r.Uplink.Queue)
	}
	r.hasty = m.chance(30)
	r.listen()
	r.After = func() { m.after(r) }
	m.runs = append(m.runs, r)
	return r
}

// narrowest is 64 kbit/s, the least line that a first transfer does not overfill.
const narrowest = 8000

// freshRate is about the bytes a second that a player needs for new inputs alone.
func (m *match) freshRate(id tandem.PeerID) int {
	const header = 28 + 20
	links, seats := m.machines+1, len(m.Match.Seats)
	if m.hub != nil {
		links = 2
	}
	own := max(len(slices.DeleteFunc(slices.Clone(m.Match.Seats), func(p tandem.PeerID) bool { return p != id })), 1)
	return m.Match.Rate * (links*header + (links*own+seats)*(m.inputSize+2))
}

// after follows each of a run's Updates.
func (m *match) after(r *run) {
	m.checkRules(r)
	if r.Err != nil {
		return
	}
	if r.whim != nil && !m.Net.Now().Before(r.whimAt) {
		r.whim()
		r.whim = nil
	}
	if r.hasty && slices.ContainsFunc(r.Events(), func(e tandem.Event) bool { return e.Kind == tandem.Finished }) {
		m.must(r.Close())
	}
	if m.turns != nil {
		m.think(r)
	}
}

// live lists the running sessions that have seats.
func (m *match) live() []*run {
	return slices.DeleteFunc(slices.Clone(m.runs), func(r *run) bool { return r.Err != nil || r.doomed || len(r.Players()) == 0 })
}

func (m *match) play() {
	for _, r := range m.live() {
		m.Reach(1, r.Peer)
	}
	for range 2 + m.dice.IntN(10) {
		if m.chance(8) {
			m.plantWhim()
		}
		if m.replacesRelays && m.chance(20) {
			m.planRelayDeath(pick(m, 200*ms, 2*time.Second, m.dropAfter+time.Second))
		}
		m.disturb()
		m.Run(m.upTo(pick(m, 50*ms, 500*ms, 2*time.Second)))
		m.checkAgreement()
	}
	m.calm()
}

// think gives a run's orders some time after they are asked for.
func (m *match) think(r *run) {
	for _, p := range r.Players() {
		if r.Game.Turns.ToMove(p) && m.upTo(700*ms) < r.Period {
			err := r.submit(p, pick(m, 0, 10, 200, 2500))
			if err == nil {
				m.notePlay(r, p)
			} else if !errors.Is(err, tandem.ErrEnded) {
				m.must(err)
			}
		}
	}
}

func (m *match) must(err error) {
	if m.troubled {
		m.printf("%v", err)
	} else if err != nil && (!m.ending || !errors.Is(err, tandem.ErrEnded)) {
		m.T.Fatalf("%v\n%s", err, m.Rig)
	}
}
