//go:build linux

package shm_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/shm"
)

func Example() {
	name := fmt.Sprint("example-", os.Getpid())
	game, err := shm.Listen(name, transport.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer game.Close()

	renderer, err := shm.Dial(context.Background(), name, transport.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer renderer.Close()

	if err := game.Send(renderer.Local(), []byte("frame 1")); err != nil {
		log.Fatal(err)
	}
	if transport.Wait(renderer, time.Second) {
		packet, _ := renderer.Recv()
		fmt.Printf("%s, by %s\n", packet.Data, transport.Network(renderer, packet.From))
	}
	// Output: frame 1, by shm
}
