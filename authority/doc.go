// Package authority runs the true game on one server, for games that cannot be
// deterministic or cannot trust a client. Clients send only what they intend. They
// get the state as deltas, and run the same Step ahead of it, so that their own
// moves show at once.
//
// The [Server] and the [Client] are driven as a session of any other mode is:
//
//	for now := range time.Tick(time.Second / 60) {
//		if err := s.Update(now); err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//	}
//
// Neither owns a socket, clock or goroutine, or is safe for concurrent use. The
// game and the Config's functions may call their methods during Update, except
// for Update and Close.
//
// A client draws its own player from the predicted game, and everything else from
// a [Buffer] at [Client.Viewed], which is a little in the past. For shots to hit
// what was drawn, put [Client.Lag] into the input and keep a [History] in the state.
//
// [Server-authoritative play] is the guide, and [A server's life] covers phases, spectators,
// bots, admins, restarts and turns. Package host makes a process of a server.
//
// [A server's life]: https://github.com/tandem/tandem/blob/main/docs/server-life.md
// [Server-authoritative play]: https://github.com/tandem/tandem/blob/main/docs/authority.md
package authority
