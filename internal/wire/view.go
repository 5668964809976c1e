package wire

import (
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
)

// Member numbers the runs that have held seats in a match, in order of entry.
type Member uint32

// Members is a set, in rising order.
type Members []Member

// maxMembers allows each seat a holder and one that is still leaving it.
const maxMembers = 2 * tandem.MaxPlayers

// Cause is why a member was lost. Where peers differ, the highest wins.
type Cause uint8

const (
	CauseUnknown  Cause = iota
	CauseSilent         // the sender stopped hearing it; not final, since another peer may still hear it
	CauseExpelled       // it lost touch with a peer that others hear; final
	CauseQuit
	CauseKicked
)

// View is a peer's account of who is still in the match.
type View struct {
	Known Member  // the sender knows of the members before this one
	Alive Members // and listens to these, itself included
	Wants []Want  // in seat order
}

// Want asks for a lost member's entries.
type Want struct {
	Seat  tandem.Player
	Held  tandem.Frame // the sender has the entries before this frame
	Cause Cause
}

// Append appends the set.
func (m Members) Append(dst []byte) []byte {
	dst = appendCount(dst, len(m))
	for _, member := range m {
		dst = appendCount(dst, member)
	}
	return dst
}

// ParseMembers decodes a dismissal's body.
func ParseMembers(body []byte) (Members, error) {
	r := newReader(body)
	members := r.members(nil)
	return members, r.end()
}

func (r *reader) member() Member { return Member(r.Uvarint(math.MaxUint32)) }

func (r *reader) members(dst Members) Members {
	for i := range r.Count(maxMembers) {
		dst = append(dst, r.member())
		r.Require(i == 0 || dst[i] > dst[i-1])
	}
	return dst
}

func (v *View) append(dst []byte, base tandem.Frame) []byte {
	dst = appendCount(v.Alive.Append(appendCount(dst, v.Known)), len(v.Wants))
	for _, want := range v.Wants {
		dst = appendCount(binary.AppendVarint(appendCount(dst, want.Seat), int64(want.Held-base)), want.Cause)
	}
	return dst
}

func (v *View) parse(r *reader, base tandem.Frame) {
	v.Known, v.Alive, v.Wants = r.member(), r.members(v.Alive[:0]), v.Wants[:0]
	for i := range r.Count(tandem.MaxMeshPlayers) {
		v.Wants = append(v.Wants, Want{
			Seat:  tandem.Player(r.Count(tandem.MaxPlayers - 1)),
			Held:  r.frameNear(base),
			Cause: Cause(r.Count(int(CauseKicked))),
		})
		r.Require(i == 0 || v.Wants[i].Seat > v.Wants[i-1].Seat)
	}
}
