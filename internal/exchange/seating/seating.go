// Package seating gives the players of a saved match the seats that they had. It is pure.
package seating

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

const markSize = 16

// Owner is what a saved match keeps of a seat's player: a mark of its key, and one of its person.
// It is nil for a player that had neither.
func Owner(key wire.PublicKey, person string) []byte {
	if key == (wire.PublicKey{}) && person == "" {
		return nil
	}
	owner := make([]byte, 2*markSize)
	if sum := sha256.Sum256(key[:]); key != (wire.PublicKey{}) {
		copy(owner, sum[:markSize])
	}
	if sum := sha256.Sum256([]byte(person)); person != "" {
		copy(owner[markSize:], sum[:])
	}
	return owner
}

// Named returns, as bits, the seats that have an owner.
func Named(owners [][]byte) (seats uint64) {
	for seat, owner := range owners {
		if len(owner) > 0 {
			seats |= 1 << seat
		}
	}
	return seats
}

// Hash is 0 if no seat has an owner.
func Hash(owners [][]byte) (hash uint64) {
	for seat, owner := range owners {
		if len(owner) > 0 {
			hash = digest.Chain(hash+uint64(seat), digest.State(owner)) | 1
		}
	}
	return hash
}

// Owned returns, as bits, the seats of a saved match that were own's. Where both name a person, that decides.
func Owned(owners [][]byte, own []byte) (seats uint64) {
	var none [markSize]byte
	for seat, owner := range owners {
		if len(owner) != 2*markSize || own == nil {
			continue
		}
		ours, theirs := own[markSize:], owner[markSize:]
		if bytes.Equal(ours, none[:]) || bytes.Equal(theirs, none[:]) {
			ours, theirs = own[:markSize], owner[:markSize]
		}
		if bytes.Equal(ours, theirs) && !bytes.Equal(ours, none[:]) {
			seats |= 1 << seat
		}
	}
	return seats
}

// Arrange moves each peer to the seats that it owns, as far as it has come with as many. The rest
// stay where they are if they can, and else take the places of those who have moved.
func Arrange(arrived []tandem.PeerID, owned func(tandem.PeerID) uint64) []tandem.PeerID {
	seats, waiting := slices.Repeat([]tandem.PeerID{tandem.NoPeer}, len(arrived)), slices.Clone(arrived)
	deal := func(suits func(peer tandem.PeerID, from, to int) bool) {
		for from, peer := range waiting {
			for to := 0; peer != tandem.NoPeer && to < len(seats); to++ {
				if seats[to] == tandem.NoPeer && suits(peer, from, to) {
					seats[to], waiting[from], peer = peer, tandem.NoPeer, tandem.NoPeer
				}
			}
		}
	}
	deal(func(peer tandem.PeerID, _, to int) bool { return owned(peer)>>to&1 != 0 })
	deal(func(_ tandem.PeerID, from, to int) bool { return from == to })
	deal(func(_ tandem.PeerID, _, to int) bool { return arrived[to] != tandem.NoPeer })
	return seats
}

// Valid reports whether seats has the same peers as arrived, each as often.
func Valid(arrived, seats []tandem.PeerID) bool {
	return slices.Equal(slices.Sorted(slices.Values(arrived)), slices.Sorted(slices.Values(seats)))
}

// Roster returns first, a roster before any frame, with its members on these seats.
func Roster(first wire.Roster, seats []tandem.PeerID) wire.Roster {
	places := first.Seats
	first.Seats = nil
	for _, peer := range seats {
		first.Seats = append(first.Seats, places[slices.IndexFunc(places, func(place wire.Seat) bool { return place.Peer == peer })])
	}
	return first
}
