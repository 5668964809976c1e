package p2p

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// tooFast is [tandem.ErrBusy] in words that fit a chat.
type tooFast struct{}

func (tooFast) Error() string { return "p2p: too many messages have yet to reach the server" }
func (tooFast) Unwrap() error { return tandem.ErrBusy }

// Message is a line of text that a member has sent through the signal server. It is no part
// of any match or replay.
type Message struct {
	From tandem.PeerID
	To   tandem.PeerID // NoPeer for the whole room
	Name string        // the sender's
	Text string        // safe to print
}

// Progress returns how far the search has come, and in any phase whether the server is lost.
func (l *Lobby) Progress() Progress {
	progress := l.search.Progress()
	if server := l.joiner.server.Load(); server != nil && l.phase != PhaseClosed {
		progress.Reconnecting = server.inOutage()
	}
	return progress
}

// Room returns the room's clean code, by which friends can come, or "" outside a room.
func (l *Lobby) Room() string {
	if l.conn == nil {
		return ""
	}
	return l.view.Code
}

// Members returns who was in the room at the last Update, in order of arrival. This member's own
// changes show at once.
func (l *Lobby) Members() []Member {
	if l.conn == nil {
		return nil
	}
	members := l.conn.members(l.view)
	for i := range members {
		if m := &members[i]; m.Local && l.view.Lobby != nil {
			m.Payload, m.Ready, m.Declined = bytes.Clone(l.payload), l.ready, l.declined
		}
	}
	return members
}

// SetPayload changes what the room is shown of this member, in up to 256 bytes. A match has
// each player's as it was when all were ready: see [Conn.Profiles] and [Config].Roster.
func (l *Lobby) SetPayload(payload []byte) error {
	if err := (&rendezvous.Profile{Payload: payload}).Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	l.payload = bytes.Clone(payload)
	return nil
}

// SetReady says whether this player wants the next match. That accepts a quick match, and offers
// or withdraws a rematch. It is undone when a match starts, when another member changes the setup,
// and when a search begins again. A withdrawal that reaches the server too late does not stop the match.
func (l *Lobby) SetReady(ready bool) {
	if l.joiner.config.Role == Playing {
		l.ready, l.declined = ready, l.declined && !ready
	}
}

// Decline says no to the next match, until SetReady says yes. In a room by code the others see
// that, and play without this player if they are enough. After a quick match's search it leaves
// the room and searches on, and does not meet those players for 30 s.
func (l *Lobby) Decline() {
	if l.joiner.config.Role == Playing {
		l.ready, l.declined = false, true
	}
}

// Rejoin goes back into the match that this member has left or was dropped from. It fails
// with [tandem.ErrMatchOver] unless that still runs. During a match it does nothing.
func (l *Lobby) Rejoin() error {
	if l.session != nil {
		return nil
	}
	if l.phase != PhaseResults || l.view.Start.Round != l.played || l.view.Start.Over {
		return fmt.Errorf("p2p: %w", tandem.ErrMatchOver)
	}
	l.rejoins = true
	return nil
}

// Setup returns the game's own setup for the next match, or nil outside a room.
func (l *Lobby) Setup() []byte {
	switch {
	case l.conn == nil:
		return nil
	case l.view.Lobby == nil:
		return bytes.Clone(l.conn.request.Terms.Setup)
	}
	// The latest view, since only that is sure to have a setup which is no longer waiting.
	if waiting := l.conn.acts.setup(); waiting != nil {
		return bytes.Clone(waiting.Data)
	}
	lobby := l.view.Lobby
	if latest := l.conn.latestView().Lobby; latest != nil && latest.Editor == l.conn.local {
		lobby = latest
	}
	return bytes.Clone(cmp.Or(lobby.Setup, &rendezvous.Setup{}).Data)
}

// SetSetup changes the next match's setup, after which the other players must say again that they
// are ready. It fails with [ErrNoLobby], [ErrNotOwner] or a [*tandem.LimitError].
func (l *Lobby) SetSetup(setup []byte) error {
	if err := l.mayRule(); err != nil {
		return err
	}
	terms := l.conn.request.Terms
	terms.Setup = setup
	if err := terms.Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	if !bytes.Equal(setup, l.Setup()) {
		l.conn.acts.changeSetup(bytes.Clone(setup))
		l.conn.wake()
	}
	return nil
}

// Remove puts a player or a spectator out of the room, and keeps its secret and its token's
// subject out. It fails with [ErrNoLobby] or [ErrNotOwner], and for a player while this one is in a match.
func (l *Lobby) Remove(peer tandem.PeerID) error {
	if err := l.mayRule(); err != nil {
		return err
	}
	switch m, known := l.conn.Member(peer); {
	case !known || m.Local || m.Role == Relaying:
		return fmt.Errorf("p2p: the room has no other player or spectator %d", peer)
	case m.Role == Playing && l.session != nil:
		return errors.New("p2p: a player cannot be removed during a match")
	}
	return l.act(rendezvous.Act{Remove: &peer})
}

// Say sends a line of up to 280 printable characters to the room, this member included. Line ends
// become spaces. After the first eight, two lines a second go out; with 16 waiting it fails with
// [tandem.ErrBusy]. Outside a room it fails with [ErrNoLobby].
func (l *Lobby) Say(text string) error { return l.say(rendezvous.Say{Text: text}) }

// Tell is like Say, but only one member and this one get the line.
func (l *Lobby) Tell(to tandem.PeerID, text string) error {
	if l.conn != nil && l.presence(to) == nil {
		return fmt.Errorf("p2p: peer %d is not in the room", to)
	}
	return l.say(rendezvous.Say{To: &to, Text: text})
}

// Messages returns those that the last Update found, in the one order that all members see.
func (l *Lobby) Messages() []Message { return l.messages }

func (l *Lobby) say(say rendezvous.Say) error {
	if err := say.Check(); err != nil {
		return fmt.Errorf("p2p: %w", err)
	}
	return l.act(rendezvous.Act{Say: &say})
}

func (l *Lobby) act(act rendezvous.Act) error {
	if err := l.mayAct(); err != nil {
		return err
	}
	if !l.conn.acts.add(act) {
		return tooFast{}
	}
	l.conn.wake()
	return nil
}

func (l *Lobby) mayAct() error {
	if l.conn == nil || l.view.Lobby == nil {
		return ErrNoLobby
	}
	return l.conn.serverErr()
}

func (l *Lobby) mayRule() error {
	err := l.mayAct()
	if err == nil && l.view.Lobby.Owner != l.conn.local {
		return ErrNotOwner
	}
	return err
}
