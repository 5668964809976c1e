package p2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Phase is what a game that polls a [Lobby] should show.
type Phase uint8

// The phases. Later versions may add some.
const (
	PhaseSearch  Phase = iota + 1 // reaching the room, or waiting in a queue; see Progress
	PhaseLobby                    // in a room, before a first match
	PhasePlay                     // this Update has updated the session
	PhaseResults                  // in the same lobby, after a match
	PhaseClosed                   // for good; see Err
)

func (p Phase) String() string {
	if names := [...]string{"searching", "in the lobby", "playing", "results", "closed"}; p > 0 && int(p) <= len(names) {
		return names[p-1]
	}
	return fmt.Sprintf("phase %d", uint8(p))
}

// Session is what a [Lobby] needs of a session of any mode.
type Session interface {
	Update(now time.Time) error
	Close() error
}

// Lobby takes a player or a spectator from the search through any number of matches, in a room
// whose members can talk and change their minds. A match starts when all players are ready.
//
// Call Update on every frame. No method but Close blocks, and none is safe for concurrent use.
// What the others see follows a round trip later, and survives a reconnection.
type Lobby struct {
	start  func(*Conn) (Session, error)
	joiner *joiner
	phase  Phase
	err    error

	search *Pending // in PhaseSearch
	visit           // after it

	// What this member wishes.
	payload         []byte
	ready, declined bool
}

// visit is a Lobby's time in one room.
type visit struct {
	conn      *Conn
	view      *rendezvous.View // as of the last Update
	rejoins   bool
	played    int // the last round in which it had a session
	session   Session
	idleSince time.Time
	messages  []Message
}

// OpenLobby begins to join a room with a live lobby, or to search for one. All its players must come
// this way, and the first one's Setup is only the first. The caller must Close it.
//
// Update calls start whenever this member is to play or watch a match. That makes a session
// from the Conn's Match and Options, which the Lobby then updates and closes. start must not
// close the Conn, nor call its Rematch.
func OpenLobby(config Config, start func(*Conn) (Session, error)) *Lobby {
	l := &Lobby{start: start, joiner: newJoiner(config), payload: slices.Clone(config.Payload)}
	l.joiner.forLobby = true
	l.joiner.prepare()
	l.searchAfter(nil)
	return l
}

// Update does what is due, which in a match is the session's Update, and returns the phase.
func (l *Lobby) Update(now time.Time) Phase {
	if l.phase == PhaseSearch {
		l.pollSearch()
	}
	if l.conn == nil {
		l.messages = nil
		return l.phase
	}
	l.look()
	switch err := l.conn.serverErr(); {
	case errors.Is(err, ErrReplaced), errors.Is(err, ErrRemoved) && l.joiner.config.Role == Watching:
		l.fail(err)
	case l.session != nil:
	case l.phase == PhasePlay:
		l.phase = PhaseResults
	default:
		l.decide()
	}
	if l.session != nil {
		if err := l.session.Update(now); err != nil {
			l.endMatch(err)
		}
	}
	l.declare()
	return l.phase
}

// Err returns why the Lobby has closed, which after Close is [net.ErrClosed]. In PhaseResults it
// tells why the match failed or cannot be played again. In PhaseLobby it is [tandem.ErrMatchOver]
// for a player that has come back after the end of its match. Otherwise it is nil.
func (l *Lobby) Err() error { return l.err }

// Close ends any session and leaves the room, within about a second. It returns the error of the
// session's Close, and may be called again.
func (l *Lobby) Close() (err error) {
	if l.session != nil {
		err = l.session.Close()
	}
	if l.conn != nil {
		_ = l.conn.Close()
	}
	l.search.Cancel()
	l.search.running.Wait()
	l.visit = visit{}
	if l.phase != PhaseClosed {
		l.phase, l.err = PhaseClosed, net.ErrClosed
	}
	return err
}

// searchAfter leaves the room, if any, and joins anew.
func (l *Lobby) searchAfter(old *Conn) {
	j := l.joiner
	j.request.Profile.Payload = l.payload
	l.search = inBackground(context.Background(), j, func(ctx context.Context) (*Conn, error) {
		if old != nil {
			_ = old.Close()
		}
		return j.join(ctx)
	})
	l.visit, l.phase, l.err, l.ready = visit{messages: l.messages}, PhaseSearch, nil, false
}

func (l *Lobby) pollSearch() {
	switch conn, err := l.search.Poll(); {
	case err != nil:
		l.phase, l.err = PhaseClosed, err
	case conn != nil:
		l.visit = visit{conn: conn, view: conn.latestView(), played: -1, idleSince: time.Now()}
		l.phase, l.declined = PhaseLobby, false
		if start := l.view.Start; start.Seated && start.Over {
			l.err = fmt.Errorf("p2p: %w", tandem.ErrMatchOver)
		}
	}
}

// look takes the latest view. Being ready holds for one round, and for the setup that was shown.
func (l *Lobby) look() {
	last, view := l.view, l.conn.latestView()
	if view.Start.Round != last.Start.Round {
		l.ready, l.declined = false, l.declined && view.Start.Late
	}
	if lobby := view.Lobby; lobby != nil && last.Lobby != nil && lobby.Edition != last.Lobby.Edition && lobby.Editor != l.conn.local {
		l.ready = false
	}
	l.view, l.messages = view, l.conn.readMessages()
}

// decide moves on from the lobby, if it is time.
func (l *Lobby) decide() {
	lost := cmp.Or(l.conn.serverErr(), l.conn.server.lostFor(l.idleSince))
	switch {
	case l.hasMatchToEnter():
		l.beginMatch()
	case l.joiner.config.Quick != nil && l.decideAmongStrangers(lost):
	case lost != nil:
		l.fail(lost)
	}
}

// decideAmongStrangers reports whether it has left the room, to which nobody new will come.
func (l *Lobby) decideAmongStrangers(lost error) (left bool) {
	start, lobby := l.view.Start, cmp.Or(l.view.Lobby, &rendezvous.Lobby{})
	relayGone := start.Relay != nil && !slices.ContainsFunc(start.Links, func(to rendezvous.Contact) bool { return to.Peer == *start.Relay })
	mayQueueAgain := errors.Is(lost, ErrRoomClosed) || errors.Is(lost, ErrServerLost) && l.joiner.config.Reconnect == 0
	switch {
	case l.declined:
		l.joiner.shun(l.conn.members(l.view)...)
	case start.Round == 0 && lobby.Decliner != "":
		l.joiner.shun(Member{Tag: lobby.Decliner})
	case start.Round == 0 && relayGone, l.played < 0 && mayQueueAgain:
	case l.ready && start.Alone:
		l.ready, l.err = false, ErrNoOpponent
		return false
	case l.ready && relayGone:
		l.ready, l.err = false, ErrNoRelay
		return false
	default:
		return false
	}
	if l.played >= 0 { // before a match it keeps its wait
		l.joiner.began = time.Now()
	}
	l.searchAfter(l.conn)
	return true
}

// presence returns nil for one who is not in the room.
func (l *Lobby) presence(peer tandem.PeerID) *rendezvous.Presence {
	if i := slices.IndexFunc(l.view.Members, func(p rendezvous.Presence) bool { return p.Peer != nil && *p.Peer == peer }); i >= 0 {
		return &l.view.Members[i]
	}
	return nil
}

// hasMatchToEnter lets a newcomer into a running match once it is ready, if that began with an empty seat.
func (l *Lobby) hasMatchToEnter() bool {
	start := l.view.Start
	welcome := l.ready && slices.Contains(start.Seats, tandem.NoPeer)
	if start.Round == l.played {
		return l.rejoins && !start.Over
	}
	return !start.Over && (l.joiner.config.Role == Watching || start.Seated || welcome)
}

func (l *Lobby) beginMatch() {
	round := *l.view.Start
	round.Late = round.Late || round.Round == l.played
	l.played, l.rejoins, l.ready, l.phase, l.err = round.Round, false, false, PhasePlay, nil
	err := l.conn.enterRound(&round)
	gaveUp := func(peer tandem.PeerID) bool {
		return peer != tandem.NoPeer && !cmp.Or(l.presence(peer), &rendezvous.Presence{}).InMatch
	}
	if l.view.Lobby != nil && !round.Late && l.joiner.config.Role == Playing && slices.ContainsFunc(round.Seats, gaveUp) {
		err = ErrNoOpponent // while this game was not looking
	}
	var session Session
	if err == nil {
		session, err = l.start(l.conn)
	}
	if err != nil || session == nil {
		l.phase, l.err, l.idleSince = PhaseResults, cmp.Or(err, errors.New("p2p: start returned no session")), time.Now()
		return
	}
	l.session = session
}

func (l *Lobby) endMatch(err error) {
	if errors.Is(err, tandem.ErrEnded) {
		err = nil
	}
	l.err = errors.Join(err, l.session.Close())
	l.session, l.idleSince = nil, time.Now()
}

func (l *Lobby) fail(err error) {
	if l.session != nil {
		err = errors.Join(err, l.session.Close())
	}
	conn := l.conn
	l.search = inBackground(context.Background(), l.joiner, func(context.Context) (*Conn, error) { return nil, cmp.Or(conn.Close(), err) })
	l.visit, l.phase, l.err = visit{messages: l.messages}, PhaseClosed, fmt.Errorf("p2p: lobby: %w", err)
}

// declare tells the room what this member wishes, if that has changed.
func (l *Lobby) declare() {
	if l.conn == nil || l.view.Lobby == nil {
		return
	}
	start, idle := l.view.Start, l.session == nil
	l.conn.amend(start.Round, func(s *rendezvous.Stance) {
		s.Payload, s.Declined, s.Ready, s.Edition = l.payload, l.declined, l.ready && idle, l.view.Lobby.Edition
		s.Idle = s.Idle || idle && l.played == start.Round
		if start.Relay != nil {
			roundTrip, _ := l.conn.link(*start.Relay).read()
			millis := uint16(min((roundTrip + time.Millisecond - 1).Milliseconds(), math.MaxUint16))
			if s.RelayMillis == 0 || max(millis, s.RelayMillis)-min(millis, s.RelayMillis) > 5+s.RelayMillis/5 { // not for every wobble
				s.RelayMillis = millis
			}
		}
	})
}
