package feed_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/feed"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

type side struct {
	*parts.Set
	*feed.Feed
}

// newSide is peer local of three. Its keys fit those of the other sides.
func newSide(local tandem.PeerID) side {
	s := parts.Running(parts.Setup{Local: local, Seats: rig.Seats(3)})
	for _, p := range s.Peers.All() {
		s.Peers.Greet(p, parts.RunOf(p.ID()), parts.RunOf(local))
	}
	return side{s, feed.New(feed.Config{Endpoint: s.Endpoint, Life: s.Life, Logs: s.Logs, Members: s.Members, Peers: s.Peers})}
}

func (s side) round(to tandem.PeerID) [][]byte {
	s.BeginRound()
	s.Prepare(s.Peers.At(to))
	s.Send(s.Peers.At(to))
	return s.Sent(to)
}

// deliver hands a round of packets to another side.
func (s side) deliver(t *testing.T, to side) {
	for _, packet := range s.round(to.Local) {
		p := to.Peers.At(s.Local)
		frame := to.Check(p, packet, lifecycle.NoLimit)
		require.NotNil(t, frame)
		to.Peers.OnHeader(p, frame, peers.Arrival{})
		to.Take(frame)
		if frame.HasView {
			to.Peers.OnView(p, &frame.View, frame.Complete)
		}
	}
}

func TestEntriesAreRepeatedUntilTheyAreAcknowledged(t *testing.T) {
	a, b := newSide(0), newSide(1)
	empty := len(a.round(1)[0])
	a.Write(5, 0)
	require.Greater(t, len(a.round(1)[0]), empty) // and is lost
	a.Write(5, 0)
	a.deliver(t, b)
	assert.EqualValues(t, 10, b.Logs.Next(0))
	assert.Greater(t, len(a.round(1)[0]), empty)
	b.deliver(t, a)
	assert.Len(t, a.round(1)[0], empty)
}

func TestALostMembersEntriesGoToWhoeverLacksThem(t *testing.T) {
	a, b := newSide(0), newSide(1)
	a.Write(9, 2)
	b.Write(4, 2)
	a.deliver(t, b)
	require.EqualValues(t, 4, b.Logs.Next(2))
	b.Peers.Lose(b.Members.At(2), wire.CauseQuit)
	b.deliver(t, a)
	a.deliver(t, b)
	assert.EqualValues(t, 9, b.Logs.Next(2))
}

func TestWhatAPacketMayClaim(t *testing.T) {
	for _, c := range []struct {
		name     string
		from     tandem.PeerID // 7 is a spectator
		header   wire.Frame
		seats    []tandem.Player
		twoIsOut bool
		valid    bool
	}{
		{name: "its own seat", from: 1, seats: []tandem.Player{1}, valid: true},
		{name: "ours", from: 1, seats: []tandem.Player{0}},
		{name: "its own and another's", from: 1, seats: []tandem.Player{1, 2}},
		{name: "a lost member's", from: 1, seats: []tandem.Player{1, 2}, twoIsOut: true, valid: true},
		{name: "a seat that does not exist", from: 1, seats: []tandem.Player{3}},
		{name: "all our entries", from: 1, header: wire.Frame{Ack: 4}, valid: true},
		{name: "more than we wrote", from: 1, header: wire.Frame{Ack: 5}},
		{name: "nothing, from a spectator", from: 7, valid: true},
		{name: "a lost member's, from a spectator", from: 7, seats: []tandem.Player{2}, twoIsOut: true},
		{name: "a view, from a spectator", from: 7, header: wire.Frame{HasView: true}},
	} {
		s, sender := newSide(0), newSide(1)
		s.Greet(s.Peers.AddFollower(7, peers.Request{Role: tandem.Watching}))
		if c.twoIsOut {
			s.Peers.Lose(s.Members.At(2), wire.CauseQuit)
		}
		sender.Write(3, 1)
		packet := c.header.AppendHeader(nil)
		for _, seat := range c.seats {
			packet, _ = c.header.AppendRun(packet, seat, false, sender.Logs.Log(1), 0, 3)
		}
		p := s.Peers.At(c.from)
		assert.Equal(t, c.valid, s.Check(p, c.header.Seal(packet, p.ReceiveKey()), 4) != nil, c.name)
		assert.Zero(t, s.Logs.Next(1), c.name)
	}
}

func TestWhoseBatchIsKept(t *testing.T) {
	list := wire.AppendCommand(nil, []byte("go"))
	for _, c := range []struct {
		name  string
		seat  tandem.Player
		maker wire.Member
		body  []byte
		kept  bool
	}{
		{"the sender's", 1, 1, list, true},
		{"another's seat", 2, 2, list, false},
		{"a later holder's", 1, 3, list, false},
		{"half a command", 1, 1, list[:2], false},
		{"no command", 1, 1, nil, false},
	} {
		s := newSide(0)
		m := wire.Message{Seat: c.seat, Number: uint64(seatlog.BatchID(c.maker, 1)), Body: c.body}
		assert.Equal(t, c.kept, s.OnBatch(s.Peers.At(1), &m), c.name)
		assert.Equal(t, c.kept, len(s.Logs.PendingBatches(c.seat)) == 1, c.name)
	}
}
