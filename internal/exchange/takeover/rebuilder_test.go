package takeover_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/exchange/takeover"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/wire"
)

const base = 100

// court is a new relay, and the accounts that its players will give.
type court struct {
	*parts.Set
	*takeover.Rebuilder
	t        *testing.T
	deadline time.Duration
	accounts []*wire.Account // by peer id, and nil for one that does not call
}

// newCourt has three players, of whom the last has two seats. All hold two frames, of the input a.
func newCourt(t *testing.T, deadline time.Duration) *court {
	seats := []tandem.PeerID{0, 1, 2, 2}
	c := &court{Set: parts.New(parts.Setup{Role: lifecycle.Relay, Seats: seats}), t: t, deadline: deadline}
	require.True(t, c.Greeter.AdoptTerms(c.call(0)))
	c.Rebuilder = takeover.NewRebuilder(takeover.Config{
		Rate: parts.Rate, StandIns: make([]int64, len(seats)),
		Endpoint: c.Endpoint, Life: c.Life, Logs: c.Logs, Members: c.Members, Peers: c.Peers, Mail: c.Mail, Greeter: c.Greeter,
	}, c.Options)
	for id := range 3 {
		a := &wire.Account{
			Self: wire.Member(id), Confirmed: base, Awaited: []tandem.PeerID{0, 1, 2}, OffersFrom: base,
			Base: wire.Snapshot{Frame: base, Roster: seatlog.FirstRoster(seats), Last: make([][]byte, len(seats))}, Entries: make([]wire.Stretches, len(seats)),
		}
		for seat, holder := range seats {
			add(a, tandem.Player(seat), held('a'), held('a'))
			if deadline > 0 && int(holder) == id {
				a.Offers = append(a.Offers, wire.OffersNote{Unsettled: base})
			}
		}
		c.accounts = append(c.accounts, a)
	}
	return c
}

func held(value byte) inputbuf.Entry { return inputbuf.Entry{Data: []byte{value}} }

func with(extra wire.Extra) inputbuf.Entry { return inputbuf.Entry{Extra: extra.Append(nil)} }

func command(text string) inputbuf.Entry {
	return with(wire.Extra{Commands: wire.AppendCommand(nil, []byte(text))})
}

func add(a *wire.Account, seat tandem.Player, entries ...inputbuf.Entry) {
	for _, entry := range entries {
		a.Entries[seat] = append(a.Entries[seat], wire.Stretch{Entry: entry, First: a.Next(seat), End: a.Next(seat) + 1})
	}
}

func (c *court) call(id tandem.PeerID) *wire.Hello {
	return &wire.Hello{
		Protocol: wire.Protocol, Run: parts.RunOf(id), Echo: c.Greeter.Run(), Terms: *c.Greeter.Terms(), Deadline: c.deadline, Resumes: wire.ResumesPlay, Have: base,
	}
}

// rebuild returns the peers that are members afterwards.
func (c *court) rebuild() (members []tandem.PeerID) {
	answer := func(question uint64) {
		for _, p := range c.Peers.All() {
			require.True(c.t, c.OnMessage(p, &wire.Message{Topic: wire.TopicAccount, Number: question, Body: c.accounts[p.ID()].Append(nil)}))
		}
	}
	for id, account := range c.accounts {
		if account != nil {
			c.OnHello(tandem.PeerID(id), c.call(tandem.PeerID(id)), peers.Arrival{})
		}
	}
	answer(wire.MaxFrame)
	c.Pass(parts.DropAfter)
	start, _ := c.Base()
	require.Nil(c.t, start, "it asks for the history")
	answer(0)
	start, call := c.Base()
	c.Logs.Open(start.Frame, start.Roster, start.Last)
	c.Members.Open()
	c.Finish(call, nil)
	for _, p := range c.Peers.All() {
		members = append(members, p.ID())
	}
	return members
}

func TestWhoIsBelieved(t *testing.T) {
	const timed = 50 * time.Millisecond
	for name, test := range map[string]struct {
		deadline time.Duration
		story    func(accounts []*wire.Account)
		members  []tandem.PeerID
		first    tandem.Frame // the entries of the first seat that are taken
	}{
		"all agree": {timed, func([]*wire.Account) {}, []tandem.PeerID{0, 1, 2}, 2},
		"one holds more of what another offered": {timed, func(a []*wire.Account) {
			add(a[1], 0, held('b'), command("go"))
			a[0].Offers[0].Prints = wire.AppendPrints(nil, command("go").Extra)
		}, []tandem.PeerID{0, 1, 2}, 4},
		"one makes up another's command":  {timed, func(a []*wire.Account) { add(a[1], 0, command("surrender")) }, []tandem.PeerID{0, 2}, 2},
		"one makes up another's entry":    {0, func(a []*wire.Account) { add(a[1], 0, held('b')) }, []tandem.PeerID{0, 2}, 2},
		"one denies what the others hold": {timed, func(a []*wire.Account) { add(a[1], 0, command("go")); add(a[2], 0, command("go")) }, []tandem.PeerID{1, 2}, 3},
		"one rewrites its own":            {0, func(a []*wire.Account) { a[0].Entries[0][1].Entry = held('b') }, []tandem.PeerID{1, 2}, 2},
		"only one heard of a drop": {0, func(a []*wire.Account) {
			add(a[0], 0, held('b'), held('b'))
			add(a[1], 0, seatlog.Leaving(tandem.Kicked))
		}, []tandem.PeerID{1, 2}, 3},
		"one that was dropped says that the others were": {timed, func(a []*wire.Account) {
			a[0].Lost, a[0].Confirmed = wire.Members{1, 2}, base+1000
			for _, honest := range a[1:] {
				honest.Awaited, honest.Lost = []tandem.PeerID{1, 2}, wire.Members{0}
			}
		}, []tandem.PeerID{1, 2}, 2},
		"one says that it left one of its two seats to another": {timed, func(a []*wire.Account) {
			add(a[2], 0, held('a'))
			add(a[2], 1, held('a'))
			add(a[2], 2, with(wire.Extra{HasJoin: true, Join: wire.Join{Member: 3, Peer: 5, Run: 7, Seats: 1 << 3, Lead: 1}}))
			add(a[2], 3, seatlog.Leaving(tandem.Departed))
		}, []tandem.PeerID{0, 1, 2}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCourt(t, test.deadline)
			test.story(c.accounts)
			assert.Equal(t, test.members, c.rebuild())
			assert.Equal(t, base+test.first, c.Logs.Next(0))
			for _, p := range c.Peers.All() {
				for _, seat := range p.Member().Seats() {
					writable := c.Logs.HasOffers(seat) && !c.Logs.Closed(seat)
					assert.Equal(t, test.deadline > 0 && c.Members.Holds(p.Member()), writable, "seat %d", seat)
				}
			}
		})
	}
}

func TestAStrangerCannotClaimAMatchThatIsGathering(t *testing.T) {
	c := newCourt(t, 0)
	call := c.call(9)
	require.True(t, c.Wants(9, call))
	c.OnHello(9, call, peers.Arrival{})
	account := wire.Message{Topic: wire.TopicAccount, Body: c.accounts[0].Append(nil)}
	require.True(t, c.OnMessage(c.Peers.At(9), &account))
	for range 9 {
		c.Pass(time.Second)
		base, _ := c.Base()
		require.Nil(t, base)
	}
	hello := c.call(1)
	hello.Resumes = wire.NotResuming
	c.Wants(1, hello)
	assert.False(t, c.Active())
	assert.NoError(t, c.Life.Err())
	assert.Equal(t, peers.Member, c.Peers.At(1).Kind())
	assert.Nil(t, c.Peers.At(9))
}
