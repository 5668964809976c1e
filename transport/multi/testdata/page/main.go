//go:build js

// Command page gives the browser's test a client to drive from JavaScript.
package main

import (
	"context"
	"syscall/js"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/rtc"
)

func main() {
	var conn transport.Conn
	export := func(name string, f func(args []js.Value) any) {
		js.Global().Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) }))
	}
	export("echo", func(args []js.Value) any {
		_ = conn.Send(transport.Server, []byte(args[0].String()))
		var last string
		for packet, ok := conn.Recv(); ok; packet, ok = conn.Recv() {
			last = string(packet.Data)
		}
		return last
	})
	export("dial", func(args []js.Value) any {
		js.Global().Set("outcome", "")
		go func() {
			if conn != nil {
				conn.Close()
			}
			var err error
			if conn, err = rtc.Dial(context.Background(), args[0].String(), transport.ClientConfig{Key: transport.Key(args[1].String())}); err != nil {
				js.Global().Set("outcome", err.Error())
			} else {
				js.Global().Set("outcome", "connected by "+transport.Network(conn, transport.Server))
			}
		}()
		return true
	})
	select {}
}
