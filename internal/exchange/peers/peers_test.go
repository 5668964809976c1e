package peers_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

const ms = time.Millisecond

func mesh(players int) *parts.Set { return parts.Running(parts.Setup{Seats: rig.Seats(players)}) }

func hear(s *parts.Set, ids ...tandem.PeerID) {
	for _, id := range ids {
		s.Peers.Heard(s.Peers.At(id), peers.Arrival{At: s.Endpoint.Now()})
	}
}

func kindsOf(packets [][]byte) (kinds []wire.Kind) {
	for _, packet := range packets {
		kinds = append(kinds, wire.KindOf(packet))
	}
	return kinds
}

func TestWhatASilenceComesTo(t *testing.T) {
	interrupted := []tandem.EventKind{tandem.Interrupted}
	for _, c := range []struct {
		name    string
		steps   []time.Duration
		events  []tandem.EventKind
		timeout bool
	}{
		{"a short one", []time.Duration{499 * ms}, nil, false},
		{"a longer one", []time.Duration{500 * ms, 2000 * ms, 2499 * ms}, interrupted, false},
		{"too long", []time.Duration{500 * ms, 2000 * ms, 2500 * ms}, interrupted, true},
		{"our own freeze", []time.Duration{time.Minute, 999 * ms}, interrupted, false},
		{"our own freeze, and no word after it", []time.Duration{time.Minute, 1000 * ms}, interrupted, true},
		{"two freezes", []time.Duration{time.Minute, time.Minute}, interrupted, true},
	} {
		s := mesh(2)
		var silent []*peers.Peer
		for _, step := range c.steps {
			s.Pass(step)
			silent = s.Peers.Silent()
		}
		assert.Equal(t, c.events, s.Kinds(), c.name)
		assert.Equal(t, c.timeout, len(silent) == 1, c.name)
	}
}

func TestAMemberIsSteadyAfterALongTimeWithoutABreak(t *testing.T) {
	s := mesh(2)
	m := s.Members.At(1)
	s.Pass(parts.InterruptAfter)
	s.Peers.Silent()
	assert.Equal(t, agree.Contact{Linked: true, Interrupted: true}, s.Peers.Contact(m))
	hear(s, 1)
	assert.Equal(t, []tandem.EventKind{tandem.Interrupted, tandem.Restored}, s.Kinds())
	assert.Equal(t, agree.Contact{Linked: true}, s.Peers.Contact(m))
	s.Pass(parts.DropAfter)
	hear(s, 1)
	assert.Equal(t, agree.Contact{Linked: true, Steady: true}, s.Peers.Contact(m))
}

func TestALostMemberHasNoLinkAndIsToldSoOnceAFrame(t *testing.T) {
	s := mesh(3)
	p, m := s.Peers.At(1), s.Members.At(1)
	s.Peers.Drop(p, wire.CauseSilent)
	assert.True(t, m.Lost() && s.Peers.At(1) == nil && s.Peers.Spent(parts.RunOf(1)))
	assert.True(t, p.Kind() == peers.Closed && !p.Greeted() && p.Member() == nil)

	for _, c := range []struct {
		after time.Duration
		left  bool
		want  []wire.Kind
	}{{0, false, []wire.Kind{wire.KindDismissal}}, {ms, false, nil}, {time.Second, true, []wire.Kind{wire.KindGoodbye}}} {
		s.Pass(c.after)
		s.Peers.Dismiss(1, nil, c.left)
		assert.Equal(t, c.want, kindsOf(s.Sent(1)), c)
	}
}

func TestAPlayerWhoseRelayGoesLosesEveryone(t *testing.T) {
	for _, start := range []func(parts.Setup) *parts.Set{parts.New, parts.Running} {
		s := start(parts.Setup{Seats: rig.Seats(3), Relayed: true})
		s.Peers.Drop(s.Peers.Upstream(), wire.CauseSilent)
		assert.True(t, s.Peers.Orphaned())
		assert.Equal(t, wire.Members{0}, s.Members.View().Alive)
		assert.Equal(t, s.Life.Phase() == lifecycle.Connecting, errors.Is(s.Life.Err(), tandem.ErrTimeout))
	}
}

func TestAPacketAlsoGoesThroughAThirdMemberWhenTheLinkIsDown(t *testing.T) {
	for _, c := range []struct {
		name   string
		heard  []tandem.PeerID
		asked  bool
		detour bool
	}{
		{"all is well", []tandem.PeerID{1, 2}, false, false},
		{"we do not hear it", []tandem.PeerID{2}, false, true},
		{"it does not hear us", []tandem.PeerID{1, 2}, true, true},
		{"we hear no third either", nil, false, false},
	} {
		s := mesh(3)
		s.Pass(100 * ms)
		hear(s, c.heard...)
		if c.asked {
			s.Peers.OnHeader(s.Peers.At(1), &wire.Frame{NeedsDetour: true}, peers.Arrival{At: s.Endpoint.Now()})
		}
		s.Peers.SayGoodbye(s.Peers.At(1))
		assert.Len(t, s.Sent(1), 1, c.name)
		assert.Equal(t, c.detour, slices.Equal(kindsOf(s.Sent(2)), []wire.Kind{wire.KindDetour}), c.name)
	}
}

func TestAFollowerGetsOnlyWhatEveryMemberHoldsAndItsDelayAllows(t *testing.T) {
	s := mesh(3)
	s.Write(100)
	s.Peers.OnHeader(s.Peers.At(1), &wire.Frame{Complete: 100}, peers.Arrival{})
	s.Peers.OnHeader(s.Peers.At(2), &wire.Frame{Complete: 90}, peers.Arrival{})
	p := s.Greet(s.Peers.AddFollower(7, peers.Request{Role: tandem.Watching, Delay: 30, BySnapshot: true}))
	assert.EqualValues(t, 60, s.Peers.Horizon(p))

	p.Place(80, []byte("snapshot"))
	s.Mail.ReleaseSnapshot(p, 0)
	assert.Zero(t, p.Queued())
	s.Life.Finish(0, 100)
	assert.EqualValues(t, 90, s.Peers.Horizon(p))
	s.Mail.ReleaseSnapshot(p, 0)
	assert.Equal(t, "snapshot", string(s.Messages(7)[0].Body))
	assert.False(t, p.Placed(), "until it is acknowledged")
}

func TestASecondLinkToAPeerReplacesTheFirst(t *testing.T) {
	s := mesh(1)
	first := s.Peers.AddFollower(7, peers.Request{Role: tandem.Watching})
	second := s.Peers.AddFollower(7, peers.Request{Role: tandem.Joining})
	assert.Equal(t, peers.List{second}, s.Peers.All())
	assert.Equal(t, peers.Closed, first.Kind())
	assert.Equal(t, []tandem.EventKind{tandem.SpectatorLeft}, s.Kinds())
}

func TestAViewCutsTheLinksOfThoseItLoses(t *testing.T) {
	s := mesh(3)
	s.Peers.OnView(s.Peers.At(1), &wire.View{Known: 3, Alive: wire.Members{0, 1}}, 0)
	assert.Nil(t, s.Peers.At(2))
}

func TestAFollowerGetsAndMaySendLessThanAMember(t *testing.T) {
	for id, follower := range map[tandem.PeerID]bool{1: false, 7: true} {
		s := mesh(2)
		s.Greet(s.Peers.AddFollower(7, peers.Request{Role: tandem.Watching}))
		p := s.Peers.At(id)
		for range 3 {
			s.Mail.Return(p, tandem.NoPeer).Reply(wire.Message{Body: make([]byte, tandem.MaxWaitingBytes)})
		}
		assert.Equal(t, follower, p.Queued() < 2*tandem.MaxWaitingBytes)

		var sender link.Link
		sender.Post(new(wire.Message).AppendHead(nil), make([]byte, wire.MaxSmallMessage))
		arrived := false
		for now := time.Second; now < 9*time.Second; now += 10 * ms {
			sender.Pump(now, nil, func(packet []byte) {
				body, _ := sender.SendKey().Open(packet)
				s.Mail.OnChunk(p, body, peers.Arrival{}, func(*peers.Peer, *wire.Message) bool { arrived = true; return true })
			})
			ack, _ := p.Ack()
			sender.TakeAck(ack, now)
		}
		assert.Equal(t, !follower, arrived)
	}
}
