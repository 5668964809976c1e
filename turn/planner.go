package turn

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/wire"
)

// ErrNotToMove means that the turn does not wait for this player's orders: it is
// another's, or they have been given, or planning is over.
var ErrNotToMove = errors.New("not this player's turn")

// planner is what one peer does in a turn. It reads the referee and never changes it, and
// acts on how things stand rather than on what happened, so a repair cannot mislead it.
type planner struct {
	referee *referee
	queue   play.Queue
	plans   []plan
	offline bool

	turn     tandem.Frame  // to which the rest belongs, or -1
	spent    time.Duration // on it by this peer's clock, without pauses
	cameLate bool          // it began before this peer had a seat
	claimed  int64         // the most lost time that has been reported
}

// plan is a local player's orders.
type plan struct {
	made                 bool
	early                bool // made before the first turn began
	committed, disclosed bool
	turn                 tandem.Frame
	salt                 [saltSize]byte
	list                 []byte
	count                uint16
}

// Submit implements the engine's Planner.
func (pl *planner) Submit(p tandem.Player, order []byte) error { return pl.play(p, [][]byte{order}) }

func (pl *planner) play(p tandem.Player, orders [][]byte) error {
	if err := pl.queue.Plays(p); err != nil {
		return err
	}
	if len(orders) > maxOrders {
		return &tandem.LimitError{What: "number of orders", Got: len(orders), Max: maxOrders}
	}
	next := plan{made: true, early: pl.referee.Stage == unbegun, turn: pl.referee.Began, count: uint16(len(orders))}
	for _, order := range orders {
		if len(order) > tandem.MaxCommand {
			return &tandem.LimitError{What: "size of the order", Got: len(order), Max: tandem.MaxCommand}
		}
		next.list = wire.AppendCommand(next.list, order)
		if len(next.list) > wire.MaxBatch {
			return &tandem.LimitError{What: "size of the orders with their lengths", Got: len(next.list), Max: wire.MaxBatch}
		}
	}
	if !pl.awaits(p) {
		return fmt.Errorf("player %d: %w", p, ErrNotToMove)
	}
	if err := pl.send(p, &next); err != nil {
		return err
	}
	pl.plans[p] = next
	return nil
}

// stands reports whether a plan is for the present turn, or for the first that is to come.
func (pl *planner) stands(own *plan) bool {
	return own.made && (own.early || pl.referee.Waiting() && own.turn == pl.referee.Began)
}

// awaits reports whether p may still give orders, as far as this peer knows.
func (pl *planner) awaits(p tandem.Player) bool {
	r := pl.referee
	if p < 0 || int(p) >= len(r.Seats) || pl.stands(&pl.plans[p]) {
		return false
	}
	if r.Stage == unbegun {
		return r.phase() == Planning && r.moves(p)
	}
	left, limited := pl.timeLeft()
	return r.Stage == planning && r.Seats[p].awaited() && !r.Seats[p].Fixed && (!limited || left > 0)
}

// send queues the note that the turn needs of a plan now, if any.
func (pl *planner) send(p tandem.Player, own *plan) (err error) {
	switch r := pl.referee; {
	case r.Stage == planning && r.Sealed && !own.committed:
		rand.Read(own.salt[:])
		sum := digest(r.Began, p, own.salt, own.list)
		err = pl.queue.Enqueue(p, note(commitment, r.Began, sum[:]...))
		own.committed = err == nil
	case own.disclosed:
	case r.Stage == planning && !r.Sealed, r.Stage == disclosing && r.Seats[p].Fixed:
		err = pl.disclose(p, own)
		own.disclosed = err == nil
	}
	return err
}

func (pl *planner) disclose(p tandem.Player, own *plan) error {
	// A disclosure must go out whole, or the next would be taken for its orders.
	if commands, bytes := pl.queue.WaitingOf(p); commands+int(own.count) >= tandem.MaxWaitingCommands || bytes > tandem.MaxWaitingBytes/2 {
		return tandem.ErrBusy
	}
	err := pl.queue.Enqueue(p, binary.LittleEndian.AppendUint16(note(disclosure, own.turn, own.salt[:]...), own.count))
	for list := own.list; len(list) > 0 && err == nil; {
		var order []byte
		order, list = wire.NextCommand(list)
		err = pl.queue.Enqueue(p, order)
	}
	return err
}

// Tend implements the engine's Planner.
func (pl *planner) Tend(elapsed time.Duration, owed tandem.Frame, paused bool) {
	r := pl.referee
	if !r.Waiting() {
		return
	}
	for _, p := range pl.queue.Seats() {
		own := &pl.plans[p]
		if own.early {
			own.early, own.turn = false, r.Began
		}
		if pl.stands(own) {
			_ = pl.send(p, own) // it is tried again, until the turn ends with TurnMissed
		}
	}
	if r.limit > 0 && !pl.offline {
		pl.keepTime(elapsed, int64(owed), paused)
	}
}

// Unplayed implements the engine's Planner.
func (pl *planner) Unplayed() (orders int) {
	for p := range pl.plans {
		if own := &pl.plans[p]; pl.stands(own) {
			orders += int(own.count)
		}
	}
	return orders
}
