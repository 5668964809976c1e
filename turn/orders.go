package turn

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// ErrNotToMove means that the turn does not wait for this player's orders: it is
// another's, or they have been given, or planning is over.
var ErrNotToMove = errors.New("not this player's turn")

// A player's commands in the log are notes: a kind, the frame on which the turn
// began, and a body. A disclosure's orders follow it as commands of their own.
const (
	commitment = 1 // the body is a digest
	disclosure = 2 // a salt, and the number of orders as a uint16

	noteHead  = 1 + 8
	saltSize  = 16
	maxOrders = 4000
)

// plan is a local player's orders.
type plan struct {
	made  bool
	turn  tandem.Frame
	salt  [saltSize]byte
	list  []byte
	count uint16
}

func note(kind byte, turn tandem.Frame, body ...byte) []byte {
	return append(binary.LittleEndian.AppendUint64([]byte{kind}, uint64(turn)), body...)
}

// digest covers the turn and the player, so that nobody can copy another's commitment.
func digest(turn tandem.Frame, p tandem.Player, salt [saltSize]byte, list []byte) [sha256.Size]byte {
	return sha256.Sum256(append(append(note(byte(p), turn), salt[:]...), list...))
}

// Submit implements the engine's Referee.
func (r *referee) Submit(p tandem.Player, order []byte) error { return r.play(p, [][]byte{order}) }

func (r *referee) play(p tandem.Player, orders [][]byte) error {
	if err := r.queue.Plays(p); err != nil {
		return err
	}
	if len(orders) > maxOrders {
		return &tandem.LimitError{What: "number of orders", Got: len(orders), Max: maxOrders}
	}
	next := plan{made: true, turn: r.Began, count: uint16(len(orders))}
	for _, order := range orders {
		if len(order) > tandem.MaxCommand {
			return &tandem.LimitError{What: "size of the order", Got: len(order), Max: tandem.MaxCommand}
		}
		next.list = wire.AppendCommand(next.list, order)
		if len(next.list) > wire.MaxBatch {
			return &tandem.LimitError{What: "size of the orders with their lengths", Got: len(next.list), Max: wire.MaxBatch}
		}
	}
	if !r.awaits(p) {
		return fmt.Errorf("player %d: %w", p, ErrNotToMove)
	}
	if r.Stage == unbegun {
		r.plans[p] = next // sent when the first turn begins
		return nil
	}
	return r.send(p, next)
}

func (r *referee) send(p tandem.Player, next plan) (err error) {
	if r.Sealed {
		rand.Read(next.salt[:])
		sum := digest(r.Began, p, next.salt, next.list)
		err = r.queue.Enqueue(p, note(commitment, r.Began, sum[:]...))
	} else {
		err = r.disclose(p, &next)
	}
	next.turn = r.Began
	if err == nil {
		r.plans[p] = next
	}
	return err
}

func (r *referee) disclose(p tandem.Player, own *plan) error {
	// A disclosure must go out whole, or the next would be taken for its orders.
	if commands, bytes := r.queue.Waiting(); commands+int(own.count) >= tandem.MaxWaitingCommands || bytes > tandem.MaxWaitingBytes/2 {
		return tandem.ErrBusy
	}
	err := r.queue.Enqueue(p, binary.LittleEndian.AppendUint16(note(disclosure, r.Began, own.salt[:]...), own.count))
	for list := own.list; len(list) > 0 && err == nil; {
		var order []byte
		order, list = wire.NextCommand(list)
		err = r.queue.Enqueue(p, order)
	}
	return err
}

// awaits reports whether p may still give orders, as far as this peer knows.
func (r *referee) awaits(p tandem.Player) bool {
	if p < 0 || int(p) >= len(r.Seats) || r.plans[p].made {
		return false
	}
	if r.Stage == unbegun {
		return r.phase() == Planning && r.moves(p)
	}
	return r.Stage == planning && r.present[p] && r.Seats[p].ToMove && !r.Seats[p].Fixed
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
	timely, body := tandem.Frame(binary.LittleEndian.Uint64(command[1:])) == r.Began && s.ToMove, command[noteHead:]
	switch {
	case command[0] == commitment && len(body) == sha256.Size:
		if timely = timely && r.Stage == planning && r.Sealed && !s.Fixed; timely {
			s.Fixed, s.Digest = true, [sha256.Size]byte(body)
		}
		return timely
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
