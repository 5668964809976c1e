package udp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/udp"
)

func Example() {
	key := transport.NewKey()
	server, err := udp.Listen("0", transport.ServerConfig{Key: key})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	clientKey, _ := key.ForClients() // the key is known to be good
	client, err := udp.Dial(context.Background(), server.Addr().String(), transport.ClientConfig{Key: clientKey})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	fmt.Println("client", client.Local(), "reaches", client.Peers())
	// Output: client 1 reaches [0]
}
