// Package session is one peer's side of a running match. The constructors are in
// packages rollback and lockstep. Both return this package's [Session], and package
// turn's embeds it, so a game changes its mode by changing that one call.
//
// # The main loop
//
// A session does nothing between calls. Each time the game draws, it calls
// [Session.Update], which reads packets, calls Step for the frames that are due, and
// sends. It then reads what happened, also after the Update that returns an error:
//
//	defer s.Close()
//	for now := range time.Tick(time.Second / 60) {
//		err := s.Update(now)
//		for _, event := range s.Events() {
//			log.Print(event) // a player left, the match was paused, a desync
//		}
//		for _, effect := range s.Effects() {
//			play(effect) // what Step emitted: sounds, sparks
//		}
//		if err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//		draw(game, s.Fraction())
//	}
//
// [Session.Events] and [Session.Effects] are valid until the next Update.
// [Session.Stats] has the figures for a network display.
//
// # Input
//
// Held controls, such as a stick or a button, are read by the session: it calls the
// Input function of the mode's Config for each local player and frame. One-shot
// commands, such as an order to a unit, go to [Session.Submit]. Step gets both in
// [tandem.Input].
//
// # Joining and watching
//
// A peer that comes late uses the same constructor and loop, with the Role in its
// [tandem.Options] set to [tandem.Joining] or [tandem.Watching]. [Session.Players]
// says which seats it was given. A player whose process restarts gets its own seats
// back by joining with the Secret that it played with.
//
// # Pausing and ending
//
// [Session.Pause], [Session.Resume] and [Session.Finish] act on every peer, on one
// agreed frame. [Session.Leave] takes only this peer out. After any of them, go on
// calling Update. [Session.Close] ends the session at once, and [Session.Ending] says
// whether the others agree on the result.
//
// The guides to [sessions] and to [drops, joins and spectators] have the details.
//
// [sessions]: https://github.com/tandem/tandem/blob/main/docs/sessions.md
// [drops, joins and spectators]: https://github.com/tandem/tandem/blob/main/docs/membership.md
package session
