// Package referee runs turns on a server. It needs no commitments, as orders go to nobody else. It is pure.
package referee

import (
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/turn"
)

// emptyTurn is the length of one in which no present player is to move. The game then sees who
// is absent, and can wait on, pass or forfeit.
const emptyTurn = time.Second

// State is what a saved match keeps of a turn.
type State struct {
	Planning bool
	Spent    time.Duration
	Seats    []Seat
}

// Seat is one player's part in a turn.
type Seat struct {
	ToMove, Given bool
	List          []byte
}

// Referee takes each player's orders once a turn, and gives them all to one Step.
type Referee struct {
	State
	limit   time.Duration
	ordered turn.Ordered
	phased  turn.Phased
}

// New returns a referee before the first turn. A limit of 0 means none.
func New(game tandem.Game, players int, limit time.Duration) *Referee {
	r := &Referee{State: State{Seats: make([]Seat, players)}, limit: limit}
	r.ordered, _ = tandem.As[turn.Ordered](game)
	r.phased, _ = tandem.As[turn.Phased](game)
	return r
}

// Load goes on with a saved turn.
func (r *Referee) Load(saved State) error {
	if len(saved.Seats) != len(r.Seats) || saved.Spent < 0 || slices.ContainsFunc(saved.Seats, func(s Seat) bool { return !wire.ValidCommands(s.List) }) {
		return errors.New("its turn does not fit this match")
	}
	r.State = saved
	return nil
}

// Begin starts a turn if the game wants one, and reports whether it did.
func (r *Referee) Begin() bool {
	if r.Planning || r.phased != nil && r.phased.Phase() != turn.Planning {
		return false
	}
	r.Planning, r.Spent = true, 0
	for p := range r.Seats {
		r.Seats[p] = Seat{ToMove: r.ordered == nil || r.ordered.ToMove(tandem.Player(p))}
	}
	return true
}

// Awaits reports whether p may give orders.
func (r *Referee) Awaits(p tandem.Player) bool {
	return r.Planning && r.Seats[p].ToMove && !r.Seats[p].Given
}

// Give keeps the list of orders of a player who is awaited.
func (r *Referee) Give(p tandem.Player, list []byte) { r.Seats[p].Given, r.Seats[p].List = true, list }

// Take removes p's orders, and appends them to dst.
func (r *Referee) Take(p tandem.Player, dst [][]byte) [][]byte {
	s := &r.Seats[p]
	dst = Split(dst, s.List)
	s.Given, s.List = false, nil
	return dst
}

// Split appends the orders of a valid list.
func Split(dst [][]byte, list []byte) [][]byte {
	for len(list) > 0 {
		var order []byte
		order, list = wire.NextCommand(list)
		dst = append(dst, order)
	}
	return dst
}

// Left is what remains of planning.
func (r *Referee) Left() (left time.Duration, limited bool) {
	return max(r.limit-r.Spent, 0), r.limit > 0
}

// End lets time pass, and reports whether that ends planning, and whose orders are then missing.
func (r *Referee) End(passed time.Duration, present func(tandem.Player) bool) (ended bool, missing []tandem.Player) {
	r.Spent += passed
	movers, waiting := 0, 0
	for p, s := range r.Seats {
		if s.ToMove && present(tandem.Player(p)) {
			if movers++; !s.Given {
				waiting++
			}
		}
	}
	timeIsUp := r.limit > 0 && r.Spent >= r.limit
	if !timeIsUp && (waiting > 0 || movers == 0 && r.Spent < emptyTurn) {
		return false, nil
	}
	for p := range tandem.Player(len(r.Seats)) {
		if r.Awaits(p) && present(p) {
			missing = append(missing, p)
		}
	}
	r.Planning = false
	return true, missing
}
