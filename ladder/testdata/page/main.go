//go:build js

// Command page signs in, measures the regions and queues, all from its frames' callback.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"slices"
	"syscall/js"

	"github.com/tandem/tandem/ladder"
)

func main() {
	client, _ := ladder.New(ladder.Config{Server: os.Args[1]})
	signIn := ladder.Begin(func(ctx context.Context) (map[string]int, error) {
		_, err := client.LoginDevice(ctx, rand.Text())
		pings, pingErr := client.Pings(ctx)
		return pings, cmp.Or(err, pingErr)
	})
	var search *ladder.Search
	js.Global().Call("setInterval", js.FuncOf(func(js.Value, []js.Value) any {
		pings, done, err := signIn.Poll()
		var ticket ladder.Ticket
		if done && err == nil {
			if search == nil {
				search = client.Search(ladder.Request{Mode: "mesh", Pings: pings})
			}
			ticket, err = search.Poll()
			search.Accept()
		}
		js.Global().Get("document").Set("title", fmt.Sprint(slices.Sorted(maps.Keys(pings)), " ", ticket.State, " ", err))
		return nil
	}), 16)
	select {}
}
