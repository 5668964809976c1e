// Tug is the smallest whole game: two machines pull on a rope until one wins.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/rng"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

// Tug is the whole state of the game.
type Tug struct {
	Rope   fixed.Num
	Frames int32
	Luck   rng.Rand
}

// Step may use nothing but the state and t.
func (g *Tug) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		if len(in.Data) > 0 && in.Data[0] == 1 {
			g.Rope = g.Rope.Add(g.Luck.Fixed().Mul(fixed.FromInt(2*p - 1)))
		}
	}
	g.Frames++
}

// Over finishes the match, on the same frame everywhere.
func (g *Tug) Over() bool { return g.Frames == 120 }

func newGame(m tandem.Match) (tandem.Game, error) { return state.Game(&Tug{Luck: rng.New(m.Seed)}) }

// readPad stands in for a controller. Unlike Step, it may do anything.
func readPad(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
	return append(dst, byte(rand.IntN(2)))
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: tug SERVER ROOM REPLAY")
	}
	conn := must(p2p.Join(context.Background(), p2p.Config{Server: os.Args[1], Room: os.Args[2], Game: "tug", Version: "1", Rate: 60, Players: 2}))
	defer conn.Close()
	game, file := must(newGame(conn.Match())), must(replay.Create(os.Args[3]))
	options := conn.Options()
	options.Conduct = tandem.Conduct{Kick: tandem.Nobody, Pause: tandem.Nobody, Finish: tandem.Nobody} // the other may be a stranger
	s := must(rollback.New(game, rollback.Config{Match: conn.Match(), Transport: conn, Options: options, Input: readPad, Record: file}))

	var err error
	for ticks := time.Tick(time.Second / 60); err == nil; {
		err = s.Update(<-ticks)
		for _, event := range s.Events() {
			if event.Report != nil { // a desync is an event, and the match goes on
				log.Print(event)
			}
		}
		// Draw the game here.
	}
	if !errors.Is(err, tandem.ErrEnded) {
		log.Print(err)
	}
	if err := errors.Join(s.Close(), file.Close()); err != nil {
		log.Fatal(err)
	}

	tug, _ := tandem.As[*Tug](game)
	report := must(replay.Verify(must(os.Open(os.Args[3])), newGame))
	fmt.Printf("the rope is at %v after %d verified frames\n", tug.Rope, report.Frames)
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
