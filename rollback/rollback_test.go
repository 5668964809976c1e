package rollback_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rollback"
)

func TestACorrectionSurvivesAStall(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(20, 0), 0, 1, 2)
	peers := r.AddAll(func(c *rig.Config) {
		c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			if p == 1 && f >= 103 {
				return append(dst, 1)
			}
			return append(dst, 0)
		}
	})
	a, c := peers[0], peers[2]
	r.Until(time.Minute, "C's input for frame 99", func() bool { return c.Frame() == 98 })
	c.Frozen = true
	r.Net.Cut(1, 0)
	r.Run(time.Second)
	require.Equal(t, a.Confirmed()+8, a.Frame())
	stalledAt, rollbacks := a.Frame(), a.Stats().Rollbacks

	r.Net.Heal()
	r.Run(time.Second)
	require.Equal(t, stalledAt, a.Frame())
	require.Equal(t, rollbacks+1, a.Stats().Rollbacks, "B's input is applied while A waits for C's")
	c.Frozen = false
	r.Reach(200, peers...)
	r.Finish(peers...)
}

func TestMashingThroughHeavyLoss(t *testing.T) {
	for _, players := range []int{3, 4, 16} {
		r := rig.New(t, uint64(players), rig.Trip(100, 0.25), rig.Seats(players)...)
		peers := r.AddAll()
		for _, p := range peers {
			p.After = func() { require.LessOrEqual(t, p.Frame()-p.Confirmed(), tandem.Frame(8)) }
		}
		r.Reach(1000, peers...)
		assert.Greater(t, peers[0].Stats().Rollbacks, int64(100))
		r.Finish(peers...)
	}
}

func TestNoFalseDesyncOnALongLink(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(300, 0), 0, 1)
	peers := r.AddAll(rig.Delay(0))
	r.Reach(10_000, peers...)
	r.Finish(peers...)
}

func TestRightGuessesCostNoRollback(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.05), 0, 1)
	peers := r.AddAll(rig.Delay(0), func(c *rig.Config) {
		c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte { return append(dst, byte(f)) }
		c.Predict = func(_ tandem.Player, last []byte, age int, dst []byte) []byte { return append(dst, last[0]+byte(age)) }
	})
	r.Reach(600, peers...)
	assert.Zero(t, peers[0].Game.Loads+peers[1].Game.Loads)
}

func TestChangingTheDelayLeavesNoGapAndNoClash(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1, 0)
	var a *rig.Peer
	asked, lead := map[tandem.Player]tandem.Frame{}, tandem.Frame(0)
	a = r.Add(0, func(c *rig.Config) {
		c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			require.Equal(t, asked[p], f)
			require.Empty(t, dst)
			asked[p], lead = f+1, f-a.Frame()
			return rig.Mash(p, f, dst)
		}
	})
	b := r.Add(1)
	for _, frames := range []int{2, 5, 0, 60, 1} {
		require.NoError(t, a.SetDelay(inputbuf.Fixed(frames)))
		r.Run(3 * time.Second)
		assert.Equal(t, tandem.Frame(frames), lead)
		assert.Equal(t, frames, a.Stats().Delay)
	}
	r.Finish(a, b)
}

func TestTheDelayFollowsTheLinkSlowly(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(20, 0), 0, 1)
	peers := r.AddAll(func(c *rig.Config) { c.Delay = inputbuf.Adaptive(1, 6) })
	changes, last := 0, 1
	r.Run(5 * time.Second)
	peers[0].After = func() {
		if delay := peers[0].Stats().Delay; delay != last {
			changes, last = changes+1, delay
		}
	}
	for _, phase := range []struct {
		link        netsim.Link
		least, most int
	}{
		{rig.Trip(20, 0), 1, 1},
		{netsim.Link{Delay: 80 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.03}, 3, 5},
		{rig.Trip(500, 0), 6, 6},
		{rig.Trip(20, 0), 1, 1},
	} {
		r.Net.SetAll(phase.link)
		r.Run(30 * time.Second)
		assert.True(t, last >= phase.least && last <= phase.most, "delay %d on %+v", last, phase.link)
	}
	assert.LessOrEqual(t, changes, 14)
}

func TestInputsOfEveryLengthFromOneBuffer(t *testing.T) {
	sizes := []int{0, 17, 1, 256, 256, 255, 0, 8, 257}
	const refused = 80 // frame
	want := func(f tandem.Frame) []byte { return bytes.Repeat([]byte{byte(f)}, sizes[int(f)%8+8*int(f/refused)]) }
	r := rig.New(t, 1, rig.Trip(100, 0.1), 0, 1)
	got := map[tandem.Frame][]byte{}
	r.NewGame = func() *rig.Game {
		return &rig.Game{OnStep: func(tick *tandem.Tick) { got[tick.Frame] = append([]byte{}, tick.Inputs[0].Data...) }}
	}
	b := r.Add(1)
	r.NewGame = func() *rig.Game { return &rig.Game{} }
	buffer := make([]byte, 300)
	a := r.Add(0, func(c *rig.Config) {
		c.Input = func(_ tandem.Player, f tandem.Frame, _ []byte) []byte { return buffer[:copy(buffer, want(f))] }
	})
	r.Reach(refused+10, b)
	var limit *tandem.LimitError
	require.ErrorAs(t, a.Err, &limit)
	assert.EqualError(t, limit, "size of player 0's input for frame 80 is 257, over the limit of 256")
	assert.Equal(t, a.Err, a.Update(r.Net.Now()), "an error is final")
	left := b.Saw(tandem.Left)[0].Frame
	require.Greater(t, left, tandem.Frame(refused-8))
	for f := range left {
		require.Equal(t, want(f), got[f], "frame %d", f)
	}
}

func TestLargeInputsRunAtFullSpeed(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0.02), 0, 0, 1, 1)
	peers := r.AddAll(func(c *rig.Config) {
		c.Input = func(_ tandem.Player, f tandem.Frame, dst []byte) []byte {
			return append(dst, bytes.Repeat([]byte{byte(f)}, tandem.MaxInput)...)
		}
	})
	r.Run(time.Second)
	c := r.Tally(peers[0])
	r.Run(5 * time.Second)
	assert.InDelta(t, 300, c.Frames, 3)
	r.Finish(peers...)
}

func TestStatsDescribeTheLink(t *testing.T) {
	r := rig.New(t, 1, netsim.Link{Delay: 50 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.1, Duplicate: 0.1}, 0, 1)
	peers := r.AddAll()
	r.Run(time.Minute)
	stats, sent := peers[0].Stats(), r.Net.Endpoint(0).Stats()
	require.Len(t, stats.Peers, 1)
	link := stats.Peers[0]
	assert.InDelta(t, 100, link.RoundTrip.Milliseconds(), 6)
	assert.InDelta(t, 6.7, link.Jitter.Seconds()*1000, 3)
	assert.InDelta(t, 0.1, link.Loss, 0.04)
	assert.InDelta(t, 7, link.UnackedFrames, 3)
	assert.Equal(t, []int64{sent.PacketsSent, sent.BytesSent}, []int64{stats.PacketsSent, stats.BytesSent})
	assert.Equal(t, int64(peers[0].Game.Loads), stats.Rollbacks)
}

func TestBadConfigsAreNamed(t *testing.T) {
	transport := netsim.New(1, netsim.Link{}).Endpoint(0)
	for want, spoil := range map[string]func(*rollback.Config){
		"rate is 0":               func(c *rollback.Config) { c.Match.Rate = 0 },
		"Match is not set":        func(c *rollback.Config) { c.Match = tandem.Match{} },
		"Transport is not set":    func(c *rollback.Config) { c.Transport, c.Nonce = nil, 7 },
		"rate is 241":             func(c *rollback.Config) { c.Match.Rate = 241 },
		"number of players is 0":  func(c *rollback.Config) { c.Match.Seats = nil },
		"without a relay is 17":   func(c *rollback.Config) { c.Match.Seats = rig.Seats(17) },
		"setup is 65537":          func(c *rollback.Config) { c.Match.Setup = make([]byte, 65537) },
		"window is 61":            func(c *rollback.Config) { c.Window = 61 },
		"window is -1":            func(c *rollback.Config) { c.Window = -1 },
		"delay is -1":             func(c *rollback.Config) { c.Delay = inputbuf.Fixed(-1) },
		"longest delay is 1":      func(c *rollback.Config) { c.Delay = inputbuf.Adaptive(2, 1) },
		"has none of the seats":   func(c *rollback.Config) { c.Match.Seats = []tandem.PeerID{1, 2} },
		"every seat":              func(c *rollback.Config) { c.Match.Seats = []tandem.PeerID{tandem.NoPeer} },
		"secret has 4 bytes":      func(c *rollback.Config) { c.Secret = []byte("1234") },
		"cannot be the relay":     func(c *rollback.Config) { c.Relay = new(tandem.PeerID(1)) },
		"the saved match is of":   func(c *rollback.Config) { c.From = &tandem.Snapshot{} },
		"state has the wrong siz": func(c *rollback.Config) { c.From = &tandem.Snapshot{Match: c.Match} },
	} {
		cfg := rollback.Config{Match: tandem.Match{Rate: 60, Seats: rig.Seats(2)}, Transport: transport}
		spoil(&cfg)
		_, err := rollback.New(&rig.Game{}, cfg)
		assert.ErrorContains(t, err, want)
	}
	_, err := rollback.New(&rig.Game{Ballast: make([]byte, tandem.MaxState)}, rollback.Config{Match: tandem.Match{Rate: 60, Seats: rig.Seats(1)}})
	assert.ErrorContains(t, err, "size of the state")
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(p []byte) (int, error) {
	d.room -= len(p)
	if d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFullDiskIsAnEventAndNoMore(t *testing.T) {
	for _, room := range []int{0, 500} {
		r := rig.New(t, 1, rig.Trip(50, 0), 0, 1)
		a, b := r.Add(0, func(c *rig.Config) { c.Record = &fullDisk{room} }), r.Add(1)
		r.Reach(600, a, b)
		require.Len(t, a.Saw(tandem.RecordingFailed), 1)
		assert.ErrorIs(t, a.Saw(tandem.RecordingFailed)[0].Err, errFull)
		assert.ErrorIs(t, a.Close(), errFull)
	}
}

func TestAKilledRecorderLosesAtMostASecond(t *testing.T) {
	for _, rate := range []int{1, 20, 60, 240} {
		r := rig.New(t, 1, rig.Trip(100, 0.05), 0, 1)
		r.Match.Rate = rate
		a, _ := r.Add(0), r.Add(1)
		r.Reach(2, a)
		for range 40 {
			r.Run(130 * time.Millisecond)
			report, err := r.Verify(a)
			require.ErrorIs(t, err, replay.ErrIncomplete)
			require.LessOrEqual(t, a.Confirmed()-report.Frames, tandem.Frame(rate))
		}
	}
}

func TestASavedMatchGoesOnLikeTheUninterruptedOne(t *testing.T) {
	straight := rig.New(t, 1, rig.Trip(100, 0.05), 0, 1)
	whole := straight.AddAll()
	straight.Reach(1000, whole...)
	var file bytes.Buffer
	require.NoError(t, replay.Save(&file, whole[0].Snapshot()))
	straight.Reach(2000, whole...)

	saved, err := replay.Load(&file)
	require.NoError(t, err)
	later := rig.New(t, 2, rig.Trip(60, 0.05), 5, 6)
	resumed := later.AddAll(func(c *rig.Config) { c.From = &saved })
	later.Reach(2000, resumed...)
	later.Finish(resumed...)
	assert.Equal(t, saved.Frame, resumed[0].Start)
	assert.Equal(t, whole[0].History[saved.Frame:2000], resumed[0].History[:2000-saved.Frame])
}
