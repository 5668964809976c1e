//go:build !js

package multi_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/multi"
	"github.com/tandem/tandem/transport/rtc"
	"github.com/tandem/tandem/transport/tcp"
)

func Example() {
	key := transport.NewKey()
	server, err := multi.Listen("0", multi.Config{Key: key, WebRTC: &multi.WebRTC{}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	web := httptest.NewServer(server) // a host mounts it on its own HTTPS server
	defer web.Close()

	clientKey, _ := key.ForClients() // the key is known to be good
	ctx, cfg := context.Background(), transport.ClientConfig{Key: clientKey}
	report := func(client transport.Conn, err error) {
		if err != nil {
			log.Fatal(err)
		}
		defer client.Close()
		fmt.Println("client", client.Local(), "came over", server.Network(client.Local()))
	}
	report(multi.Dial(ctx, server.Addr().String(), cfg))
	report(tcp.Dial(ctx, server.Addr().String(), cfg))
	report(rtc.Dial(ctx, web.URL, cfg)) // the same call works in a browser
	// Output:
	// client 1 came over udp
	// client 2 came over tcp
	// client 3 came over webrtc
}
