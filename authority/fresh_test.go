package authority_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/state"
)

func TestAClientGetsTheFreshestStateThatItsLinkCarries(t *testing.T) {
	for _, c := range []struct {
		kbits, churn int
		loss         float64
	}{
		{1000, 4000, 0}, {1000, 8000, 0}, {1000, 15000, 0}, {1000, 40000, 0}, {1000, 15000, 0.05},
		{256, 4000, 0}, {128, 900, 0}, {64, 900, 0.02}, {20000, 15000, 0}, {20000, 15000, 0.05},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			var d *duet
			var count int
			var last, gap, age time.Duration
			d = newDuet(t, clean, 60, serverConfig{}, clientConfig{OnSnapshot: func(f tandem.Frame) {
				count, gap, last = count+1, max(gap, d.now-last), d.now
				age += time.Duration(d.server.Frame()-f) * time.Second / 60
			}})
			d.game.ballast, d.game.churn = make([]byte, c.churn), c.churn
			d.net.SetLink(0, 1, netsim.Link{Delay: clean.Delay, Bandwidth: c.kbits * 125, Loss: c.loss})
			d.run(10 * time.Second)
			count, gap, age = 0, 0, 0
			const seconds = 20
			late, ahead, drawn := d.server.Stats().LateInputs, 0, 0
			d.guest.after = func() {
				if drawn++; d.client.Viewed() > float64(d.client.Confirmed()) {
					ahead++
				}
			}
			d.run(seconds * time.Second)
			transfer := time.Duration(c.churn) * time.Second / time.Duration(c.kbits*125)
			most, trip := min(20, float64(time.Second)/float64(transfer)), d.client.Stats().Peers[0].RoundTrip
			age /= time.Duration(count)
			t.Logf("%.1f of at most %.1f snapshots a second, %v old, longest gap %v, round trip %v", float64(count)/seconds, most, age.Round(ms), gap.Round(ms), trip.Round(ms))
			assert.Greater(t, float64(count)/seconds, most*(0.6-5*c.loss))
			assert.Less(t, age, 150*ms+2*transfer+time.Duration(c.loss*3000)*ms)
			assert.Less(t, gap, 600*ms+2*transfer)
			assert.Less(t, trip, 220*ms)
			assert.Less(t, d.server.Stats().LateInputs-late, int64(seconds*60/20))
			assert.Less(t, ahead, drawn/5, "frames that were drawn past the newest snapshot")
		})
	}
}

func TestALargeStateOnAThinLinkIsNoSilence(t *testing.T) {
	d := newDuet(t, clean, 60, serverConfig{}, clientConfig{DropAfter: 2 * time.Second})
	d.game.ballast = make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(d.game.ballast)
	d.net.SetLink(0, 1, netsim.Link{Delay: clean.Delay, Bandwidth: 128 * 125})
	d.run(10 * time.Second)
	assert.Equal(t, d.game.ballast, d.mirror.ballast)
}

// herd has a thousand entities in package entity's stores, and gains one every third frame.
type herd struct {
	Pool   entity.Pool
	Places entity.Store[[4]int32]
	Health entity.Store[int64]
}

func (h *herd) spawn(dice *rand.Rand) {
	id := h.Pool.Create()
	h.Places.Set(id, [4]int32{dice.Int32(), dice.Int32(), dice.Int32(), dice.Int32()})
	h.Health.Set(id, dice.Int64())
}

func (h *herd) Step(t *tandem.Tick) {
	dice := rand.New(rand.NewPCG(uint64(t.Frame), 1))
	for t.Frame == 0 && h.Places.Len() < 1000 {
		h.spawn(dice)
	}
	if t.Frame%3 == 0 {
		h.spawn(dice)
	}
}

func TestASpawnCostsLittle(t *testing.T) {
	newHerd := func(tandem.Match) (tandem.Game, error) { return state.Game(&herd{}) }
	net, match := netsim.New(1, clean), tandem.Match{Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer}}
	game, err := newHerd(match)
	require.NoError(t, err)
	server, err := authority.NewServer(game, serverConfig{Match: match, Transport: net.Endpoint(0)})
	require.NoError(t, err)
	client, err := authority.NewClient(newHerd, clientConfig{Transport: net.Endpoint(1)})
	require.NoError(t, err)
	var before authority.Stats
	for i := range 600 {
		net.Advance(time.Second / 60)
		require.NoError(t, server.Update(net.Now()))
		require.NoError(t, client.Update(net.Now()))
		if i == 120 {
			before = client.Stats()
		}
	}
	after := client.Stats()
	count, size, whole := after.Snapshots-before.Snapshots, after.SnapshotBytes-before.SnapshotBytes, after.StateBytes-before.StateBytes
	t.Logf("%d bytes a snapshot of %d", size/count, whole/count)
	assert.Less(t, size, whole/100)
}

func TestATeamMatesInputCanBeShown(t *testing.T) {
	// Players 0 and 1 are a team. Each runs back and forth.
	miss := func(show func(viewer, p tandem.Player) bool) (mate, rival float64) {
		table := newTable(t, 3, 0, func(cfg *serverConfig, w *world) { cfg.View, cfg.ShowInput = w.View, show })
		var guests []*guest
		for peer := range tandem.PeerID(3) {
			guests = append(guests, table.Join(peer+1, nil))
			table.Run(60)
		}
		for i := range 600 {
			guests[1].Controls.Move, guests[2].Controls.Move = int8(10-i/150%2*20), int8(10-i/150%2*20)
			table.Run(1)
			mate += math.Abs(float64(guests[0].World.Players[1].X - guests[1].World.Players[1].X))
			rival += math.Abs(float64(guests[0].World.Players[2].X - guests[2].World.Players[2].X))
		}
		return mate, rival
	}
	blind, _ := miss(nil)
	mate, rival := miss(func(viewer, p tandem.Player) bool { return viewer/2 == p/2 })
	assert.Less(t, mate, blind/5)
	assert.Greater(t, rival, blind*0.9)
}

func TestLargeMessagesAndSnapshotsShareALink(t *testing.T) {
	d := newDuet(t, netsim.Link{Delay: clean.Delay, Bandwidth: 32_000}, 60, serverConfig{}, clientConfig{})
	d.game.ballast, d.game.churn = make([]byte, 4000), 4000
	d.run(5 * time.Second)
	const messages = 4
	for range messages {
		require.NoError(t, d.server.Send(0, make([]byte, tandem.MaxCommand)))
	}
	heard, oldest := 0, tandem.Frame(0)
	d.guest.after = func() {
		heard, oldest = heard+len(d.client.Messages()), max(oldest, d.server.Frame()-d.client.Confirmed())
	}
	d.run(30 * time.Second)
	assert.Equal(t, messages, heard)
	assert.Less(t, oldest, tandem.Frame(75))
}
