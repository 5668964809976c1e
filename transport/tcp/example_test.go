package tcp_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/tcp"
)

func ExampleMesh() {
	key, peers := transport.NewKey(), map[tandem.PeerID]string{0: "0", 1: "0"}
	var conn transport.Conn
	for id := range tandem.PeerID(2) { // each on a machine of its own
		var err error
		if conn, err = tcp.Mesh(transport.MeshConfig{Key: key, Local: id, Peers: peers}); err != nil {
			log.Fatal(err)
		}
		defer conn.Close()
		peers[id] = conn.Addr().String()
	}
	for conn.Status(0) != nil { // a session would not need to wait
		time.Sleep(time.Millisecond)
	}
	fmt.Println("peer", conn.Local(), "reaches", conn.Peers())
	// Output: peer 1 reaches [0]
}
