package p2p

import (
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// Stage is a step of [Join].
type Stage uint8

// The stages, in order.
const (
	StageConfig  Stage = iota + 1 // checking the Config
	StageDial                     // reaching the signal server
	StageEnter                    // asking for seats in the room
	StageWait                     // waiting in a queue, or for the room to fill
	StageConnect                  // opening a data channel to each peer
)

func (s Stage) String() string {
	switch s {
	case StageConfig:
		return "checking the configuration"
	case StageDial:
		return "dialing the signal server"
	case StageEnter:
		return "entering the room"
	case StageWait:
		return "waiting for players"
	case StageConnect:
		return "connecting to peers"
	}
	return fmt.Sprintf("stage %d", uint8(s))
}

// JoinError is every error of [Join]. Its text is safe to print.
type JoinError struct {
	Stage Stage
	Peer  tandem.PeerID // a peer that could not be reached, or tandem.NoPeer
	Err   error
}

func (e *JoinError) Error() string {
	cause := rendezvous.Printable(e.Err.Error())
	if e.Peer != tandem.NoPeer {
		return fmt.Sprintf("p2p: %v: peer %d: %s", e.Stage, e.Peer, cause)
	}
	return fmt.Sprintf("p2p: %v: %s", e.Stage, cause)
}

func (e *JoinError) Unwrap() error { return e.Err }

// Causes of a [JoinError], for [errors.Is]. The first eleven are refusals by the
// server, and like every other refusal they are also [tandem.ErrRefused].
var (
	ErrRoomFull      = errors.New("the room is full")
	ErrWrongGame     = errors.New("the room is for another game")
	ErrWrongVersion  = errors.New("the room or the server is of another version")
	ErrWrongSettings = errors.New("the room has other settings")
	ErrWrongLobby    = errors.New("only one of the room and this player has a lobby") // also ErrWrongSettings
	ErrRoomClosed    = errors.New("every player has left the room")
	ErrUnknownRoom   = errors.New("there is no such room")
	ErrBadToken      = errors.New("the join token is missing or not valid")
	ErrRoomExpired   = errors.New("the room was idle for too long")
	ErrReplaced      = errors.New("another program has taken this one's place")
	ErrRemoved       = errors.New("the room's owner has removed this member")
	ErrServerLost    = errors.New("lost the signal server")
	ErrPeerLeft      = errors.New("left before its link opened")
)

// Errors of a rematch, and of a [Lobby].
var (
	ErrNoOpponent = errors.New("too few players remain")
	ErrNoRelay    = errors.New("the room's relay has gone")
	ErrNoLobby    = errors.New("p2p: not in a room with a lobby")
	ErrNotOwner   = errors.New("p2p: only the room's owner may do that")
)

// refused gives a server's refusal its meaning in this package.
type refused struct{ *rendezvous.Refusal }

func (r refused) Is(target error) bool {
	switch target {
	case ErrRoomFull:
		return r.Reason == rendezvous.Full
	case ErrRoomClosed:
		return r.Reason == rendezvous.Closed
	case ErrUnknownRoom:
		return r.Reason == rendezvous.Unknown || r.Reason == rendezvous.Over
	case tandem.ErrMatchOver:
		return r.Reason == rendezvous.Over
	case ErrBadToken:
		return r.Reason == rendezvous.BadToken
	case ErrRoomExpired:
		return r.Reason == rendezvous.Expired
	case ErrReplaced:
		return r.Reason == rendezvous.Replaced
	case ErrRemoved:
		return r.Reason == rendezvous.Removed
	case ErrWrongGame:
		return r.Reason == rendezvous.WrongGame
	case ErrWrongVersion:
		return r.Reason == rendezvous.WrongVersion || r.Reason == rendezvous.WrongProtocol
	case ErrWrongSettings:
		return r.Reason == rendezvous.WrongSettings || r.Reason == rendezvous.WrongLobby
	case ErrWrongLobby:
		return r.Reason == rendezvous.WrongLobby
	}
	return target == tandem.ErrRefused
}
