package turn_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/turn"
)

// noughts is noughts and crosses. An order is the number of a square.
type noughts struct {
	Board [9]byte
	Moves uint8
}

func (g *noughts) ToMove(p tandem.Player) bool { return int(g.Moves%2) == int(p) }

// Step ignores a move that is not legal, so that the same player is asked again.
func (g *noughts) Step(t *tandem.Tick) {
	orders := t.Inputs[g.Moves%2].Commands
	if len(orders) == 1 && len(orders[0]) == 1 && orders[0][0] < 9 && g.Board[orders[0][0]] == '.' {
		g.Board[orders[0][0]] = "XO"[g.Moves%2]
		g.Moves++
	}
}

func (g *noughts) Over() bool {
	for _, line := range [...][3]int{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}} {
		if mark := g.Board[line[0]]; mark != '.' && mark == g.Board[line[1]] && mark == g.Board[line[2]] {
			return true
		}
	}
	return g.Moves == 9
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Two players, each of whom takes the first free square, play over a lossy link.
func Example() {
	network := netsim.New(1, netsim.Link{Delay: 40 * time.Millisecond, Loss: 0.1})
	match := tandem.Match{Game: "noughts", Rate: 10, Seats: []tandem.PeerID{0, 1}}
	var games [2]noughts
	var sessions [2]*turn.Session
	for i, peer := range match.Seats {
		copy(games[i].Board[:], ".........")
		sessions[i] = must(turn.New(must(state.Game(&games[i])), turn.Config{Match: match, Transport: network.Endpoint(peer), TimeLimit: time.Minute}))
	}

	for playing := true; playing; network.Advance(time.Second / 60) {
		playing = false
		for i, s := range sessions {
			playing = s.Update(network.Now()) == nil || playing
			if p := tandem.Player(i); s.ToMove(p) {
				if err := s.Submit(p, []byte{byte(bytes.IndexByte(games[i].Board[:], '.'))}); err != nil {
					log.Fatal(err)
				}
			}
		}
	}
	board := games[1].Board
	fmt.Printf("%s\n%s\n%s\n", board[:3], board[3:6], board[6:])
	// Output:
	// XOX
	// OXO
	// X..
}
