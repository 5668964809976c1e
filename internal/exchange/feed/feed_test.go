package feed_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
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
	return sideOf(s)
}

func sideOf(s *parts.Set) side {
	return side{s, feed.New(feed.Config{Rate: parts.Rate, Endpoint: s.Endpoint, Life: s.Life, Logs: s.Logs, Members: s.Members, Peers: s.Peers, Mail: s.Mail})}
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
		to.Take(p, frame, packet)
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

// offer has a peer send some entries of a seat, and reports whether the packet was valid.
func (s side) offer(from *peers.Peer, seat tandem.Player, entries ...inputbuf.Entry) bool {
	first := s.Logs.Next(seat)
	log := inputbuf.NewHistory(first, s.Logs.Log(seat).At(first-1), len(entries))
	for _, entry := range entries {
		log.Append(entry)
	}
	header := wire.Frame{Wide: true, Complete: s.Logs.Complete(), Ack: s.Logs.Complete()}
	packet, _ := header.AppendRun(header.AppendHeader(nil), seat, false, log, first, log.Next())
	frame := s.Check(from, header.Seal(packet, from.ReceiveKey()), lifecycle.NoLimit)
	if frame != nil {
		s.Take(from, frame, packet)
	}
	return frame != nil
}

func TestARelayMaySendAnySeatButOurOwnIsNotTaken(t *testing.T) {
	s := sideOf(parts.Running(parts.Setup{Seats: rig.Seats(2), Relayed: true}))
	for seat := range tandem.Player(2) {
		require.True(t, s.offer(s.Peers.Upstream(), seat, inputbuf.Entry{}))
	}
	assert.Equal(t, []tandem.Frame{0, 1}, []tandem.Frame{s.Logs.Next(0), s.Logs.Next(1)})
}

func TestARelayTakesNoLostMembersEntriesFromAnother(t *testing.T) {
	s := sideOf(parts.Running(parts.Setup{Role: lifecycle.Relay, Seats: rig.Seats(2)}))
	s.Peers.Lose(s.Members.At(1), wire.CauseSilent)
	assert.False(t, s.offer(s.Peers.At(0), 1, inputbuf.Entry{}))
}

func TestAHostCannotFillAFollowersMemory(t *testing.T) {
	s := sideOf(parts.New(parts.Setup{Role: lifecycle.Spectator, Local: 7, Seats: rig.Seats(1)}))
	s.Peers.AddUpstream(0, 1)
	s.Peers.GreetHost(1, 2)
	const room = wire.MaxSpectatorDelay + seatlog.MaxAhead
	for range room/wire.MaxRun + 2 {
		require.True(t, s.offer(s.Peers.Upstream(), 0, make([]inputbuf.Entry, wire.MaxRun)...))
		s.Logs.Extend()
	}
	assert.EqualValues(t, room, s.Logs.Next(0))
}

func TestARoundIsABoundedNumberOfPackets(t *testing.T) {
	s := newSide(0)
	for i := range wire.MaxRun {
		s.Logs.Append(0, inputbuf.Entry{Data: bytes.Repeat([]byte{byte(i)}, tandem.MaxInput)})
	}
	require.Len(t, s.round(1), 1, "it does not know yet how large a frame is")
	assert.InDelta(t, 48, len(s.round(1)), 2)
}

func TestAPeerCanHaveOnlySoManyBatchesPending(t *testing.T) {
	const room = tandem.MaxWaitingCommands + wire.MaxRun
	s := newSide(0)
	for n := range uint32(room + 1) {
		m := wire.Message{Seat: 1, Number: uint64(seatlog.BatchID(1, n+1)), Body: wire.AppendCommand(nil, nil)}
		require.Equal(t, n < room, s.OnBatch(s.Peers.At(1), &m))
	}
}

func TestABatchIsHeldByAllOnceTheLastMemberHasAcknowledgedIt(t *testing.T) {
	s, id := newSide(0), seatlog.BatchID(0, 1)
	s.Logs.AddBatch(0, seatlog.Batch{ID: id, List: wire.AppendCommand(nil, nil)})
	s.Spread(0)
	s.Pass(time.Second)
	s.Mail.Pump()
	for _, member := range []tandem.PeerID{1, 2} {
		require.Zero(t, s.Logs.BatchHeldByAll(0))
		ack := wire.ChunkAck{Next: 1}
		require.True(t, s.Mail.OnChunkAck(s.Peers.At(member), ack.Append(nil)[1:], peers.Arrival{}))
		s.Spread(0)
	}
	assert.Equal(t, id, s.Logs.BatchHeldByAll(0))
}
