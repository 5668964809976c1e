package tandem

import (
	"fmt"
	"strings"
)

// Event is something that happened to a session.
type Event struct {
	Kind   EventKind
	Frame  Frame
	Peer   PeerID        // whom it is about, or NoPeer
	Player Player        // where its kind names one
	Reason Reason        // for Left
	Report *DesyncReport // for Desync and Evidence
	Err    error         // for RecordingFailed and Mismatched, and where a refusal has a cause
}

// EventKind says what an [Event] reports. Later versions may add kinds.
type EventKind uint8

// Left, Joined, Paused, Resumed, Finished and those of turns are part of the match's
// history: every peer, spectator and replay has them on the same frame. The others are
// what one session saw. Replays store these numbers.
const (
	Started         EventKind = iota + 1 // Frame is about to run, as this session's first
	Left                                 // Player is absent from Frame on
	Joined                               // Player is present from Frame on
	Paused                               // by Player, from Frame on; -1 is a server, or an admin without a seat
	Resumed                              // likewise
	Finished                             // the match is over, and Frame was its last
	Interrupted                          // Peer has gone silent
	Restored                             // Peer is heard again
	Slowed                               // the match runs below its rate, because Peer cannot keep up
	Recovered                            // the match runs at its rate again
	Minority                             // peers were dropped, and those left are no strict majority
	Desync                               // Frame is the first checked one whose result differs from Peer's
	Evidence                             // the states were compared after a Desync; see Report
	Repaired                             // Peer took over the majority's state, and agrees from Frame on
	SpectatorJoined                      // this session now serves Peer
	SpectatorLeft                        // this session no longer serves Peer
	RecordingFailed                      // the recording stops here because of Err; the match goes on
	TurnBegan                            // from Frame on, the game waits for orders
	TurnEnded                            // the orders reach Step on Frame
	TurnMissed                           // Player's orders did not come in time
	CommandRefused                       // what Player sent was not allowed, and does not reach Step
	Reclaimed                            // the Player who Joined on Frame proved to be the seat's owner
	ServerFull                           // Peer was turned away for want of a seat
	Mismatched                           // Peer was turned away for its protocol, game or version; see Err
	ShutDown                             // the server stops before Frame, with the match unfinished
	VotedToKick                          // Peer wants to be rid of Player; see Conduct
	VotedToPause                         // Peer wants a pause
	VotedToFinish                        // Peer wants the match to end
	Substituted                          // the local Player's seat was someone else's in the saved match
	Loaded                               // in a replay of training: the state was replaced before Frame
	LoadingBegan                         // a server has its players, and waits for them to load
	PlayBegan                            // a server's waiting and loading are over, and Frame is next
	RequestRefused                       // a server did not pause, kick or take settings as Peer asked; see Err
)

var eventNames = [...]string{
	Started: "started", Left: "left", Joined: "joined", Paused: "paused", Resumed: "resumed",
	Finished: "finished", Interrupted: "interrupted", Restored: "restored", Slowed: "slowed",
	Recovered: "recovered", Minority: "minority", Desync: "desync", Evidence: "evidence",
	Repaired: "repaired", SpectatorJoined: "spectator joined", SpectatorLeft: "spectator left",
	RecordingFailed: "recording failed", TurnBegan: "turn began", TurnEnded: "turn ended",
	TurnMissed: "turn missed", CommandRefused: "command refused", Reclaimed: "reclaimed",
	ServerFull: "server full", Mismatched: "mismatched", ShutDown: "shut down",
	VotedToKick: "voted to kick", VotedToPause: "voted to pause", VotedToFinish: "voted to finish",
	Substituted: "substituted", Loaded: "loaded a state", LoadingBegan: "loading began",
	PlayBegan: "play began", RequestRefused: "request refused",
}

func (k EventKind) String() string {
	return name(eventNames[:], "event", uint8(k))
}

// name also copes with a number from a later version.
func name(names []string, what string, number uint8) string {
	if number == 0 || int(number) >= len(names) {
		return fmt.Sprintf("%s %d", what, number)
	}
	return names[number]
}

// Reason says why a player left.
type Reason uint8

// After Quit or TimedOut the seat is kept for its owner. After the others it is
// free for a newcomer. Replays store these numbers.
const (
	Departed Reason = iota + 1 // by Leave, or at the match's end
	Quit                       // by Close, or by restarting
	TimedOut                   // after a silence
	Kicked                     // by another player, or by the server
)

var reasonNames = [...]string{Departed: "departed", Quit: "quit", TimedOut: "timed out", Kicked: "kicked"}

func (r Reason) String() string {
	return name(reasonNames[:], "reason", uint8(r))
}

// String describes the event in one line.
func (e Event) String() string {
	if e.Report != nil {
		return fmt.Sprintf("%s: %s", e.Kind, e.Report)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "frame %d: %s", e.Frame, e.Kind)
	switch e.Kind {
	case Left:
		fmt.Fprintf(&text, ": player %d (%s)", e.Player, e.Reason)
	case Joined, Paused, Resumed, TurnMissed, CommandRefused, Reclaimed, Substituted:
		if e.Player >= 0 {
			fmt.Fprintf(&text, ": player %d", e.Player)
		}
		if e.Err != nil {
			fmt.Fprintf(&text, ": %v", e.Err)
		}
	case VotedToKick:
		fmt.Fprintf(&text, " player %d: peer %d", e.Player, e.Peer)
	case RecordingFailed, Mismatched, RequestRefused:
		if e.Err != nil {
			fmt.Fprintf(&text, ": %v", e.Err)
		}
	default:
		if e.Peer != NoPeer {
			fmt.Fprintf(&text, ": peer %d", e.Peer)
		}
	}
	return text.String()
}
