package shootout

import (
	"bytes"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
)

// T is the part of testing.T that a Table needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Log is what one machine has been told.
type Log struct {
	Events  []tandem.Event
	Effects []tandem.EffectEvent
	Err     error
}

// Count is how many events of a kind there were.
func (l *Log) Count(kind tandem.EventKind) (n int) {
	for _, event := range l.Events {
		if event.Kind == kind {
			n++
		}
	}
	return n
}

type machine interface {
	Update(time.Time) error
	Events() []tandem.Event
	Effects() []tandem.EffectEvent
}

func (l *Log) update(m machine, now time.Time) {
	l.Err = m.Update(now)
	l.Events, l.Effects = append(l.Events, m.Events()...), append(l.Effects, m.Effects()...)
}

// Table is a server, peer 0, and its clients.
type Table struct {
	*authority.Server
	Log
	Net    *netsim.Network
	Game   tandem.Game
	World  *World
	Guests []*Guest
	Replay bytes.Buffer
	Frozen bool // the server gets no Update

	t      T
	match  tandem.Match
	adjust func(*authority.ServerConfig, *World)
}

// Guest is a client.
type Guest struct {
	*authority.Client
	Log
	Game     tandem.Game // nil until the welcome
	World    *World
	Controls Controls
	Said     [][]byte      // the server's messages
	Frozen   bool          // gets no Update
	Skew     time.Duration // of its clock
	Games    int           // calls of newGame
}

// NewTable starts a recording server. adjust may be nil.
func NewTable(t T, net *netsim.Network, match tandem.Match, adjust func(*authority.ServerConfig, *World)) *Table {
	t.Helper()
	table := &Table{Net: net, t: t, match: match, adjust: adjust}
	table.start(nil)
	return table
}

func (t *Table) start(from *tandem.Snapshot) {
	t.t.Helper()
	var err error
	t.Game, err = New(t.match)
	t.must(err)
	t.World, _ = tandem.As[*World](t.Game)
	cfg := authority.ServerConfig{Match: t.match, Transport: t.Net.Endpoint(0), Record: &t.Replay, From: from}
	if t.adjust != nil {
		t.adjust(&cfg, t.World)
	}
	t.Server, err = authority.NewServer(t.Game, cfg)
	t.must(err)
}

// Restart replaces the server, without a word to its clients, by one that resumes a match from
// the bytes of its save. The Log and the Replay begin anew.
func (t *Table) Restart(snapshot tandem.Snapshot) {
	t.t.Helper()
	var file bytes.Buffer
	t.must(replay.Save(&file, snapshot))
	loaded, err := replay.Load(&file)
	t.must(err)
	t.Log, t.Frozen, t.match = Log{}, false, loaded.Match
	t.Replay.Reset()
	t.start(&loaded)
}

// Again begins the next match, with another seed, in the same World. The Replay begins anew.
func (t *Table) Again() {
	t.t.Helper()
	t.match.Seed++
	fresh, err := New(t.match)
	t.must(err)
	t.must(t.Game.LoadState(fresh.AppendState(nil)))
	t.Replay.Reset()
	t.must(t.Next(t.Game, t.match, &t.Replay))
}

func (t *Table) must(err error) {
	t.t.Helper()
	if err != nil {
		t.t.Fatalf("%v", err)
	}
}

// Join adds a client that holds its Controls. adjust may be nil.
func (t *Table) Join(peer tandem.PeerID, adjust func(*authority.ClientConfig, *Guest)) *Guest {
	t.t.Helper()
	g := &Guest{}
	cfg := authority.ClientConfig{
		Match: tandem.Match{Game: t.match.Game, Version: t.match.Version}, Transport: t.Net.Endpoint(peer),
		Input:    func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return g.Controls.Append(dst) },
		Position: func(p tandem.Player) [3]float64 { return [3]float64{float64(g.World.Players[p].X)} },
	}
	if adjust != nil {
		adjust(&cfg, g)
	}
	var err error
	g.Client, err = authority.NewClient(func(m tandem.Match) (_ tandem.Game, err error) {
		g.Games++
		g.Game, err = New(m)
		g.World, _ = tandem.As[*World](g.Game)
		return g.Game, err
	}, cfg)
	t.must(err)
	t.Guests = append(t.Guests, g)
	return g
}

// Run plays for so many sixtieths of a second.
func (t *Table) Run(ticks int) {
	for range ticks {
		t.Tick()
		t.UpdateGuests()
	}
}

// Tick lets a sixtieth of a second pass, and calls the server's Update.
func (t *Table) Tick() {
	t.Net.Advance(time.Second / 60)
	if !t.Frozen {
		t.update(t.Server, t.Net.Now())
	}
}

// UpdateGuests calls Update on each client that is running.
func (t *Table) UpdateGuests() {
	for _, g := range t.Guests {
		if !g.Frozen && g.Err == nil {
			g.update(g.Client, t.Net.Now().Add(g.Skew))
			g.Said = append(g.Said, g.Messages()...)
		}
	}
}

// Verify closes the server and checks its replay.
func (t *Table) Verify() {
	t.t.Helper()
	t.must(t.Close())
	report, err := replay.Verify(bytes.NewReader(t.Replay.Bytes()), New)
	if err != nil || report.Start+report.Frames != t.Frame() {
		t.t.Fatalf("the replay verifies %d frames of %d: %v", report.Frames, t.Frame(), err)
	}
}
