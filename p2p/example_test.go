//go:build !js

package p2p_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

// Two peers meet in a room, and one sends the other a packet.
func Example() {
	rooms, err := signal.New(signal.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close()
	server := httptest.NewServer(rooms)
	defer server.Close()

	joined := make(chan *p2p.Conn)
	for _, code := range []string{"blue-fox", "Blue Fox"} {
		go func() {
			conn, err := p2p.Join(context.Background(), p2p.Config{
				Server: server.URL, Room: code,
				Game: "duel", Version: "1", Rate: 60, Players: 2,
			})
			if err != nil {
				log.Fatal(err)
			}
			joined <- conn
		}()
	}
	a, b := <-joined, <-joined
	defer a.Close()
	defer b.Close()
	fmt.Println("seats:", a.Match().Seats, "same seed:", a.Match().Seed == b.Match().Seed)

	// A packet may be lost, so repeat it, as a session would.
	for range time.Tick(time.Second / 60) {
		_ = a.Send(b.Local(), []byte("hello"))
		if packet, ok := b.Recv(); ok {
			fmt.Printf("%s\n", packet.Data)
			break
		}
	}
	// Output:
	// seats: [0 1] same seed: true
	// hello
}
