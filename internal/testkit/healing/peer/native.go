//go:build !js

package main

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/udp"
)

func native(mode string, args []string) {
	if mode == "serve" {
		listener, err := net.Listen("tcp", ":8000")
		check(err)
		fmt.Println("listening")
		check(http.Serve(listener, http.FileServer(http.Dir(args[0]))))
	}
	key, err := transport.ParseKey(args[1])
	check(err)
	if len(args) > 2 {
		server, err := udp.Listen(args[0], transport.ServerConfig{Key: key})
		check(err)
		fmt.Println("listening")
		stream(server, transport.Server+1, []byte("state"))
	}
	client, err := udp.Dial(context.Background(), args[0], transport.ClientConfig{Key: key})
	check(err)
	stream(client, transport.Server, []byte("input"))
}
