package authority

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/agenda"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// ErrFull means that the server has no seat for this client. It is also a
// [tandem.ErrRefused].
var ErrFull = fmt.Errorf("%w: the server is full", tandem.ErrRefused)

// Spectator stands for all who watch, where a function of a [ServerConfig] asks what a player may know.
const Spectator tandem.Player = -1

// nobody is the Player of an event that no seat caused.
const nobody tandem.Player = -1

// Phase is a part of a match. Frames run only while it is Playing.
type Phase uint8

const (
	Connecting Phase = iota // a client has yet to hear of a match
	Waiting                 // for players; see [Phases]
	Loading                 // for the players' levels
	Playing
	Planning // for the orders of a turn; see [Turns]
	Paused
	Over
)

func (p Phase) String() string {
	names := [...]string{"connecting", "waiting", "loading", "playing", "planning", "paused", "over"}
	if int(p) >= len(names) {
		return fmt.Sprintf("phase %d", p)
	}
	return names[p]
}

// Seat is who has one of a match's.
type Seat struct {
	Peer     tandem.PeerID // who plays it, or NoPeer; the server's id for its own players and bots
	Bot      bool          // the server plays it until a client comes
	Loading  bool          // its client has yet to load
	Away     bool          // in turns: its owner has no link, and is still waited for
	Identity string        // from the ticket of the last client to have it; on the server only
}

func publicSeats(seats []serverwire.Seat) (public []Seat) {
	for _, s := range seats {
		public = append(public, Seat{Peer: s.Peer, Bot: s.Bot, Loading: s.Loading, Away: s.Away})
	}
	return public
}

// Stats are a server's or a client's figures. Counts are totals.
type Stats struct {
	// On a client, a rollback is a snapshot that differed from the prediction.
	tandem.Stats

	Snapshots     int64 // sent, or received
	SnapshotBytes int64 // their size as deltas
	StateBytes    int64 // their size as whole states

	// On a server.
	LateInputs      int64 // frames on which a client's input had not come
	RefusedInputs   int64 // not allowed, too early, or unlike an earlier copy for the same frame
	RefusedCommands int64
	Spectators      int // now

	// On a client with a Position.
	Corrections                    int64   // rollbacks that moved the player
	TotalCorrection, MaxCorrection float64 // how far
}

func (s *Stats) countSnapshot(size, whole int) {
	s.Snapshots, s.SnapshotBytes, s.StateBytes = s.Snapshots+1, s.SnapshotBytes+int64(size), s.StateBytes+int64(whole)
}

// timeouts are a Config's InterruptAfter and DropAfter, with the defaults filled in.
type timeouts struct{ interrupt, drop time.Duration }

func newTimeouts(interrupt, drop time.Duration) (timeouts, error) {
	if interrupt < 0 || drop < 0 {
		return timeouts{}, errors.New("InterruptAfter and DropAfter must not be negative")
	}
	return timeouts{cmp.Or(interrupt, 500*time.Millisecond), cmp.Or(drop, 5*time.Second)}, nil
}

// checkSubmit says whether a command may join those that are waiting.
func checkSubmit(command []byte, waiting, waitingBytes int) error {
	if err := limit.Within("size of a command", len(command), 0, tandem.MaxCommand); err != nil {
		return err
	}
	return checkRoom(waiting, waitingBytes+len(command))
}

// checkRoom says whether one more may join so many that are waiting, and make so many bytes.
func checkRoom(waiting, size int) error {
	if waiting >= tandem.MaxWaitingCommands || size > tandem.MaxWaitingBytes {
		return tandem.ErrBusy
	}
	return nil
}

// checkFrame says whether a command may choose f.
func checkFrame(f tandem.Frame, turns bool) error {
	if turns {
		return agenda.ErrTurns
	}
	return agenda.CheckFrame(f)
}

// listOrders joins those of a turn, within the limits of package turn.
func listOrders(orders [][]byte) (list []byte, err error) {
	const maxOrders = 4000
	if err := limit.Within("number of orders", len(orders), 0, maxOrders); err != nil {
		return nil, err
	}
	for _, order := range orders {
		if err := limit.Within("size of an order", len(order), 0, tandem.MaxCommand); err != nil {
			return nil, err
		}
		list = wire.AppendCommand(list, order)
		if err := limit.Within("size of the orders with their lengths", len(list), 0, wire.MaxBatch); err != nil {
			return nil, err
		}
	}
	return list, nil
}

// checkLocal says whether p is one of this machine's players.
func checkLocal(players []tandem.Player, p tandem.Player) error {
	if !slices.Contains(players, p) {
		return fmt.Errorf("player %d is not a local player", p)
	}
	return nil
}

var (
	errOver    = fmt.Errorf("%w: it is over", tandem.ErrNotAllowed)
	errNoTurns = fmt.Errorf("%w: it is not played in turns", tandem.ErrNotAllowed)
	errNoAdmin = fmt.Errorf("%w: this client is no admin", tandem.ErrNotAllowed)
)

// readInput calls a Config's Input, which may be nil.
func readInput(input func(tandem.Player, tandem.Frame, []byte) []byte, p tandem.Player, f tandem.Frame, dst []byte) ([]byte, error) {
	if input == nil {
		return nil, nil
	}
	data := input(p, f, dst[:0])
	return append(dst[:0], data...), limit.Within("size of an input", len(data), 0, tandem.MaxInput)
}
