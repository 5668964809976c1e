//go:build !js

// Command drive plays a seat of `arena --mode local --headless --ipc NAME` from
// another process: it walks a square, and prints where the game has it at each corner.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

const sideFrames = rules.Rate / 2

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: drive NAME")
	}
	if err := drive(os.Args[1]); !errors.Is(err, tandem.ErrEnded) {
		log.Fatal(err)
	}
}

func drive(name string) error {
	conn, err := ipc.Dial(context.Background(), name, transport.ClientConfig{})
	if err != nil {
		return err
	}
	defer conn.Close()

	var (
		world  *rules.World
		client *authority.Client
		turnAt tandem.Frame
		held   rules.Buttons
		route  = []rules.Buttons{rules.Right, rules.Down, rules.Left, rules.Up}
	)
	client, err = authority.NewClient(func(match tandem.Match) (tandem.Game, error) {
		game, err := rules.New(match)
		world, _ = tandem.As[*rules.World](game)
		return game, err
	}, authority.ClientConfig{
		Match:     tandem.Match{Game: rules.Name, Version: rules.Version},
		Transport: conn,
		// Observe: here world is what the game has told this player.
		OnSnapshot: func(f tandem.Frame) {
			if f < turnAt {
				return
			}
			at := world.Fighters[client.Players()[0]].At
			fmt.Printf("frame %d: at %v, %v\n", f, at.X, at.Y)
			if len(route) == 0 {
				client.Leave()
				return
			}
			held, route, turnAt = route[0], route[1:], f+sideFrames
		},
		// Act.
		Input: func(_ tandem.Player, _ tandem.Frame, dst []byte) []byte {
			return rules.Controls{Buttons: held}.Append(dst)
		},
	})
	for tick := time.Tick(time.Second / rules.Rate); err == nil; <-tick {
		err = client.Update(time.Now())
	}
	return err
}
