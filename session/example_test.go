package session_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/lockstep"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/rollback"
	"github.com/tandem/tandem/session"
	"github.com/tandem/tandem/state"
)

type bell struct{ Frames int32 }

func (b *bell) Step(t *tandem.Tick) {
	b.Frames++
	if b.Frames == 3 {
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

// attendance counts the frames that each player has played.
type attendance struct{ Frames [2]int32 }

func (a *attendance) Step(t *tandem.Tick) {
	for p, in := range t.Inputs {
		if in.Present {
			a.Frames[p]++
		}
	}
}

// enter makes one peer's session. In a real game, each is in a process of its own.
func enter(world *attendance, match tandem.Match, transport tandem.Transport, role tandem.Role) *session.Session {
	game, err := state.Game(world)
	if err != nil {
		log.Fatal(err)
	}
	s, err := rollback.New(game, rollback.Config{Match: match, Transport: transport, Options: tandem.Options{Role: role}})
	if err != nil {
		log.Fatal(err)
	}
	return s
}

// play runs sessions for some seconds of virtual time, and prints the first one's events.
func play(network *netsim.Network, seconds int, sessions ...*session.Session) {
	for range seconds * 60 {
		network.Advance(time.Second / 60)
		for _, s := range sessions {
			if err := s.Update(network.Now()); err != nil && !errors.Is(err, tandem.ErrEnded) {
				log.Fatal(err)
			}
		}
		for _, event := range sessions[0].Events() {
			fmt.Println("event:", event.Kind)
		}
	}
}

// A match begins with an empty seat, which a newcomer takes ten seconds later.
func Example_joining() {
	network := netsim.New(1, netsim.Link{Delay: 20 * time.Millisecond})
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{0, tandem.NoPeer}}
	var worlds [2]attendance
	first := enter(&worlds[0], match, network.Endpoint(0), tandem.Playing)
	play(network, 10, first)

	// The newcomer gives the Match as it began, and is sent the present state.
	newcomer := enter(&worlds[1], match, network.Endpoint(7), tandem.Joining)
	play(network, 2, first, newcomer)
	fmt.Println("the newcomer plays", newcomer.Players())
	fmt.Println("it has the first ten seconds:", worlds[1].Frames[0] > 600)
	// Output:
	// event: started
	// event: joined
	// the newcomer plays [1]
	// it has the first ten seconds: true
}

// A spectator follows a running match to its end. It has no seat, and nobody waits for it.
func Example_watching() {
	network := netsim.New(1, netsim.Link{Delay: 20 * time.Millisecond})
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{0, 1}}
	var worlds [3]attendance
	left := enter(&worlds[0], match, network.Endpoint(0), tandem.Playing)
	right := enter(&worlds[1], match, network.Endpoint(1), tandem.Playing)
	play(network, 10, left, right)

	spectator := enter(&worlds[2], match, network.Endpoint(7), tandem.Watching)
	play(network, 2, left, right, spectator)
	if err := left.Finish(); err != nil {
		log.Fatal(err)
	}
	play(network, 2, left, right, spectator)
	fmt.Println("the spectator plays", spectator.Players())
	fmt.Println("it saw the same end:", worlds[2] == worlds[0])
	// Output:
	// event: started
	// event: spectator joined
	// event: finished
	// the spectator plays []
	// it saw the same end: true
}

// One player pauses, and the other resumes. Both go on calling Update meanwhile.
func ExampleSession_Pause() {
	network := netsim.New(1, netsim.Link{Delay: 20 * time.Millisecond})
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{0, 1}}
	var worlds [2]attendance
	left := enter(&worlds[0], match, network.Endpoint(0), tandem.Playing)
	right := enter(&worlds[1], match, network.Endpoint(1), tandem.Playing)
	play(network, 1, left, right)

	if err := left.Pause(); err != nil {
		log.Fatal(err)
	}
	play(network, 1, left, right)
	before := worlds[0]
	play(network, 10, left, right)
	fmt.Println("both are paused:", left.Paused() && right.Paused())
	fmt.Println("the game stood still:", worlds[0] == before)

	if err := right.Resume(); err != nil {
		log.Fatal(err)
	}
	play(network, 1, left, right)
	// Output:
	// event: started
	// event: paused
	// both are paused: true
	// the game stood still: true
	// event: resumed
}
