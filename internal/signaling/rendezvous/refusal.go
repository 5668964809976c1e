package rendezvous

import (
	"fmt"
	"strings"
	"unicode"
)

// Reason is why the server turns a client away.
type Reason string

// A client must expect reasons that it does not know.
const (
	Full          Reason = "full"
	WrongProtocol Reason = "protocol"
	WrongGame     Reason = "game"
	WrongVersion  Reason = "version"
	WrongSettings Reason = "settings"
	WrongLobby    Reason = "lobby"    // the room has one and the player asked for none, or the reverse
	Replaced      Reason = "replaced" // its ticket was shown on another connection, or a standby took over
	Closed        Reason = "closed"   // every player has gone
	Invalid       Reason = "invalid"  // a malformed or misplaced message
	Busy          Reason = "busy"     // a limit of the server
	Unknown       Reason = "unknown"  // there is no such room
	BadToken      Reason = "token"
	Removed       Reason = "removed" // by the lobby's owner
	Over          Reason = "over"    // the match that it was lost in
	Expired       Reason = "expired" // nothing has happened in the room for too long
)

// Refusal is the server's last message to a client.
type Refusal struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
}

// Refuse makes a Refusal with a formatted detail.
func Refuse(reason Reason, format string, args ...any) *Refusal {
	return &Refusal{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// Error returns the detail, made safe to print.
func (r *Refusal) Error() string { return Printable(r.Detail) }

// Printable shortens another machine's text and replaces what could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf("%.700s", text))
}
