// Package ladder is a game's client for the ladder service: accounts, a queue that ends at a
// seat on a server or a relay, and ratings. It links no database, and also runs in a browser.
//
//	client, err := ladder.New(ladder.Config{Server: "https://ladder.example.com"})
//	_, err = client.LoginDevice(ctx, deviceKey)
//	search := client.Search(ladder.Request{Mode: "ranked"})
//	defer search.Close()
//
//	// on each frame:
//	ticket, err := search.Poll()
//	switch ticket.State {
//	case ladder.Proposed:
//		search.Accept()
//	case ladder.Playing: // connect to ticket.Seat
//	case ladder.Ended: // show ticket.Result, or else ticket.Reason
//	}
//
// A Client's other methods wait for the network. [Begin] runs any of them beside a game's loop.
//
// Package server is the service itself, and package pool makes game servers and relays work for it.
// [The guide] covers all three.
//
// [The guide]: https://github.com/tandem/tandem/blob/main/docs/ladder.md
package ladder
