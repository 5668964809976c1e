package turn

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// A player's commands in the log are notes: a kind, the frame on which the turn
// began, and a body. A disclosure's orders follow it as commands of their own.
const (
	commitment = 1 // the body is a digest
	disclosure = 2 // a salt, and the number of orders as a uint16
	lostTime   = 3 // how many frames' worth of planning have passed without frames, as a uint32

	noteHead  = 1 + 8
	saltSize  = 16
	maxOrders = 4000
)

func note(kind byte, turn tandem.Frame, body ...byte) []byte {
	return append(binary.LittleEndian.AppendUint64([]byte{kind}, uint64(turn)), body...)
}

// digest covers the turn and the player, so that nobody can copy another's commitment.
func digest(turn tandem.Frame, p tandem.Player, salt [saltSize]byte, list []byte) [sha256.Size]byte {
	return sha256.Sum256(append(append(note(byte(p), turn), salt[:]...), list...))
}

// read takes one of p's commands from the log, and reports whether it is allowed.
func (r *referee) read(p tandem.Player, command []byte) bool {
	s := &r.Seats[p]
	if s.Coming > 0 {
		s.Coming--
		if !s.Disclosing {
			return true // they were refused with their note
		}
		s.List = wire.AppendCommand(s.List, command)
		return r.finishDisclosure(p)
	}
	if len(command) < noteHead {
		return false
	}
	thisTurn := tandem.Frame(binary.LittleEndian.Uint64(command[1:])) == r.Began
	timely, body := thisTurn && s.ToMove, command[noteHead:]
	switch {
	case command[0] == commitment && len(body) == sha256.Size:
		if timely = timely && r.Stage == planning && r.Sealed && !s.Fixed; timely {
			s.Fixed, s.Digest = true, [sha256.Size]byte(body)
		}
		return timely
	case command[0] == lostTime && len(body) == 4:
		if thisTurn && r.Stage == planning {
			s.Lost = max(s.Lost, int64(binary.LittleEndian.Uint32(body)))
		}
		return true
	case command[0] == disclosure && len(body) == saltSize+2:
		s.Coming = binary.LittleEndian.Uint16(body[saltSize:])
		due := r.Stage == planning && !r.Sealed && !s.Fixed || r.Stage == disclosing && s.Fixed && !s.Known
		s.Disclosing = timely && due && s.Coming <= maxOrders
		if s.Disclosing {
			s.Salt, s.List = [saltSize]byte(body), nil
		}
		return s.Disclosing && r.finishDisclosure(p)
	}
	return false
}

func (r *referee) finishDisclosure(p tandem.Player) bool {
	s := &r.Seats[p]
	if s.Coming > 0 && len(s.List) <= wire.MaxBatch {
		return true
	}
	valid := len(s.List) <= wire.MaxBatch && (!r.Sealed || digest(r.Began, p, s.Salt, s.List) == s.Digest)
	s.Disclosing, s.Fixed, s.Known = false, true, true
	if !valid {
		s.List = nil
	}
	return valid
}
