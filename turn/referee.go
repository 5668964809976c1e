package turn

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/state"
)

// referee runs the turns. It sees the same lockstep frames on every peer, and counts
// time in them, so all agree on which orders came in time.
type referee struct {
	turnState

	ordered     Ordered
	phased      Phased
	rate, limit int64 // limit is in frames
	orders      [][][]byte
}

type stage uint8

const (
	unbegun stage = iota
	running
	planning
	disclosing
)

// turnState is the referee's state, which a late joiner needs beside the game's.
type turnState struct {
	Stage  stage
	Sealed bool         // several move, so they commit first
	Began  tandem.Frame // names the turn
	Waited int64        // frames of this stage, without pauses
	Lost   int64        // frames' worth of planning that are agreed to have passed without frames
	Seats  []seat
}

type seat struct {
	Present bool  // on the last frame
	Kept    bool  // for an absent owner, for whom turns with a time limit wait
	Lost    int64 // as this player reports it

	ToMove bool
	Fixed  bool // the orders can no longer change
	Known  bool // and are in List
	Digest [sha256.Size]byte
	Salt   [saltSize]byte
	List   []byte

	Coming     uint16 // commands that belong to the last disclosure
	Disclosing bool   // and are wanted
}

// awaited reports whether the turn needs this seat's orders.
func (s *seat) awaited() bool { return s.ToMove && (s.Present || s.Kept) }

const (
	// disclosureSeconds keeps a player who has committed from holding up the turn.
	disclosureSeconds = 30
	// emptySeconds is the length of a turn in which nobody is awaited.
	// The game then sees who is absent, and can wait on, pass or forfeit.
	emptySeconds = 1
)

func newReferee(game tandem.Game, match tandem.Match, limit time.Duration) *referee {
	players, rate := len(match.Seats), time.Duration(match.Rate)
	r := &referee{
		turnState: turnState{Seats: make([]seat, players)}, rate: int64(rate), limit: int64((limit*rate + time.Second - 1) / time.Second),
		orders: make([][][]byte, players),
	}
	r.ordered, _ = tandem.As[Ordered](game)
	r.phased, _ = tandem.As[Phased](game)
	return r
}

func (r *referee) Waiting() bool { return r.Stage >= planning }

func (r *referee) duration(frames int64) time.Duration {
	return time.Duration(frames) * time.Second / time.Duration(r.rate)
}

func (r *referee) Vacate(p tandem.Player, reason tandem.Reason) {
	r.Seats[p].Kept = r.limit > 0 && (reason == tandem.Quit || reason == tandem.TimedOut)
}

func (r *referee) phase() Phase {
	if r.phased == nil {
		return Planning
	}
	return r.phased.Phase()
}

func (r *referee) moves(p tandem.Player) bool { return r.ordered == nil || r.ordered.ToMove(p) }

func (r *referee) Rule(f tandem.Frame, inputs []tandem.Input, paused bool, emit func(tandem.Event)) bool {
	tell := func(kind tandem.EventKind, p int) {
		emit(tandem.Event{Kind: kind, Frame: f, Peer: tandem.NoPeer, Player: tandem.Player(p)})
	}
	if !r.Waiting() && !paused && r.phase() == Planning {
		r.begin(f)
		tell(tandem.TurnBegan, 0)
	} else if r.Stage == unbegun && !paused {
		r.Stage = running
	}
	for p := range inputs {
		if s := &r.Seats[p]; inputs[p].Present {
			s.Present, s.Kept = true, false
		} else {
			*s = seat{ToMove: s.ToMove, Kept: s.Kept} // whoever takes the seat starts afresh
		}
		for _, command := range inputs[p].Commands {
			if !r.read(tandem.Player(p), command) {
				tell(tandem.CommandRefused, p)
			}
		}
		inputs[p].Data, inputs[p].Commands = nil, nil
	}
	if paused || !r.Waiting() {
		return !paused
	}
	r.Waited++
	if r.Stage == planning && r.planned() {
		r.Stage, r.Waited = disclosing, 0
	}
	undisclosed := slices.ContainsFunc(r.Seats, func(s seat) bool { return s.Fixed && !s.Known })
	if r.Stage == planning || undisclosed && r.Waited < disclosureSeconds*r.rate {
		return false
	}
	for p := range r.Seats {
		s := &r.Seats[p]
		if s.Known {
			inputs[p].Commands = r.split(p)
		} else if s.awaited() {
			tell(tandem.TurnMissed, p)
		}
		*s = seat{Present: s.Present, Kept: s.Kept, Coming: s.Coming}
	}
	r.Stage = running
	tell(tandem.TurnEnded, 0)
	return true
}

func (r *referee) begin(f tandem.Frame) {
	movers := 0
	for p := range r.Seats {
		r.Seats[p].ToMove = r.moves(tandem.Player(p))
		if r.Seats[p].ToMove {
			movers++
		}
	}
	r.Stage, r.Sealed, r.Began, r.Waited, r.Lost = planning, movers > 1, f, 0, 0
}

// planned reports whether planning is over.
func (r *referee) planned() bool {
	movers, fixed, away := 0, 0, false
	for _, s := range r.Seats {
		if s.awaited() {
			movers++
		}
		if s.Fixed {
			fixed++
		}
		away = away || s.awaited() && !s.Present
	}
	// Each player's own clock ends its time. For one who is away, it takes everyone's.
	r.Lost = max(r.Lost, r.leastLost(func(_ tandem.Player, s *seat) bool { return away || s.ToMove && !s.Fixed }))
	timeIsUp := r.limit > 0 && r.Waited+r.Lost >= r.limit
	waitsForAnyone := movers == 0 && r.Waited < emptySeconds*r.rate
	return timeIsUp || fixed == movers && !waitsForAnyone
}

// leastLost is the least lost time that some of the present players report, or 0 if there are none.
func (r *referee) leastLost(counts func(tandem.Player, *seat) bool) (lost int64) {
	found := false
	for p := range r.Seats {
		if s := &r.Seats[p]; s.Present && counts(tandem.Player(p), s) && (!found || s.Lost < lost) {
			lost, found = s.Lost, true
		}
	}
	return min(lost, r.limit)
}

func (r *referee) split(p int) [][]byte {
	orders := r.orders[p][:0]
	for list := r.Seats[p].List; len(list) > 0; {
		var order []byte
		order, list = wire.NextCommand(list)
		orders = append(orders, order)
	}
	r.orders[p] = orders
	if len(orders) == 0 {
		return nil
	}
	return slices.Clip(orders)
}

func turnCodec() *state.Codec[turnState] {
	codec, err := state.NewCodec[turnState]()
	if err != nil {
		panic(err) // the type is ours
	}
	return codec
}

func (r *referee) AppendTurn(dst []byte) []byte { return turnCodec().Append(dst, &r.turnState) }

func (r *referee) LoadTurn(src []byte) error {
	var loaded turnState
	if err := turnCodec().Load(&loaded, src); err != nil {
		return fmt.Errorf("the turn's state: %w", err)
	}
	inRange := func(frames int64) bool { return frames >= 0 && frames <= wire.MaxFrame }
	if loaded.Stage > disclosing || !inRange(loaded.Waited) || !inRange(loaded.Lost) || len(loaded.Seats) != len(r.Seats) || slices.ContainsFunc(loaded.Seats, func(s seat) bool { return !wire.ValidCommands(s.List) }) {
		return errors.New("the turn's state does not fit this match")
	}
	r.turnState = loaded
	return nil
}
