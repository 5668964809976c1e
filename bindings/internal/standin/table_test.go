package standin

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
)

var badLink = netsim.Link{Delay: 50 * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: 0.05}

// table is some GGPO games on a virtual network.
type table struct {
	require.TestingT
	*netsim.Network
	seats []tandem.PeerID
	games []*game
}

func newTable(t require.TestingT, seed uint64, link netsim.Link, seats ...tandem.PeerID) *table {
	return &table{TestingT: t, Network: netsim.New(seed, link), seats: seats}
}

// Sleep is how a session that closes lets the others go on.
func (t *table) Sleep(d time.Duration) { t.run(d) }

func (t *table) run(d time.Duration) {
	for end := t.Now().Add(d); t.Now().Before(end); {
		t.Advance(time.Millisecond)
		for _, g := range t.games {
			g.loop()
		}
	}
}

// found is a finder that has nothing to look for.
type found struct{ meeting }

func (*found) locate(string, uint16) (netip.AddrPort, error) { return netip.AddrPort{}, nil }
func (*found) retry(time.Time, error) bool                   { return false }
func (*found) close()                                        {}

func (f *found) find(_ time.Time, r *roster) (*meeting, error) {
	for i := 0; i < len(r.spectators); i++ {
		r.spectators[i].peer = tandem.PeerID(firstSpectator + i)
	}
	return &f.meeting, nil
}

func (t *table) add(id tandem.PeerID, settings Settings) (*game, Config, *found) {
	g := &game{table: t, pad: pad, period: time.Second / 60, end: 1 << 30, buffers: map[uintptr]world{}, brokenFrom: -1}
	t.games = append(t.games, g)
	cfg := Config{Game: g, Name: "test", Players: len(t.seats), InputSize: 2, Settings: settings, Clock: t}
	return g, cfg, &found{meeting{transport: t.Endpoint(id), name: "test", seats: t.seats}}
}

func (t *table) player(id tandem.PeerID, settings Settings) *game {
	g, cfg, finder := t.add(id, settings)
	m, err := newMatch(cfg)
	require.NoError(t, err)
	m.finder, g.Session = finder, m
	for p, peer := range t.seats {
		kind := Remote
		if peer == id {
			kind, g.locals = Local, append(g.locals, Handle(p+1))
		}
		handle, code := g.AddPlayer(Player{Type: kind, Number: p + 1})
		require.Equal(t, [2]int{p + 1, 0}, [2]int{int(handle), int(code)})
	}
	return g
}

// players adds every machine that has a seat.
func (t *table) players() (games []*game) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(t.seats))) {
		games = append(games, t.player(id, Settings{}))
	}
	return games
}

func (t *table) spectator(host *game) *game {
	handle, code := host.AddPlayer(Player{Type: Spectator})
	require.Equal(t, OK, code)
	g, cfg, finder := t.add(tandem.PeerID(handle), Settings{})
	finder.hosts = []tandem.PeerID{t.seats[host.locals[0]-1]}
	s, err := newStage(cfg, 2)
	require.NoError(t, err)
	a := &audience{stage: s}
	a.source, g.Session = &follower{stage: &a.stage, finder: finder}, a
	return g
}

type world struct {
	frame int
	sum   int32
}

// played is what a frame last ran on.
type played struct {
	pads   [4]uint16
	absent int
}

// game is written as one for GGPO is, and checks what GGPO promises it.
type game struct {
	Session
	table  *table
	locals []Handle
	pad    func(player Handle, frame int) uint16
	period time.Duration
	dueAt  time.Time
	end    int // the frame at which it only idles
	// deaf ignores TIMESYNC, and frozen stops the process.
	deaf, frozen     bool
	closesInRollback bool
	brokenFrom       int // the frame on which it goes wrong, or -1

	world
	history  []played
	buffers  map[uintptr]world
	issued   uintptr
	starting bool // a frame, in which it expects no rollback and no event
	scratch  [8]byte

	events           []Event
	warnings, logged []string
	aborted, closed  bool
	rollbacks        int
	onEvent          func(Event)
}

func pad(player Handle, frame int) uint16 { return uint16(1 + frame/(3+int(player))*int(player)) }

func (g *game) loop() {
	if g.frozen {
		return
	}
	g.Idle()
	now := g.table.Now()
	if now.Before(g.dueAt) || g.frame >= g.end || g.frozen {
		return
	}
	if g.dueAt = g.dueAt.Add(g.period); g.dueAt.Before(now) {
		g.dueAt = now.Add(g.period)
	}
	g.starting = true
	defer func() { g.starting = false }()
	for _, player := range g.locals {
		if g.AddLocalInput(player, binary.LittleEndian.AppendUint16(g.scratch[:0], g.pad(player, g.frame))) != OK {
			return
		}
	}
	g.Advance()
}

func (g *game) Advance() {
	absent, code := g.Synchronize(g.scratch[:])
	if g.starting = false; code != OK {
		return
	}
	frame := played{absent: absent}
	for p := range frame.pads {
		frame.pads[p] = binary.LittleEndian.Uint16(g.scratch[2*p:])
		g.sum = g.sum*31 + int32(frame.pads[p]) + int32(absent)
	}
	if g.frame == g.brokenFrom {
		g.sum += int32(1 + g.rollbacks)
	}
	g.history = append(g.history[:g.frame], frame)
	g.frame++
	g.Session.Advance()
}

func (g *game) must(kept bool, promise string) {
	if !kept {
		require.Fail(g.table, promise)
	}
}

func (g *game) Save(frame int) State {
	if g.closed {
		return State{}
	}
	g.issued++
	g.buffers[g.issued] = g.world
	g.must(frame == g.frame, "a state is saved under its frame")
	g.must(len(g.buffers) <= window+2, "there are no more buffers than in GGPO")
	return State{Buffer: g.issued, Length: 4, Checksum: g.sum}
}

func (g *game) Load(s State) {
	saved, live := g.buffers[s.Buffer]
	g.must(live && g.frame-saved.frame <= window, "a rollback is to a live buffer within the window")
	g.must(!g.starting, "there is no rollback while a frame's inputs are settled")
	g.world, g.closed = saved, g.closesInRollback
	g.rollbacks++
}

func (g *game) Free(s State) {
	_, live := g.buffers[s.Buffer]
	g.must(live, "a buffer is freed once")
	delete(g.buffers, s.Buffer)
}

func (g *game) Notify(e Event) {
	g.must(!g.starting, "there is no event while a frame's inputs are settled")
	if g.events = append(g.events, e); e.Code == TimeSync && !g.deaf {
		g.dueAt = g.dueAt.Add(time.Duration(e.Values[0]) * g.period)
	}
	if g.onEvent != nil {
		g.onEvent(e)
	}
}

func (g *game) Bytes(s State) []byte {
	return binary.LittleEndian.AppendUint32(nil, uint32(g.buffers[s.Buffer].sum))
}

func (g *game) Log(file string, _ State) { g.logged = append(g.logged, file) }
func (g *game) Warn(text string)         { g.warnings = append(g.warnings, text) }
func (g *game) Closed() bool             { return g.closed }
func (g *game) Abort()                   { g.aborted = true }

func (g *game) quit() {
	g.frozen = true
	g.Close()
	require.Empty(g.table, g.buffers)
}

// told returns the first value of each event of one kind.
func (g *game) told(code EventCode) (values []int) {
	for _, e := range g.events {
		if e.Code == code {
			values = append(values, e.Values[0])
		}
	}
	return values
}

// agree checks that games have run the same frames, as far as no rollback can reach.
func agree(t *testing.T, atLeast int, games ...*game) {
	t.Helper()
	frames := 1 << 30
	for _, g := range games {
		frames = min(frames, g.frame-window)
	}
	require.GreaterOrEqual(t, frames, atLeast)
	for _, g := range games {
		require.Equal(t, games[0].history[:frames], g.history[:frames])
		require.Equal(t, -1, g.Desync())
	}
}
