package room

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// lobbyModel drives a lobby. It leaves admission to the room, and keeps its own account of
// what the players wish.
type lobbyModel struct {
	room   Room
	people []*person
	now    time.Time
	steps  int
}

type person struct {
	request               rendezvous.Join
	id                    MemberID // of its latest connection
	acted                 int
	idle, ready, declined bool
}

func TestLobbiesUnderAnythingThatTheirMembersDo(t *testing.T) {
	rounds := 0
	rapid.Check(t, func(t *rapid.T) {
		l := newLobbyModel(t)
		t.Repeat(map[string]func(*rapid.T){
			"arrive": l.arrive, "resume": l.resume, "leave": l.leave, "lose": l.lose, "wait": l.wait,
			"stance": l.stance, "agree": l.agree, "setup": l.setup, "remove": l.remove, "say": l.say,
		})
		rounds += l.room.Round
	})
	require.Positive(t, rounds, "the model gets as far as matches")
}

func newLobbyModel(t *rapid.T) *lobbyModel {
	l := &lobbyModel{now: noon}
	terms := rendezvous.Terms{Rate: 60, Players: rapid.IntRange(2, 4).Draw(t, "players"), Relayed: rapid.Bool().Draw(t, "relayed")}
	terms.StartWith = rapid.IntRange(0, terms.Players).Draw(t, "start with")
	for i, role := range []rendezvous.Role{"", "", rendezvous.Relay, "", "", "", rendezvous.Spectator, rendezvous.Relay} {
		request := inLobby(fmt.Sprint(i), role)
		if request.Terms = terms; role == rendezvous.Player && i > 3 {
			request.Seats, request.Profile.ID = rapid.IntRange(1, 2).Draw(t, "seats"), fmt.Sprint("subject ", i)
		}
		l.people = append(l.people, &person{request: request})
	}
	for _, p := range l.people[:3] {
		l.enter(t, p)
	}
	return l
}

func (l *lobbyModel) anyone(t *rapid.T) *person {
	return l.people[rapid.IntRange(0, len(l.people)-1).Draw(t, "person")]
}

// actor returns a player or a spectator who is online in an open lobby.
func (l *lobbyModel) actor(t *rapid.T) *person {
	p := l.anyone(t)
	if !l.room.Started() || !l.room.Connected(p.id) || p.request.Role == rendezvous.Relay {
		t.Skip()
	}
	return p
}

func (l *lobbyModel) member(p *person) Member {
	if i := l.room.index(p.id); i >= 0 {
		return l.room.Members[i]
	}
	return Member{Peer: tandem.NoPeer}
}

func (l *lobbyModel) arrive(t *rapid.T) { l.enter(t, l.anyone(t)) }

// enter is a first arrival or a restart, and for a token's subject one on a new device.
func (l *lobbyModel) enter(t *rapid.T, p *person) {
	request := p.request
	if request.Key = fmt.Sprint("key ", l.steps); request.Profile.ID != "" {
		request.Ticket = rendezvous.Ticket([]byte(request.Key), "code")
	}
	id := MemberID(request.Key)
	l.step(t, func(r Room, seed uint64) (Room, error) { return r.Join(id, request, seed) },
		func() { *p = person{request: request, id: id, idle: true} })
}

func (l *lobbyModel) resume(t *rapid.T) {
	p, id := l.anyone(t), MemberID(fmt.Sprint("resumed ", l.steps))
	request := p.request
	request.Resume = true
	l.step(t, func(r Room, seed uint64) (Room, error) { return r.Join(id, request, seed) },
		func() { p.id, p.idle, p.ready = id, p.idle || p.ready, false })
}

func (l *lobbyModel) leave(t *rapid.T) {
	p := l.anyone(t)
	l.step(t, func(r Room, seed uint64) (Room, error) { return r.Leave(p.id, seed), nil }, func() {})
}

func (l *lobbyModel) lose(t *rapid.T) {
	p := l.anyone(t)
	l.step(t, func(r Room, _ uint64) (Room, error) { return r.Lose(p.id, l.now), nil }, func() {})
}

func (l *lobbyModel) wait(t *rapid.T) {
	l.now = l.now.Add(Grace / time.Duration(rapid.IntRange(1, 2).Draw(t, "part of the grace")))
	l.step(t, func(r Room, seed uint64) (Room, error) { return r.Expire(l.now, seed), nil }, func() {})
}

func (l *lobbyModel) act(t *rapid.T, p *person, act rendezvous.Act, expect func()) {
	p.acted++
	act.Number = p.acted
	require.True(t, l.step(t, func(r Room, seed uint64) (Room, error) { return r.Act(p.id, act, seed) }, expect))
	again, err := l.room.Act(p.id, act, 0)
	require.NoError(t, err)
	require.Equal(t, l.room, again, "an act counts once")
}

func (l *lobbyModel) stance(t *rapid.T) {
	p, behind := l.actor(t), rapid.SampledFrom([]int{0, 0, 1})
	l.declare(t, p, rendezvous.Stance{
		Round: l.room.Round - behind.Draw(t, "rounds behind"), Edition: l.room.Lobby.Edition - behind.Draw(t, "editions behind"),
		Idle: rapid.Bool().Draw(t, "idle"), Ready: rapid.Bool().Draw(t, "ready"), Declined: rapid.Bool().Draw(t, "declined"),
	})
}

// agree has nearly all get ready, which chance alone would seldom bring about.
func (l *lobbyModel) agree(t *rapid.T) {
	except := l.anyone(t)
	for _, p := range l.people {
		if p != except && l.member(p).playing() {
			l.declare(t, p, rendezvous.Stance{Round: l.room.Round, Edition: l.room.Lobby.Edition, Idle: true, Ready: true})
		}
	}
}

func (l *lobbyModel) declare(t *rapid.T, p *person, s rendezvous.Stance) {
	hasSeenSetup := s.Edition == l.room.Lobby.Edition || l.room.Lobby.Editor == l.member(p).Peer
	current := s.Round == l.room.Round
	l.act(t, p, rendezvous.Act{Stance: &s}, func() {
		if p.declined = s.Declined; current {
			p.idle, p.ready = s.Idle, s.Ready && hasSeenSetup && !s.Declined
		}
	})
}

func (l *lobbyModel) setup(t *rapid.T) {
	p, setup := l.actor(t), []byte(rapid.SampledFrom([]string{"dojo", "harbour"}).Draw(t, "setup"))
	want, rules := l.room.Lobby.Setup, l.member(p).Peer == l.room.Lobby.Owner
	l.act(t, p, rendezvous.Act{Setup: &rendezvous.Setup{Data: setup}}, func() {
		if rules && !slices.Equal(setup, want) {
			want = setup
			for _, other := range l.people {
				other.ready = other.ready && other == p
			}
		}
	})
	require.Equal(t, want, l.room.Lobby.Setup)
}

func (l *lobbyModel) remove(t *rapid.T) {
	p, target := l.actor(t), l.anyone(t)
	was := l.member(target)
	inMatch := func(p *person) bool { return l.member(p).expected() && !p.idle && !p.ready }
	may := l.member(p).Peer == l.room.Lobby.Owner && target != p && !was.relays() && (!inMatch(p) || !inMatch(target))
	l.act(t, p, rendezvous.Act{Remove: &was.Peer}, func() {})
	require.Equal(t, was.ID != "" && !may, l.room.index(target.id) >= 0)
}

func (l *lobbyModel) say(t *rapid.T) {
	p, last := l.actor(t), l.room.lastSaid()
	l.act(t, p, rendezvous.Act{Say: &rendezvous.Say{Text: "hello"}}, func() {})
	want := rendezvous.Said{Say: rendezvous.Say{Text: "hello"}, Number: last + 1, From: l.member(p).Peer, Name: p.request.Profile.Name}
	require.Equal(t, []rendezvous.Said{want}, l.room.SaidTo(p.id, last))
}

// step makes a change as a store does, and reports whether the room took it. If so, expect
// brings the model up to date.
func (l *lobbyModel) step(t *rapid.T, change func(Room, uint64) (Room, error), expect func()) bool {
	l.steps++
	before, seed := l.room, uint64(l.steps)
	saved := encode(t, before)
	next, err := change(before, seed)
	require.Equal(t, saved, encode(t, before), "the old value is untouched")
	if err != nil {
		require.IsType(t, &rendezvous.Refusal{}, err)
		return false
	}
	if l.room = next; !next.Exists() {
		l.room = Room{}
	}
	expect()
	started := l.room.Round > 0 && l.room.Seed == seed
	require.Equal(t, l.roundIsDue(), started)
	if started {
		require.Equal(t, before.Round+1, l.room.Round)
		require.Equal(t, l.room.Lobby.Setup, l.room.Terms.Setup)
		l.checkSeating(t)
	}
	l.checkRoom(t)
	return true
}

func (l *lobbyModel) roundIsDue() bool {
	seats := 0
	for _, p := range l.people {
		switch m := l.member(p); {
		case !m.expected() || p.declined && p.idle:
		case !m.Online || !p.idle || !p.ready:
			return false
		default:
			seats += m.Seats
		}
	}
	terms := l.room.Terms
	return l.room.Started() && seats >= startWith(terms) && (!terms.Relayed || l.room.online(rendezvous.Relay) > 0)
}

// checkSeating follows a round's start.
func (l *lobbyModel) checkSeating(t *rapid.T) {
	for _, p := range l.people {
		m := l.member(p)
		seated, wanted := m.Peer != tandem.NoPeer && slices.Contains(l.room.Seats, m.Peer), m.playing() && !p.declined
		if seated != wanted {
			require.True(t, wanted, "it is seated against its wish")
			require.Less(t, seatsOf(l.room, tandem.NoPeer), m.Seats, "it is left out although it fits")
		}
		p.idle, p.ready = !seated, false
	}
}

func (l *lobbyModel) checkRoom(t *rapid.T) {
	r := l.room
	var loaded Room
	require.NoError(t, json.Unmarshal([]byte(encode(t, r)), &loaded))
	require.Equal(t, r, loaded)
	requireBounded(t, r)
	if !r.Started() {
		return
	}
	peers, names := map[tandem.PeerID]bool{}, map[string]bool{}
	for _, m := range r.Members {
		require.False(t, peers[m.Peer] || names[m.Profile.Name], "%s has two places", m.ID)
		peers[m.Peer], names[m.Profile.Name] = !m.standby(), m.Role == rendezvous.Player
		require.Contains(t, []int{0, m.Seats}, seatsOf(r, m.Peer)*min(m.Seats, 1), "nobody sits twice")
		if view, _ := r.View(m.ID); view.Start != nil {
			require.NoError(t, view.Start.Check(rendezvous.Join{Terms: r.Terms, Seats: m.Seats}))
		}
	}
	if !r.deserted() {
		owner := r.peerIndex(r.Lobby.Owner)
		require.True(t, owner >= 0 && r.Members[owner].expected(), "the owner is a player who is present")
	}
}

func requireBounded(t require.TestingT, r Room) {
	require.LessOrEqual(t, r.count(rendezvous.Player), maxRemembered)
	require.LessOrEqual(t, r.count(rendezvous.Spectator), maxSpectators)
	require.LessOrEqual(t, r.online(rendezvous.Relay), 1+maxStandbys)
	require.LessOrEqual(t, len(r.absentees()), maxAway)
	require.LessOrEqual(t, len(r.DeposedKeys), maxDeposed)
	if r.Lobby != nil {
		require.LessOrEqual(t, len(r.Lobby.Said), maxSaid)
		require.LessOrEqual(t, len(r.Lobby.Removed), maxRemoved)
	}
}

func seatsOf(r Room, peer tandem.PeerID) int {
	return len(slices.DeleteFunc(slices.Clone(r.Seats), func(other tandem.PeerID) bool { return other != peer }))
}

func encode(t require.TestingT, r Room) string {
	data, err := json.Marshal(r)
	require.NoError(t, err)
	return string(data)
}
