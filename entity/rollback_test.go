package entity_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

const (
	spawn byte = iota
	kill
	order
)

// unit says which one it truly is, whatever its id.
type unit struct {
	Owner  tandem.Player
	Serial uint32
}

// orders are counted by what their ids found.
type orders struct {
	Right, Wrong int32
	Lost         int32 // nothing, though the unit lives
	Dead         int32
}

type battle struct {
	ByPlayer bool
	Shared   entity.Pool
	Own      entity.PlayerPool
	Units    entity.Store[unit]
	Spawned  [2]uint32
	Orders   orders
}

func command(kind byte, id entity.ID, serial uint32) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64([]byte{kind}, uint64(id)), serial)
}

func (b *battle) Step(t *tandem.Tick) {
	for i, in := range t.Inputs {
		p := tandem.Player(i)
		for _, c := range in.Commands {
			switch id := entity.ID(binary.LittleEndian.Uint64(c[1:])); c[0] {
			case spawn:
				b.Spawned[p]++
				b.Units.Set(b.create(t, p), unit{p, b.Spawned[p]})
			case kill:
				b.Shared.Destroy(id) // one of the two is empty
				b.Own.Destroy(t, id)
				b.Units.Remove(id)
			case order:
				b.judge(id, unit{p, binary.LittleEndian.Uint32(c[9:])})
			}
		}
	}
}

func (b *battle) create(t *tandem.Tick, p tandem.Player) entity.ID {
	if b.ByPlayer {
		return b.Own.Create(t, p)
	}
	return b.Shared.Create()
}

func (b *battle) judge(id entity.ID, meant unit) {
	switch actual := b.idOf(meant); {
	case actual == id:
		b.Orders.Right++
	case b.Units.Get(id) != nil:
		b.Orders.Wrong++
	case actual != entity.None:
		b.Orders.Lost++
	default:
		b.Orders.Dead++
	}
}

func (b *battle) idOf(wanted unit) entity.ID {
	for id, u := range b.Units.All() {
		if *u == wanted {
			return id
		}
	}
	return entity.None
}

// fight plays a minute in which each player orders every unit of its own as soon as
// it appears, and kills the other's.
func fight(t *testing.T, seed uint64, byPlayer bool) orders {
	network, dice := netsim.New(seed, netsim.Link{Delay: 80 * time.Millisecond}), rng.New(seed)
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{0, 1}}
	var (
		worlds   [2]battle
		sessions [2]*rollback.Session
		ordered  [2]uint32
	)
	for i, peer := range match.Seats {
		worlds[i].ByPlayer = byPlayer
		game, err := state.Game(&worlds[i])
		require.NoError(t, err)
		sessions[i], err = rollback.New(game, rollback.Config{Match: match, Transport: network.Endpoint(peer), Delay: inputbuf.Fixed(0)})
		require.NoError(t, err)
	}
	for tick := range 62 * 60 {
		network.Advance(time.Second / 60)
		for i, s := range sessions {
			require.NoError(t, s.Update(network.Now()))
			w, p := &worlds[i], tandem.Player(i)
			if tick < 60 || tick >= 61*60 {
				continue
			}
			if serial := w.Spawned[p]; serial > ordered[p] {
				ordered[p] = serial
				require.NoError(t, s.Submit(p, command(order, w.idOf(unit{p, serial}), serial)))
			}
			if roll := dice.Uint64N(30); roll == 0 {
				require.NoError(t, s.Submit(p, command(spawn, entity.None, 0)))
			} else if roll < 4 && w.Units.Len() > 0 {
				if row := dice.Uint64N(uint64(w.Units.Len())); w.Units.Values()[row].Owner != p {
					require.NoError(t, s.Submit(p, command(kill, w.Units.IDs()[row], 0)))
				}
			}
		}
	}
	require.Positive(t, sessions[0].Stats().Rollbacks)
	require.Less(t, worlds[0].Units.Len(), 50, "most were killed")
	require.Equal(t, worlds[0].Orders, worlds[1].Orders)
	return worlds[0].Orders
}

func TestAnOrderForANewUnitFindsItOnlyWithAPlayerPool(t *testing.T) {
	for seed := range uint64(5) {
		shared, own := fight(t, seed, false), fight(t, seed, true)
		t.Logf("seed %d: Pool %+v, PlayerPool %+v", seed, shared, own)
		assert.Positive(t, shared.Wrong)
		assert.Greater(t, own.Right, int32(200))
		assert.Equal(t, orders{Right: own.Right}, own)
	}
}
