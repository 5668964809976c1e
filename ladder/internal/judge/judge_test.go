package judge

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/replaytest"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/relay"
)

const length = 900 // frames

// rigged is a game that seat 0 always wins.
type rigged struct{ *rig.Game }

func (rigged) Ranks() []int { return []int{0, 1} }

// bout is a real match through a relay, in virtual time.
type bout struct {
	*rig.Rig
	hub   *rig.Peer
	relay *relay.Relay
	peers []*rig.Peer
	file  bytes.Buffer
	fault match.Fault
}

func conduct(c *rig.Config) { c.Conduct = ladder.Conduct() }

func newBout(t *testing.T, seed uint64, deadline time.Duration) *bout {
	b := &bout{Rig: rig.New(t, seed, rig.Trip(60, 0.03), 0, 1)}
	b.Deadline, b.NewGame = deadline, func() *rig.Game { return &rig.Game{OverAfter: length} }
	b.hub, b.relay = b.AddRelay(conduct, func(c *rig.Config) { c.Record = &b.file })
	b.peers = []*rig.Peer{b.Add(0, conduct, rig.Secret(0)), b.Add(1, conduct, rig.Secret(1))}
	b.Reach(120, b.peers...)
	return b
}

// fill has the first players send a command, and the relay then stop for want of room.
func (b *bout) fill(players, bytes int) {
	for p, peer := range b.peers[:players] {
		require.NoError(b.T.(*testing.T), peer.Submit(tandem.Player(p), make([]byte, bytes)))
	}
	b.Reach(length-100, b.peers...)
	b.hub.Kill()
	b.fault = match.Fault{Cause: poolwire.TapeFull, Frame: b.relay.Frame()}
}

func (b *bout) judge(t *testing.T) *match.Match {
	b.Run(40 * time.Second)
	require.NoError(t, b.relay.Close())
	rules := modes.Rules{Seats: 2, Ranked: true, Game: b.Match.Game, Version: b.Match.Version, Rate: b.Match.Rate, Setup: string(b.Match.Setup)}
	game := Game{New: func(tandem.Match) (tandem.Game, error) { return rigged{&rig.Game{OverAfter: length}}, nil }}
	evidence, err := game.Examine(t.Context(), rules, b.file.Bytes(), b.fault)
	require.NoError(t, err)
	m := &match.Match{Rules: rules, State: match.Playing, Started: time.Unix(1, 0), Players: []match.Player{{Seat: 0}, {Seat: 1}}}
	m.Decide(evidence, m.Started)
	return m
}

func describe(m *match.Match) (words string) {
	if m.State == match.Void {
		return "void"
	}
	for _, p := range m.Players {
		words += " " + string(p.Outcome) + map[bool]string{true: "+left"}[p.Left] + map[bool]string{true: "+desynced"}[p.Desynced]
	}
	return words[1:]
}

func TestWhatARelaysRecordingShows(t *testing.T) {
	for name, c := range map[string]struct {
		story func(*bout)
		want  string
	}{
		"it is played out":           {func(*bout) {}, "win loss"},
		"the loser's game is forged": {func(b *bout) { b.peers[1].Corrupt(200) }, "win loss+desynced"},
		"the winner's game differs":  {func(b *bout) { b.peers[0].Corrupt(200) }, "win+desynced loss"},
		"the winner leaves":          {func(b *bout) { b.peers[0].Leave() }, "loss+left win"},
		"the winner crashes":         {func(b *bout) { b.peers[0].Kill() }, "loss+left win"},
		"the winner crashes, and comes back": {func(b *bout) {
			b.peers[0].Kill()
			b.Run(6 * time.Second)
			b.Add(0, conduct, rig.Secret(0), rig.As(tandem.Joining, rig.RelayID))
		}, "win loss"},
		"another takes the winner's seat": {func(b *bout) {
			b.peers[0].Leave()
			b.Run(time.Second)
			b.Add(5, conduct, rig.As(tandem.Joining, rig.RelayID))
		}, "loss+left win"},
		"one leaves, and the other soon after": {func(b *bout) {
			b.peers[0].Leave()
			b.Run(500 * time.Millisecond)
			b.peers[1].Leave()
		}, "loss+left win"},
		"one leaves, and the other soon closes its window": {func(b *bout) {
			b.peers[0].Leave()
			b.Run(500 * time.Millisecond)
			_ = b.peers[1].Close()
		}, "loss+left win"},
		"one is dropped, and the other leaves at once": {func(b *bout) {
			b.peers[0].Kill()
			b.Until(10*time.Second, "the drop", func() bool { return len(b.peers[1].Saw(tandem.Left)) > 0 })
			b.peers[1].Leave()
		}, "loss+left win"},
		"the relay's link fails": {func(b *bout) { b.peers[0].Kill(); b.Run(100 * time.Millisecond); b.peers[1].Kill() }, "void"},
		"the winner's game differs, and its opponent leaves": {func(b *bout) {
			b.peers[0].Corrupt(200)
			b.Run(3 * time.Second)
			b.peers[1].Leave()
		}, "win+desynced loss+left"},
		"one goes silent, and the other leaves before it is dropped": {func(b *bout) {
			b.peers[0].Kill()
			b.Run(2 * time.Second)
			b.peers[1].Leave()
		}, "loss+left win"},
		"the winner fills the recording":      {func(b *bout) { b.fill(1, 60_000) }, "loss+left win"},
		"both fill the recording":             {func(b *bout) { b.fill(2, 60_000) }, "void"},
		"the relay fails after the end":       {func(b *bout) { b.fault = match.Fault{Cause: "it froze", Frame: length} }, "win loss"},
		"the relay fails before the end":      {func(b *bout) { b.fault = match.Fault{Cause: "it froze", Frame: length - 1} }, "void"},
		"the relay fails, and loses a player": {func(b *bout) { b.fault = match.Fault{Cause: "it froze", Frame: 130}; b.peers[0].Kill() }, "void"},
		"both differ":                         {func(b *bout) { b.peers[0].Corrupt(200); b.peers[1].Corrupt(200) }, "void"},
		"the loser tries to kick, and to finish": {func(b *bout) {
			if !errors.Is(b.peers[1].Kick(0), tandem.ErrNotAllowed) || !errors.Is(b.peers[1].Finish(), tandem.ErrNotAllowed) {
				b.T.Fatalf("the conduct does not hold")
			}
		}, "win loss"},
	} {
		t.Run(name, func(t *testing.T) {
			for seed, deadline := range []time.Duration{0, 50 * time.Millisecond} {
				b := newBout(t, uint64(seed), deadline)
				c.story(b)
				m := b.judge(t)
				assert.Equal(t, c.want, describe(m), "with a deadline of %v: %s", deadline, m.Verdict)
			}
		})
	}
}

func TestOnlyAWholeRecordingOfTheModesGameIsRated(t *testing.T) {
	rules := modes.Rules{Seats: 2, Game: "ending", Version: "1", Rate: 6}
	game := Game{New: replaytest.NewEnding}
	whole, _ := replaytest.Relayed{To: replaytest.OverFrames}.Record()
	partial, _ := replaytest.Relayed{To: replaytest.OverFrames, Partial: true}.Record()
	altered, _ := replaytest.Relayed{To: replaytest.OverFrames, Altered: 20}.Record()
	for cause, recording := range map[string][]byte{
		"partial": partial, "incomplete": whole[:len(whole)-9], "not a relay's": replaytest.Script{To: 9}.Record(),
		"agrees with no player": altered, "Ranks do not give": whole,
	} {
		evidence, err := game.Examine(t.Context(), rules, recording, match.Fault{})
		require.NoError(t, err)
		assert.Contains(t, evidence.Failure, cause)
	}
	rules.Setup = "other"
	evidence, _ := game.Examine(t.Context(), rules, whole, match.Fault{})
	assert.Contains(t, evidence.Failure, "not the mode's")
	assert.ErrorContains(t, game.Try(rules), "no tandem.Ranker")

	rules.Setup, game.Wasm.Module = "", "missing.wasm"
	_, err := game.Examine(t.Context(), rules, whole, match.Fault{})
	assert.ErrorIs(t, err, ErrNotRun)
}

func TestAMatchThatAPlayerFinishedIsNotRated(t *testing.T) {
	b := &bout{Rig: rig.New(t, 1, rig.Trip(60, 0), 0, 1)}
	b.hub, b.relay = b.AddRelay(func(c *rig.Config) { c.Record = &b.file })
	b.peers = b.AddAll()
	b.Reach(120, b.peers...)
	b.Finish(b.peers...)
	assert.Contains(t, b.judge(t).Verdict, "a player finished it")
}

func TestASilenceCountsFromItsStart(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, 2)
	var file bytes.Buffer
	r.Deadline = 50 * time.Millisecond
	_, hub := r.AddRelay(func(c *rig.Config) { c.Record = &file })
	peers := r.AddAll()
	r.Reach(120, peers...)
	peers[0].Kill()
	r.Run(10 * time.Second)
	require.NoError(t, hub.Close())
	c, err := follow(file.Bytes(), modes.Rules{Seats: 3, Game: r.Match.Game, Version: r.Match.Version, Rate: r.Match.Rate, Setup: string(r.Match.Setup)})
	require.NoError(t, err)
	assert.Greater(t, c.moves[0].Frame, tandem.Frame(400))
	assert.InDelta(t, 2000, c.until(c.frames).Left[0].Millis, 300)
}
