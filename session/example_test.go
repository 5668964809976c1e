package session_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/state"
)

type bell struct{ Frames int32 }

func (b *bell) Step(t *tandem.Tick) {
	if b.Frames++; b.Frames == 3 {
		t.Emit(tandem.Effect{Kind: 1})
	}
}

func (b *bell) Over() bool { return b.Frames == 5 }

// loop is a front end for a session of any mode.
func loop(s *session.Session) error {
	defer s.Close()
	for now := time.Now(); ; now = now.Add(time.Second / 60) {
		err := s.Update(now)
		for _, effect := range s.Effects() {
			if effect.Status == tandem.EffectAppeared {
				fmt.Println("ring on frame", effect.Frame)
			}
		}
		for _, event := range s.Events() {
			fmt.Println(event)
		}
		if err != nil {
			return err
		}
	}
}

func Example() {
	game, err := state.Game(&bell{})
	if err != nil {
		log.Fatal(err)
	}
	s, err := lockstep.New(game, lockstep.Config{Match: tandem.Match{Rate: 60, Seats: []tandem.PeerID{0}}})
	if err != nil {
		log.Fatal(err)
	}
	if err := loop(s); !errors.Is(err, tandem.ErrEnded) {
		log.Fatal(err)
	}
	// Output:
	// frame 0: started
	// ring on frame 2
	// frame 4: finished
}
