package exchange_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/netsim"
)

const kbit = 1000 / 8

func noise(size int) func(*rig.Config) { return func(c *rig.Config) { c.Input = rig.Noise(size) } }

// speed plays for a while, and returns the share of its frames that p confirmed.
func speed(r *rig.Rig, p *rig.Peer, d time.Duration) float64 {
	before := p.Confirmed()
	r.Run(d)
	return float64(p.Confirmed()-before) / d.Seconds() / float64(r.Match.Rate)
}

func TestANarrowUplinkRecoversFromAnOutage(t *testing.T) {
	for _, uplink := range []rig.Uplink{{Rate: 512 * kbit, Queue: 250 * ms}, {Rate: 512 * kbit, Queue: time.Second}, {Rate: 300 * kbit, Queue: time.Second}} {
		eachMode(t, rig.Trip(100, 0), rig.Seats(8), func(t *testing.T, r *rig.Rig) {
			peers := r.AddAll(rig.Adaptive, noise(8))
			r.Run(4 * time.Second)
			peers[0].Uplink = uplink
			r.Run(2 * time.Second)
			r.Net.Partition(0)
			r.Run(500 * ms)
			r.Net.Heal()
			r.Run(5 * time.Second)
			assert.Greater(t, speed(r, peers[1], 10*time.Second), 0.98)
			r.Finish(peers...)
		})
	}
}

func TestALineTooNarrowForEveryPacketGetsFewer(t *testing.T) {
	r := rig.New(t, 1, rig.Trip(100, 0), rig.Seats(8)...)
	peers := r.AddAll(rig.Adaptive, noise(8))
	r.Run(4 * time.Second)
	peers[0].Uplink = rig.Uplink{Rate: 130 * kbit, Queue: time.Second}
	r.Run(8 * time.Second)
	assert.Greater(t, speed(r, peers[1], 10*time.Second), 0.9)
	r.Finish(peers...)
}

func TestALargeCommandSharesASlowLine(t *testing.T) {
	eachLayout(t, rig.Trip(100, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Adaptive)
		peers[0].Uplink = rig.Uplink{Rate: 64 * kbit, Queue: 2 * time.Second}
		r.Run(5 * time.Second)
		require.NoError(t, peers[0].Submit(0, order(0, tandem.MaxCommand)))
		calls := r.Tally(peers[1])
		assert.Greater(t, speed(r, peers[1], 25*time.Second), 0.99)
		assert.LessOrEqual(t, calls.LongestGap, 100*ms)
		assert.Zero(t, peers[0].Stats().WaitingCommands)
	})
}

func TestARelaySendsLargeInputsAboutOnce(t *testing.T) {
	const players, seconds = 64, 2
	r := rig.New(t, 1, rig.Trip(100, 0), rig.Seats(players)...)
	r.Mode, r.Bare = rig.Lockstep, true
	_, relay := r.AddRelay()
	peers := r.AddAll(rig.Adaptive, noise(tandem.MaxInput))
	r.Run(2 * time.Second)
	before := relay.Stats().BytesSent
	assert.Greater(t, speed(r, peers[0], seconds*time.Second), 0.95)
	overhead := float64(relay.Stats().BytesSent-before) / (players * (players - 1) * tandem.MaxInput * 60 * seconds)
	t.Logf("%.2f times the useful bytes", overhead)
	assert.Less(t, overhead, 1.2)
}

func TestLargeInputsKeepTheirSpeedOnAPoorLink(t *testing.T) {
	link := netsim.Link{Delay: 50 * ms, Jitter: 15 * ms, Loss: 0.05, Reorder: 0.02}
	eachLayout(t, link, rig.Seats(8), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Adaptive, noise(tandem.MaxInput))
		r.Run(3 * time.Second)
		assert.Greater(t, speed(r, peers[0], 5*time.Second), 0.97)
		r.Finish(peers...)
	})
}

func TestASnapshotMayTakeAsLongAsItAdvances(t *testing.T) {
	for name, c := range map[string]struct {
		size    int
		loss    float64
		uplink  int
		relayed bool
	}{
		"lossy":                    {size: 16 << 20, loss: 0.02},
		"narrow":                   {size: 8 << 20, uplink: 1000 * kbit},
		"for a quarter of an hour": {size: 2 << 20, uplink: 48 * kbit},
		"as long, through a relay": {size: 2 << 20, uplink: 48 * kbit, relayed: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.New(t, 1, rig.Trip(100, c.loss), 0, tandem.NoPeer)
			r.Mode, r.Bare = rig.Lockstep, true
			r.NewGame = func() *rig.Game {
				game := &rig.Game{Ballast: make([]byte, c.size)}
				_, _ = rand.NewChaCha8([32]byte{}).Read(game.Ballast)
				return game
			}
			seldom := func(c *rig.Config) { c.HashEvery, c.Record, c.Delay = 1024, nil, inputbuf.Delay{} }
			if c.relayed {
				r.AddRelay(seldom)
			}
			host := r.Add(0, seldom)
			host.Uplink = rig.Uplink{Rate: c.uplink, Queue: 250 * ms}
			r.Run(5 * time.Second)
			joiner, began := r.Add(1, joining, seldom), r.Net.Now()
			r.Until(time.Hour, "the seat", func() bool { return joiner.Err != nil || len(joiner.Players()) > 0 })
			require.NoError(t, joiner.Err)
			t.Logf("seated after %v", r.Net.Now().Sub(began))
		})
	}
}

func TestLeavingWaitsForACommandThatAdvances(t *testing.T) {
	eachLayout(t, rig.Trip(100, 0), rig.Seats(2), func(t *testing.T, r *rig.Rig) {
		peers := r.AddAll(rig.Adaptive)
		heard := listen(peers[1], 0)
		r.Run(time.Second)
		for _, from := range []tandem.PeerID{0, rig.RelayID} {
			r.Net.SetLink(from, 1, netsim.Link{Delay: 50 * ms, Bandwidth: 3000})
		}
		require.NoError(t, peers[0].Submit(0, order(0, tandem.MaxCommand)))
		peers[0].Leave()
		r.Until(5*time.Minute, "leaving", func() bool { return peers[0].Err != nil })
		r.Run(time.Second)
		assert.Equal(t, tandem.ErrEnded, peers[0].Err)
		assert.Len(t, heard(), 1)
	})
}

// holder is a transport that can keep back all that is sent.
type holder struct {
	tandem.Transport
	holding bool
	held    []func()
}

func (h *holder) Send(to tandem.PeerID, packet []byte) error {
	packet = slices.Clone(packet)
	h.held = append(h.held, func() { _ = h.Transport.Send(to, packet) })
	for ; !h.holding && len(h.held) > 0; h.held = h.held[1:] {
		h.held[0]()
	}
	return nil
}

func TestOneHoldUpDoesNotRaiseTheDelay(t *testing.T) {
	for _, both := range []bool{false, true} {
		r := rig.New(t, 1, rig.Trip(60, 0), 0, 1)
		var holders []*holder
		peers := r.AddAll(rig.Adaptive, func(c *rig.Config) {
			holders = append(holders, &holder{Transport: c.Transport})
			c.Transport = holders[len(holders)-1]
		})
		r.Run(10 * time.Second)
		holders[0].holding, holders[1].holding = true, both
		r.Run(time.Second)
		holders[0].holding, holders[1].holding = false, false
		for range 200 {
			r.Run(100 * ms)
			require.LessOrEqual(t, max(peers[0].Stats().Delay, peers[1].Stats().Delay), 2)
		}
	}
}
