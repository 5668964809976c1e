package wire

import (
	"crypto/ed25519"
	"encoding/binary"
	"math"

	"github.com/tandem/tandem"
)

// Controls are the parts of an entry that steer the match.
type Controls byte

const (
	Pause Controls = 1 << iota
	Resume
	Finish

	hasJoin  = 1 << 3
	hasBatch = 1 << 4
)

const (
	// MaxInline is the most bytes of command list that travel inside an entry.
	MaxInline = 512
	// MaxBatch is the most bytes in any command list: one command of the largest size.
	MaxBatch = tandem.MaxCommand + 3
	// MaxLead is the most frames between a Join and its taking effect.
	MaxLead = 2 * tandem.MaxRate

	maxSentExtra = MaxInline + 80
)

// Extra is what happens on one frame of an occupied seat, beside held input.
type Extra struct {
	Controls Controls
	HasJoin  bool
	Join     Join
	Batch    BatchID // unless 0, Commands travelled ahead under this id
	Commands []byte  // a list; see AppendCommand
}

// BatchID names a list of commands. Those of one seat rise: the high half is the
// member, and the low half counts from 1.
type BatchID uint64

// PublicKey recognises the owner of a seat. All zeros means that nobody can claim it.
type PublicKey [ed25519.PublicKeySize]byte

// Join gives seats to a new member.
type Join struct {
	Member Member // the number that it gets; the Join is void if that is taken
	Peer   tandem.PeerID
	Run    uint64
	Key    PublicKey
	Seats  uint64 // a bit each
	Lead   int    // it is present this many frames after the one that carries the Join
}

// Append appends the extra as a log holds it, which is nothing if it is empty.
func (x *Extra) Append(dst []byte) []byte {
	if x.Controls == 0 && !x.HasJoin && len(x.Commands) == 0 {
		return dst
	}
	at := len(dst)
	dst = append(dst, byte(x.Controls))
	if x.HasJoin {
		dst[at] |= hasJoin
		dst = x.Join.Append(dst)
	}
	if x.Batch != 0 {
		dst[at] |= hasBatch
		dst = binary.AppendUvarint(dst, uint64(x.Batch))
	}
	return append(dst, x.Commands...)
}

// ReadExtra decodes an extra that a log or a parsed packet holds.
func ReadExtra(extra []byte) Extra {
	if len(extra) == 0 {
		return Extra{}
	}
	r := newReader(extra)
	return r.extra()
}

// Sent returns the part of a logged extra that goes into a packet.
func Sent(extra []byte) []byte {
	if x := ReadExtra(extra); x.Batch != 0 {
		return extra[:len(extra)-len(x.Commands)]
	}
	return extra
}

// InlineCommands returns the list of an extra that has nothing else, and otherwise nil.
// Another list may be appended to such an extra.
func InlineCommands(extra []byte) []byte {
	if len(extra) < 2 || extra[0] != 0 {
		return nil
	}
	return extra[1:]
}

func (r *reader) extra() (x Extra) {
	flags := r.Byte()
	r.Require(flags < 2*hasBatch)
	x.Controls, x.HasJoin = Controls(flags)&(Pause|Resume|Finish), flags&hasJoin != 0
	if x.HasJoin {
		x.Join = r.join()
	}
	if flags&hasBatch != 0 {
		x.Batch = BatchID(r.Uvarint(math.MaxUint64))
		r.Require(x.Batch != 0)
	}
	x.Commands = r.Tail()
	return x
}

func validSent(extra []byte) bool {
	r := newReader(extra)
	x := r.extra()
	return !r.Failed() && ValidCommands(x.Commands) && (x.Batch == 0 || len(x.Commands) == 0)
}

// Append appends the join.
func (j *Join) Append(dst []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(appendPeer(appendCount(dst, j.Member), j.Peer), j.Run)
	return appendCount(binary.AppendUvarint(append(dst, j.Key[:]...), j.Seats), j.Lead)
}

// ParseJoin decodes the body of an Admit message.
func ParseJoin(body []byte) (Join, error) {
	r := newReader(body)
	join := r.join()
	return join, r.end()
}

func (r *reader) join() Join {
	j := Join{Member: r.member(), Peer: r.peer(), Run: r.Uint64(), Key: r.key(), Seats: r.Uvarint(math.MaxUint64), Lead: r.Count(MaxLead)}
	r.Require(j.Peer != tandem.NoPeer && j.Run != 0 && j.Seats != 0 && j.Lead > 0)
	return j
}

func (r *reader) key() (key PublicKey) {
	copy(key[:], r.Take(len(key)))
	return key
}
