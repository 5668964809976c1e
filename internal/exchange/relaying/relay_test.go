package relaying_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/relaying"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/internal/wire"
)

const spectator = 7

// relay has players 0 and 1, of whom only 1 has shown a hash, and a spectator.
type relay struct {
	*parts.Set
	*relaying.Relay
	host *hosting.Host
}

func newRelay() relay {
	s := parts.Running(parts.Setup{Role: lifecycle.Relay, Seats: rig.Seats(2)})
	r := relay{Set: s, host: hosting.New(hosting.Config{Rate: parts.Rate, Time: &s.Endpoint.Uptime, Logs: s.Logs, Peers: s.Peers, Mail: s.Mail, Greeter: s.Greeter})}
	r.Relay = relaying.New(relaying.Config{Time: &s.Endpoint.Uptime, Life: s.Life, Logs: s.Logs, Members: s.Members, Peers: s.Peers, Mail: s.Mail, Host: r.host})
	s.Greet(s.Peers.AddFollower(spectator, peers.Request{Role: tandem.Watching}))
	r.OnHash(s.Peers.At(1), desync.ShortHash{Hash: 11, Valid: true})
	s.Pass(time.Second)
	return r
}

// delivered lists the messages that each peer would get, as "to<-other end:topic".
func (r relay) delivered() (list []string) {
	for _, p := range r.Peers.All() {
		for _, m := range r.Messages(p.ID()) {
			list = append(list, route(p.ID(), m.OtherEnd, m.Topic))
		}
	}
	return list
}

func route(to, otherEnd tandem.PeerID, topic wire.Topic) string {
	return fmt.Sprintf("%d<-%d:%d", to, otherEnd, topic)
}

func TestWhereAMessageGoes(t *testing.T) {
	for _, c := range []struct {
		name     string
		from, to tandem.PeerID
		topic    wire.Topic
		valid    bool
		want     []string // of two such messages
	}{
		{"between players", 0, 1, wire.TopicAskState, true, slices.Repeat([]string{route(1, 0, wire.TopicAskState)}, 2)},
		{"what only a relay may say", 0, 1, wire.TopicAdmit, false, nil},
		{"an answer to a spectator", 0, spectator, wire.TopicMarks, true, slices.Repeat([]string{route(spectator, 0, wire.TopicMarks)}, 2)},
		{"a state to a spectator", 0, spectator, wire.TopicState, true, nil},
		{"a question to one who has gone", 0, 5, wire.TopicAskMarks, true, slices.Repeat([]string{route(0, 5, wire.TopicMarks)}, 2)},
		{"a spectator's question", spectator, 0, wire.TopicAskMarks, true, []string{route(1, spectator, wire.TopicAskMarks)}},
		{"a spectator's kick", spectator, tandem.NoPeer, wire.TopicKick, false, nil},
	} {
		r := newRelay()
		for range 2 {
			assert.Equal(t, c.valid, r.OnMessage(r.Peers.At(c.from), &wire.Message{Topic: c.topic, OtherEnd: c.to}), c.name)
		}
		assert.Equal(t, c.want, r.delivered(), c.name)
	}
}

func TestOneSnapshotIsOnOrderAndOnlyThatIsTaken(t *testing.T) {
	r := newRelay()
	snapshot, late := r.Logs.Snapshot(), r.Peers.AddFollower(8, peers.Request{Role: tandem.Watching, BySnapshot: true})
	for _, from := range []tandem.PeerID{0, 1} {
		r.host.Serve(r)
		require.True(t, late.NeedsSnapshot())
		require.True(t, r.OnMessage(r.Peers.At(from), &wire.Message{Topic: wire.TopicSnapshot, OtherEnd: tandem.NoPeer, Body: snapshot.Append(nil)}))
	}
	r.host.Serve(r)
	assert.False(t, late.NeedsSnapshot())
	r.Peers.Close(late)
	assert.Equal(t, []string{route(1, tandem.NoPeer, wire.TopicAskSnapshot)}, r.delivered())
}

func TestEachPeerSeesTheOtherMembersHashesInTurn(t *testing.T) {
	r := newRelay()
	assert.False(t, r.HashFor(r.Peers.At(1)).Valid)
	r.OnHash(r.Peers.At(0), desync.ShortHash{Hash: 10, Valid: true})
	for id, want := range map[tandem.PeerID][]uint16{0: {11, 11}, 1: {10, 10}, spectator: {11, 10}} {
		p := r.Peers.At(id)
		assert.Equal(t, want, []uint16{r.HashFor(p).Hash, r.HashFor(p).Hash}, id)
	}
}

func TestARelayLeavesWithItsLastPlayer(t *testing.T) {
	r := newRelay()
	for _, id := range []tandem.PeerID{0, 1} {
		r.Peers.Lose(r.Members.At(id), wire.CauseQuit)
		r.Review()
		assert.Equal(t, id == 1, r.Life.Leaving())
	}
}

func TestPlayersAndJoinersHearOfALoss(t *testing.T) {
	r := newRelay()
	r.Greet(r.Peers.AddFollower(8, peers.Request{Role: tandem.Joining}))
	r.Peers.Lose(r.Members.At(1), wire.CauseKicked)
	assert.Empty(t, r.Messages(spectator))
	assert.Len(t, r.Messages(8), 1)

	player := parts.Running(parts.Setup{Seats: rig.Seats(2), Relayed: true})
	relaying.TakeNews(&r.Messages(0)[0], player.Members, player.Peers, player.Journal)
	assert.True(t, player.Members.Holder(1).Lost())
}
