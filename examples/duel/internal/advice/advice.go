// Package advice puts a failure into plain words, for the page and the terminal alike.
package advice

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

// Advice is what happened, and what to do.
type Advice struct {
	Happened string // a heading
	Remedy   string // whole sentences
	Futile   bool   // the same attempt will fail again
}

// ErrDesync stands for a [tandem.Desync] event, which is no error to a session.
var ErrDesync = errors.New("the games differ")

// NoLobby is for a page in a room that a terminal has opened.
var NoLobby = Advice{Happened: "This room has no lobby", Remedy: "A terminal opened it, so it has no chat and no rematch. For those, open the page first."}

// causes is in order: an error may be several of them, and the first says most.
var causes = []struct {
	err error
	Advice
}{
	{ErrDesync, Advice{Happened: "The two games went out of step", Remedy: "This match does not count. Make sure that both of you run the same build of duel, and play again."}},
	{p2p.ErrReplaced, Advice{Happened: "This match moved to another window", Remedy: "Carry on there, or join again to bring it back."}},
	{p2p.ErrRemoved, Advice{Happened: "The room's owner has put you out", Remedy: "You cannot come back in. Pick another room.", Futile: true}},
	{p2p.ErrNoOpponent, Advice{Happened: "Your rival has left", Remedy: "Invite another, or join again later."}},
	{p2p.ErrNoLobby, NoLobby},
	{tandem.ErrMatchOver, Advice{Happened: "The match ended before you got in", Remedy: "Ask your rival for another one."}},
	{p2p.ErrRoomFull, Advice{Happened: "This room is full", Remedy: "Wait for a player to leave it, or pick another room."}},
	{p2p.ErrWrongGame, Advice{Happened: "Another game is using this room", Remedy: "Pick another room.", Futile: true}},
	{p2p.ErrWrongVersion, Advice{Happened: "The room or its server has another version", Remedy: "Both of you need the same version of duel. Update it, or reload the page."}},
	{p2p.ErrWrongSettings, Advice{Happened: "This room has other settings", Remedy: "Use your rival's exact link or flags, or pick another room.", Futile: true}},
	{p2p.ErrRoomClosed, Advice{Happened: "Everyone has left this room", Remedy: "Join again, and invite your rival."}},
	{p2p.ErrUnknownRoom, Advice{Happened: "There is no such room", Remedy: "Check the room's code with your rival."}},
	{p2p.ErrBadToken, Advice{Happened: "This server lets in only signed-in players", Remedy: "duel cannot sign in. Use a server that asks for no token, such as duel serve.", Futile: true}},
	{p2p.ErrRoomExpired, Advice{Happened: "The room was idle for too long", Remedy: "Join again when your rival is ready."}},
	{p2p.ErrServerLost, Advice{Happened: "The server has stopped answering", Remedy: checkServer}},
	{p2p.ErrPeerLeft, Advice{Happened: "The other side left before the match began", Remedy: "Join again, and ask your rival to do the same."}},
	{tandem.ErrDropped, Advice{Happened: "You were dropped from the match", Remedy: "Your connection was silent for too long. Join again within 20 seconds to take your seat back."}},
}

const checkServer = "Check your network and that the server is running, and try again."

// stages is for a failure to join that has none of the causes.
var stages = map[p2p.Stage]Advice{
	p2p.StageDial:    {Happened: "The server cannot be reached", Remedy: "Check its address, your network and that it is running, and try again."},
	p2p.StageEnter:   {Happened: "The server did not let you into the room", Remedy: "It may be busy. Try again in a moment."},
	p2p.StageWait:    {Happened: "The wait for a rival was cut short", Remedy: checkServer},
	p2p.StageConnect: {Happened: "No connection to the other side could be made", Remedy: "A firewall or VPN may block WebRTC. Try again, or from another network."},
}

// For returns the advice for an error of joining or playing. For any other, known is
// false and the advice is general.
func For(err error) (_ Advice, known bool) {
	for _, cause := range causes {
		if errors.Is(err, cause.err) {
			return cause.Advice, true
		}
	}
	if mismatch, ok := errors.AsType[*tandem.MismatchError](err); ok {
		return Advice{
			Happened: "Your rival's game is set up differently",
			Remedy: fmt.Sprintf("The %s is %s here, and %s there. Agree on one, and join again.",
				mismatch.Field, mismatch.Local, mismatch.Remote),
		}, true
	}
	if join, ok := errors.AsType[*p2p.JoinError](err); ok {
		if join.Stage == p2p.StageConfig {
			return Advice{Happened: "That room, name or server cannot be used", Remedy: fmt.Sprintf("Correct this, and try again: %v.", join.Err), Futile: true}, true
		}
		if advice, ok := stages[join.Stage]; ok {
			return advice, true
		}
	}
	switch {
	case errors.Is(err, tandem.ErrRefused):
		return Advice{Happened: "The match would not let you in", Remedy: "It is full, or about to end. Try again in a moment, or pick another room."}, true
	case errors.Is(err, tandem.ErrTimeout):
		return Advice{Happened: "The other side did not answer", Remedy: "Check your network, and both join again."}, true
	}
	return Advice{Happened: "The game has stopped", Remedy: "Try again. If it happens again, report it with the details."}, false
}

// ForChat says why [p2p.Lobby.Say] did not take a line.
func ForChat(err error) string {
	if limit, ok := errors.AsType[*tandem.LimitError](err); ok {
		return fmt.Sprintf("That is too long: %d characters, and %d fit.", limit.Got, limit.Max)
	}
	if errors.Is(err, tandem.ErrBusy) {
		return "That is too fast. Wait a moment, and send it again."
	}
	if words, known := For(err); known {
		return words.Happened + "."
	}
	return "That cannot be sent: " + strings.TrimPrefix(err.Error(), "p2p: ") + "."
}
