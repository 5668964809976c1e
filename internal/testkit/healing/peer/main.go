// Command peer joins a room, streams packets to the other player, and prints what it hears.
// It runs natively and in a page.
//
//	peer join CONFIG      a p2p.Config in JSON
//	peer udp ADDRESS KEY  dial a dedicated server; with "listen" after it, be one
//	peer serve FOLDER     serve the page
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
)

func main() {
	if os.Args[1] == "join" {
		join(os.Args[2])
	} else {
		native(os.Args[1], os.Args[2:])
	}
}

func check(err error) {
	if err != nil {
		fmt.Println("failed:", err)
		os.Exit(1)
	}
}

func join(encoded string) {
	var config struct {
		p2p.Config
		Goodbye bool // ask the other to say goodbye and close
	}
	check(json.Unmarshal([]byte(encoded), &config))
	config.OnProgress = func(p p2p.Progress) { fmt.Println(p.Stage) }
	conn, err := p2p.Join(context.Background(), config.Config)
	check(err)
	fmt.Println("joined")
	other, request := 1-conn.Local(), []byte("input")
	if config.Goodbye {
		request = []byte("leave")
	}
	stream(conn, other, request)
	fmt.Println("leaving")
	time.Sleep(time.Second)
	check(conn.Send(other, []byte("goodbye")))
	sent := time.Now()
	check(conn.Close())
	fmt.Println("closed; waited for the other:", time.Since(sent) >= 300*time.Millisecond)
}

// stream prints "heard" ten times a second while packets come, and returns when asked to leave.
func stream(conn tandem.Transport, other tandem.PeerID, packet []byte) {
	var reported time.Time
	for range time.Tick(time.Second / 60) {
		_ = conn.Send(other, packet)
		for got, ok := conn.Recv(); ok; got, ok = conn.Recv() {
			switch {
			case string(got.Data) == "leave":
				return
			case string(got.Data) == "goodbye":
				fmt.Println("goodbye")
			case time.Since(reported) >= 100*time.Millisecond:
				reported = time.Now()
				fmt.Println("heard")
			}
		}
	}
}
