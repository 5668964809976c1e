package main

// #include "border.h"
import "C"

import (
	"slices"
	"unsafe"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/limit"
)

// readMatch copies a caller's match. If that lists no seats, they are open, or else peer p has seat p.
func readMatch(theirs *C.tandem_match, open bool) (tandem.Match, error) {
	m, err := read("match", theirs)
	if err != nil {
		return tandem.Match{}, err
	}
	if err := limit.Within("number of players", int(m.players), 1, tandem.MaxPlayers); err != nil {
		return tandem.Match{}, err
	}
	var f fields
	match := tandem.Match{
		Game: C.GoString(m.game), Version: C.GoString(m.version), Seed: uint64(m.seed), Rate: int(m.rate),
		Seats: slices.Repeat([]tandem.PeerID{tandem.NoPeer}, int(m.players)), Setup: f.bytes("setup", &m.setup),
	}
	if m.seats != nil {
		copy(match.Seats, unsafe.Slice((*tandem.PeerID)(m.seats), m.players))
	} else if !open {
		for p := range match.Seats {
			match.Seats[p] = tandem.PeerID(p)
		}
	}
	f.note(match.Validate())
	return match, f.err
}

func (l *loan) match(m tandem.Match) C.tandem_match {
	return C.tandem_match{
		size: C.sizeof_tandem_match, rate: C.int32_t(m.Rate), game: l.text(m.Game), version: l.text(m.Version), seed: C.uint64_t(m.Seed),
		players: C.int32_t(len(m.Seats)), seats: (*C.uint16_t)(lend(l, m.Seats)), setup: l.bytes(m.Setup),
	}
}
