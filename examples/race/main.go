// Race is the README's game: two machines, and the first to 100 steps wins.
package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/state"
)

type Race struct{ Steps [2]int32 }

func (r *Race) Step(t *tandem.Tick) { // the same on every machine
	for p, in := range t.Inputs {
		r.Steps[p] += int32(len(in.Data))
	}
}

func (r *Race) Over() bool { return max(r.Steps[0], r.Steps[1]) >= 100 }

func readPad(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
	return append(dst, make([]byte, rand.IntN(3))...) // stands in for a controller
}

func main() {
	var race Race
	conn := must(p2p.Join(context.Background(), p2p.Config{Server: os.Args[1], Room: "track", Game: "race", Rate: 60, Players: 2}))
	defer conn.Close()
	s := must(rollback.New(must(state.Game(&race)), rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: readPad}))
	var err error
	for frames := time.Tick(time.Second / 60); err == nil; {
		err = s.Update(<-frames) // then draw race
	}
	fmt.Println(race.Steps, err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
