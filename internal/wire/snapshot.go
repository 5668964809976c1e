package wire

import (
	"encoding/binary"

	"github.com/klauspost/compress/snappy"
	"github.com/zeebo/xxh3"

	"github.com/tandem/tandem"
)

// Snapshot is all that a peer needs to carry on from a confirmed frame.
type Snapshot struct {
	Frame     tandem.Frame // the next to run
	Chain     uint64
	Roster    Roster
	Last      [][]byte // each seat's held input on the frame before
	TurnState []byte   `json:"Ruling"` // the state of the turn, if the players take turns
	Packed    []byte   // the state; see Pack
}

const maxTurnState = 8 << 20 // every player's orders

// Roster is who sits where, as of some frame.
type Roster struct {
	Seats  []Seat
	Known  Member // the number of the next member to enter
	Paused bool
}

// Seat describes its holder or, while it is vacant, its last one.
type Seat struct {
	Peer   tandem.PeerID
	Member Member
	Run    uint64
	Key    PublicKey
	From   tandem.Frame // the holder's first frame, which may be yet to come
	Vacant bool
	Reason tandem.Reason // why it is vacant; 0 if it was never taken
}

// Append appends the snapshot.
func (s *Snapshot) Append(dst []byte) []byte {
	le := binary.LittleEndian
	dst = le.AppendUint64(appendCount(dst, s.Frame), s.Chain)
	dst = appendCount(appendBool(appendCount(dst, s.Roster.Known), s.Roster.Paused), len(s.Roster.Seats))
	for i, seat := range s.Roster.Seats {
		dst = append(le.AppendUint64(appendCount(appendPeer(dst, seat.Peer), seat.Member), seat.Run), seat.Key[:]...)
		dst = appendBytes(appendCount(appendBool(appendCount(dst, seat.From), seat.Vacant), seat.Reason), s.Last[i])
	}
	return append(appendBytes(dst, s.TurnState), s.Packed...)
}

// ParseSnapshot decodes a snapshot, but does not unpack its state.
func ParseSnapshot(body []byte) (*Snapshot, error) {
	r := newReader(body)
	s := &Snapshot{Frame: r.frame(), Chain: r.Uint64(), Roster: Roster{Known: r.member(), Paused: r.Bool()}}
	for range r.Count(tandem.MaxPlayers) {
		seat := Seat{
			Peer: r.peer(), Member: r.member(), Run: r.Uint64(), Key: r.key(),
			From: r.frame(), Vacant: r.Bool(), Reason: tandem.Reason(r.Count(int(tandem.Kicked))),
		}
		hasKnownHolder := seat.Peer != tandem.NoPeer && seat.Member < s.Roster.Known
		r.Require(seat.From <= s.Frame+MaxLead && (seat.Vacant || hasKnownHolder))
		s.Roster.Seats, s.Last = append(s.Roster.Seats, seat), append(s.Last, r.Blob(tandem.MaxInput))
	}
	s.TurnState, s.Packed = r.Blob(maxTurnState), r.Tail()
	return s, r.end()
}

// Pack compresses a state and adds its hash.
func Pack(state []byte) []byte { return PackInto(nil, state) }

// PackInto is Pack in the memory of room, if that is large enough.
func PackInto(room, state []byte) []byte {
	if size := snappy.MaxEncodedLen(len(state)) + 8; cap(room) < size {
		room = make([]byte, size+size/8)
	}
	return binary.LittleEndian.AppendUint64(snappy.Encode(room[:cap(room)], state), xxh3.Hash(state))
}

// Unpack returns the state that Pack was given.
func Unpack(packed []byte) ([]byte, error) { return UnpackInto(nil, packed, tandem.MaxState) }

// UnpackInto is Unpack in the memory of room, for up to limit bytes.
func UnpackInto(room, packed []byte, limit int) ([]byte, error) {
	const maxRatio = 22 // Snappy's best is 64 bytes from 3
	end := len(packed) - 8
	if end < 0 {
		return nil, ErrMalformed
	}
	if size, err := snappy.DecodedLen(packed[:end]); err != nil || size > limit || size/maxRatio > end {
		return nil, ErrMalformed
	}
	state, err := snappy.DecodeStrict(room[:cap(room)], packed[:end])
	if err != nil || xxh3.Hash(state) != binary.LittleEndian.Uint64(packed[end:]) {
		return nil, ErrMalformed
	}
	return state, nil
}
