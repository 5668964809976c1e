package main

// #include "border.h"
import "C"

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

var lobbies = kind[*lobby]{name: "lobby"}

type lobby struct {
	turnstile
	*p2p.Lobby
	offered *network // for tandem_lobby_enter
	current *network // of the last match
	unread  []p2p.Message

	status, member, chat loan
}

// round is one match of a lobby. A Lobby would update that match's session itself, but a C game
// updates its own, so the Lobby is given this: it only says whether the session has ended.
type round struct{ ending atomic.Pointer[error] }

func (r *round) Update(time.Time) error {
	if err := r.ending.Load(); err != nil {
		return *err
	}
	return nil
}

func (r *round) Close() error {
	r.end(errorf(C.TANDEM_ERROR_DROPPED, "the lobby has lost its room"))
	return nil
}

// end keeps the first cause.
func (r *round) end(cause error) { r.ending.CompareAndSwap(nil, &cause) }

func (r *round) over() bool { return r.ending.Load() != nil }

func (l *lobby) start(conn *p2p.Conn) (p2p.Session, error) {
	l.offered = connected(conn)
	l.offered.round, l.current = new(round), l.offered
	return l.offered.round, nil
}

func (l *lobby) close() error {
	endLoans(&l.status, &l.member, &l.chat)
	if n := l.current; n != nil { // a session's goodbye needs the links
		n.Lock()
		defer n.Unlock()
		if n.taken && !n.round.over() {
			n.orphan = l.Lobby
			return nil
		}
	}
	return l.Close()
}

//export goLobbyOpen
func goLobbyOpen(theirs *C.tandem_room_config, out *id) result {
	return lobbies.open(out, func() (*lobby, error) {
		config, err := readRoom(theirs)
		if err != nil {
			return nil, err
		}
		l := new(lobby)
		l.Lobby = p2p.OpenLobby(config, l.start)
		return l, nil
	})
}

var lobbyPhases = map[p2p.Phase]C.int32_t{
	p2p.PhaseSearch: C.TANDEM_LOBBY_SEARCH, p2p.PhaseLobby: C.TANDEM_LOBBY_WAITING, p2p.PhasePlay: C.TANDEM_LOBBY_PLAYING,
	p2p.PhaseResults: C.TANDEM_LOBBY_RESULTS, p2p.PhaseClosed: C.TANDEM_LOBBY_CLOSED,
}

//export goLobbyUpdate
func goLobbyUpdate(of id, out *C.tandem_lobby_status) result {
	return lobbies.call(of, func(l *lobby) error {
		return fill("status", out, func() (C.tandem_lobby_status, error) {
			phase, progress := l.Update(time.Now()), l.Progress()
			l.unread = l.Messages()
			status, cause := C.tandem_lobby_status{
				phase: lobbyPhases[phase], stage: C.TANDEM_STAGE_READY, waiting: C.int32_t(progress.Waiting), reconnecting: flag(progress.Reconnecting),
				room: l.status.renew().text(l.Room()), setup: l.status.bytes(l.Setup()),
			}, ""
			if phase == p2p.PhaseSearch {
				status.stage = stageOf(progress)
			}
			if phase != p2p.PhasePlay {
				l.offered = nil
			} else if l.offered != nil {
				status.phase = C.TANDEM_LOBBY_START
			}
			if err := joinError(l.Err()); err != nil {
				status.error, cause = resultOf(err), oneLine(err.Error())
			}
			status.error_text = l.status.text(cause)
			return status, nil
		})
	})
}

//export goLobbyEnter
func goLobbyEnter(of id, out *id) result {
	return transports.open(out, func() (n *network, err error) {
		err = lobbies.with(of, func(l *lobby) error {
			if n, l.offered = l.offered, nil; n == nil {
				return errorf(C.TANDEM_ERROR_NOT_NOW, "the lobby's phase is not TANDEM_LOBBY_START")
			}
			return nil
		})
		return n, err
	})
}

//export goLobbyGetMember
func goLobbyGetMember(of id, index C.int32_t, out *C.tandem_member) result {
	return lobbies.call(of, func(l *lobby) error { return l.member.fillMember(out, l.Members(), index) })
}

//export goLobbyNextChat
func goLobbyNextChat(of id, out *C.tandem_chat) result {
	return lobbies.call(of, func(l *lobby) error {
		return fill("chat", out, func() (C.tandem_chat, error) {
			m, err := next(&l.unread)
			if err != nil {
				return C.tandem_chat{}, err
			}
			return C.tandem_chat{from: C.int32_t(m.From), to: C.int32_t(m.To), name: l.chat.renew().text(m.Name), text: l.chat.text(m.Text)}, nil
		})
	})
}

// withPeer checks a caller's peer id for a request.
func withPeer(of id, given C.int32_t, request func(*lobby, tandem.PeerID) error) result {
	return lobbies.call(of, func(l *lobby) error {
		var f fields
		if peer := f.peer("peer", given); f.err == nil {
			return blameArguments(request(l, peer))
		}
		return f.err
	})
}

//export goLobbySay
func goLobbySay(of id, to C.int32_t, text *C.char) result {
	return withPeer(of, to, func(l *lobby, peer tandem.PeerID) error {
		if peer == tandem.NoPeer {
			return l.Say(C.GoString(text))
		}
		return l.Tell(peer, C.GoString(text))
	})
}

//export goLobbyRemove
func goLobbyRemove(of id, peer C.int32_t) result { return withPeer(of, peer, (*lobby).Remove) }

//export goLobbySetReady
func goLobbySetReady(of id, ready C.int32_t) result {
	return lobbies.call(of, func(l *lobby) error {
		l.SetReady(ready != 0)
		return nil
	})
}

//export goLobbySetPayload
func goLobbySetPayload(of id, data unsafe.Pointer, length C.size_t) result {
	return withData(&lobbies, of, "payload", data, length, (*lobby).SetPayload)
}

//export goLobbySetSetup
func goLobbySetSetup(of id, data unsafe.Pointer, length C.size_t) result {
	return withData(&lobbies, of, "setup", data, length, (*lobby).SetSetup)
}

//export goLobbyDecline
func goLobbyDecline(of id) result {
	return lobbies.call(of, func(l *lobby) error {
		l.Decline()
		return nil
	})
}

//export goLobbyRejoin
func goLobbyRejoin(of id) result { return lobbies.call(of, (*lobby).Rejoin) }

//export goLobbyClose
func goLobbyClose(of id) result { return lobbies.close(of) }
