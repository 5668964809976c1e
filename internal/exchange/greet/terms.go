package greet

import (
	"fmt"
	"strconv"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// Compare returns the first difference between our terms and a hello's that matters
// to a peer in this role, or nil.
func Compare(ours *wire.Terms, from tandem.PeerID, h *wire.Hello, role tandem.Role) *tandem.MismatchError {
	if h.Protocol != wire.Protocol {
		return &tandem.MismatchError{Peer: from, Field: "protocol", Local: strconv.Itoa(wire.Protocol), Remote: strconv.Itoa(h.Protocol)}
	}
	theirs := describe(&h.Terms, role)
	for i, own := range describe(ours, role) {
		if own != theirs[i] {
			return &tandem.MismatchError{Peer: from, Field: own.name, Local: own.value, Remote: theirs[i].value}
		}
	}
	// A game may have sent a save on without its owners, and then the others' claims decide.
	if own, other := ours.Owners, h.Terms.Owners; role == tandem.Playing && own != other && own != 0 && other != 0 {
		return &tandem.MismatchError{Peer: from, Field: "list of the saved seats' owners", Local: fmt.Sprintf("hash %016x", own), Remote: fmt.Sprintf("hash %016x", other)}
	}
	return nil
}

type term struct{ name, value string }

func describe(t *wire.Terms, role tandem.Role) []term {
	terms := []term{
		{"game", strconv.Quote(t.Game)},
		{"version", strconv.Quote(t.Version)},
		{"rate", strconv.Itoa(t.Rate)},
		{"seats", fmt.Sprint(t.Seats)},
		{"seed", strconv.FormatUint(t.Seed, 10)},
		{"setup", fmt.Sprintf("%d bytes with hash %016x", t.SetupSize, t.SetupHash)},
		{"hash interval", strconv.Itoa(t.HashEvery)},
	}
	if role == tandem.Watching {
		mode := "real time" // rollback and lockstep confirm the same frames
		if t.TakesTurns() {
			mode = t.Mode
		}
		return append(terms, term{"mode", strconv.Quote(mode)})
	}
	relay := "none"
	if t.Relay != tandem.NoPeer {
		relay = fmt.Sprintf("peer %d", t.Relay)
	}
	terms = append(terms, term{"mode", strconv.Quote(t.Mode)}, term{"relay", relay}, term{"conduct", fmt.Sprintf("%+v", t.Conduct)})
	if role == tandem.Playing {
		terms = append(terms, term{"starting frame", fmt.Sprint(t.Start)}, term{"starting state", fmt.Sprintf("hash %016x", t.StartHash)})
		terms = append(terms, term{"use of a saved match", fmt.Sprint(t.Reseats)})
	}
	return terms
}
