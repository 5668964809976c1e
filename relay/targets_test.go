package relay_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/testkit/traces"
	"github.com/tandem/tandem/netsim"
)

const (
	ms       = time.Millisecond
	deadline = 50 * ms
	measured = 150 * time.Second // 9,000 frames
)

var healthy = netsim.Link{Delay: 20 * ms, Loss: 0.01}

// timed returns a rig whose relays keep time.
func timed(t *testing.T, seed uint64, players int) *rig.Rig {
	r := rig.New(t, seed, healthy, rig.Seats(players)...)
	r.Deadline = deadline
	return r
}

func setLink(r *rig.Rig, id tandem.PeerID, link netsim.Link) {
	r.Net.SetLink(id, rig.RelayID, link)
	r.Net.SetLink(rig.RelayID, id, link)
}

// hiccup loses all that a peer sends and is sent, for a while.
func hiccup(r *rig.Rig, id tandem.PeerID, d time.Duration) {
	setLink(r, id, netsim.Link{Loss: 1})
	r.Run(d)
	setLink(r, id, healthy)
}

func realPads(t *testing.T) func(*rig.Config) {
	pads, err := traces.Pads("doubles")
	require.NoError(t, err)
	return func(c *rig.Config) {
		c.Input = func(p tandem.Player, f tandem.Frame, dst []byte) []byte {
			return append(dst, pads.Digital(int(p), int(f))...)
		}
	}
}

func trace(t *testing.T, name string) *netsim.Trace {
	trace, err := traces.Link(name)
	require.NoError(t, err)
	return trace
}

// mostFrozen plays a story, and returns the most calls that ran no frame on one of the peers.
func mostFrozen(r *rig.Rig, peers []*rig.Peer, story func()) (most int) {
	var calls []*rig.Calls
	for _, p := range peers {
		calls = append(calls, r.Tally(p))
	}
	story()
	for _, c := range calls {
		most = max(most, c.Idle)
	}
	return most
}

func TestOneBadLinkFreezesNobodyElse(t *testing.T) {
	for name, story := range map[string]func(*rig.Rig, *rig.Peer){
		"starlink": func(r *rig.Rig, p *rig.Peer) {
			setLink(r, p.ID, netsim.Link{Trace: trace(t, "starlink")})
			r.Run(measured)
		},
		"wifi": func(r *rig.Rig, p *rig.Peer) {
			setLink(r, p.ID, netsim.Link{Delay: 30 * ms, Trace: trace(t, "wifi-2ghz")})
			r.Run(measured)
		},
		"dies": func(r *rig.Rig, p *rig.Peer) {
			r.Run(measured / 2)
			p.Kill()
			r.Run(measured / 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			frozen := func(seed uint64, deadline time.Duration) int {
				r := timed(t, seed, 4)
				r.Bare, r.Deadline = true, deadline
				_, relay := r.AddRelay()
				peers := r.AddAll(realPads(t))
				r.Run(10 * time.Second)
				frozen := mostFrozen(r, peers[:3], func() { story(r, peers[3]) })
				t.Logf("deadline %v: %d frozen frames, stand-ins %v; its own stalls: %d", deadline, frozen, relay.Stats().StandIns, peers[3].Stats().Stalls)
				return frozen
			}
			assert.Greater(t, frozen(0, 0), 40, "without a deadline")
			for seed := range uint64(4) {
				assert.LessOrEqual(t, frozen(seed, deadline), 9)
			}
		})
	}
}

// watch collects what each frame showed a peer's game of one seat, as finally run.
type watch map[tandem.Frame]tandem.Input

func (w watch) game(seat tandem.Player) *rig.Game {
	return &rig.Game{OnStep: func(tick *tandem.Tick) {
		in := tick.Inputs[seat]
		kept := tandem.Input{Present: in.Present, Data: append([]byte{}, in.Data...)}
		for _, command := range in.Commands {
			kept.Commands = append(kept.Commands, append([]byte{}, command...))
		}
		w[tick.Frame] = kept
	}}
}

// addWatching adds a peer whose game is watched for a seat.
func addWatching(r *rig.Rig, id tandem.PeerID, seat tandem.Player, tweaks ...func(*rig.Config)) (*rig.Peer, watch) {
	w, usual := watch{}, r.NewGame
	r.NewGame = func() *rig.Game { return w.game(seat) }
	defer func() { r.NewGame = usual }()
	return r.Add(id, tweaks...), w
}

// held lists the first bytes of the distinct held values on the frames before end, with 0 for an empty one.
func (w watch) held(end tandem.Frame) (values []byte) {
	for f := range end {
		if in, stepped := w[f]; stepped {
			if value := append(in.Data, 0)[0]; len(values) == 0 || value != values[len(values)-1] {
				values = append(values, value)
			}
		}
	}
	return values
}

// numbers lists those that the commands on the frames before end begin with.
func (w watch) numbers(end tandem.Frame) (numbers []int) {
	for f := range end {
		for _, command := range w[f].Commands {
			numbers = append(numbers, int(binary.LittleEndian.Uint16(command)))
		}
	}
	return numbers
}

func numbered(n, size int) []byte {
	return append(binary.LittleEndian.AppendUint16(nil, uint16(n)), make([]byte, size)...)
}

func upTo(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func TestAHiccupEachSecondLosesNothing(t *testing.T) {
	const released, taps, commands = 200, 100, 500
	for seed, wait := range []time.Duration{0, deadline, deadline, deadline, deadline} {
		r := timed(t, uint64(seed), 4)
		r.Deadline = wait
		r.AddRelay()
		first, seen := addWatching(r, 0, 3, realPads(t))
		peers := []*rig.Peer{first, r.Add(1, realPads(t)), r.Add(2, realPads(t))}
		button, pressed := byte(released), []byte{released}
		bad := r.Add(3, func(c *rig.Config) {
			c.Input = func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte { return append(dst, button) }
		})
		r.Run(10 * time.Second)

		frozen := mostFrozen(r, peers, func() {
			for step := range int(measured / (50 * ms)) {
				if setLink(r, 3, healthy); step%20 < 3 {
					setLink(r, 3, netsim.Link{Loss: 1})
				}
				if button = released; step%29 == 0 && step/29 < taps { // at every moment of the second in turn
					button = byte(1 + step/29)
					pressed = append(pressed, button, released)
				}
				if step%3 == 0 && step/3 < commands {
					require.NoError(t, bad.Submit(3, numbered(step/3, 0)))
				}
				r.Run(50 * ms)
			}
		})
		t.Logf("deadline %v: %d frozen frames, stand-ins %v; its own stalls: %d", wait, frozen, first.Stats().StandIns, bad.Stats().Stalls)
		if wait == 0 {
			assert.Greater(t, frozen, 100)
			continue
		}
		assert.LessOrEqual(t, frozen, 9)
		r.Finish(append(peers, bad)...)
		assert.Equal(t, pressed, seen.held(first.Confirmed()))
		assert.Equal(t, upTo(commands), seen.numbers(first.Confirmed()))
	}
}

func TestLockstepKeepsItsSpeedBesideABadLink(t *testing.T) {
	orders, err := traces.Orders("eight")
	require.NoError(t, err)
	play := func(deadline time.Duration) (speed float64, stalls int64) {
		r := timed(t, 1, 8)
		r.Mode, r.Match.Rate, r.Deadline = rig.Lockstep, 20, deadline
		setLink(r, 7, netsim.Link{Trace: trace(t, "starlink")})
		r.AddRelay()
		peers := r.AddAll(rig.Adaptive, func(c *rig.Config) { c.Input = nil })
		for _, p := range peers {
			p.Period = time.Second / 60
		}
		r.Reach(1, peers...)
		start := r.Net.Now()
		for _, order := range orders {
			r.Run(start.Add(order.At).Sub(r.Net.Now()))
			require.NoError(t, peers[order.Player].Submit(tandem.Player(order.Player), order.Data))
		}
		slowest := 2.0
		for _, p := range peers[:7] {
			slowest = min(slowest, float64(p.Frame())/20/r.Net.Now().Sub(start).Seconds())
		}
		stats := peers[0].Stats()
		t.Logf("deadline %v: speed %.4f, %d stalls in %d frames, delay %d, stand-ins %v", deadline, slowest, stats.Stalls, peers[0].Frame(), stats.Delay, stats.StandIns)
		r.Run(3 * time.Second)
		r.Finish(peers...)
		for _, p := range peers {
			assert.Zero(t, p.Ending().Unplayed)
		}
		return slowest, stats.Stalls
	}
	_, stallsWithout := play(0) // they are made up afterwards, and so hardly show in the speed
	speed, stalls := play(deadline)
	assert.GreaterOrEqual(t, speed, 0.995)
	assert.Less(t, stalls, stallsWithout/10)
}
