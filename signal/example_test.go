//go:build !js

package signal_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/signal"
)

// A game's own backend serves rooms beside its other routes.
func Example() {
	rooms, err := signal.New(signal.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close()
	routes := http.NewServeMux()
	routes.Handle("/rooms", rooms)
	backend := httptest.NewServer(routes)
	defer backend.Close()

	conn, err := p2p.Join(context.Background(), p2p.Config{
		Server: backend.URL + "/rooms", Room: "sofa",
		Game: "duel", Version: "1", Rate: 60, Players: 2, LocalPlayers: 2,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	fmt.Println(conn.Match().Seats)
	// Output: [0 0]
}
