// Package turn plays a game in turns, alternating or simultaneous, on the same
// Game, Transport and replay as the real-time modes.
//
// A turn has three phases. In planning the game stands still, and the players who
// are to move submit their orders. Execution begins with one Step that has all
// those orders as its commands. A game that is [Phased] is then stepped in real
// time, through execution and clean-up, until it says that it plans again.
//
// When several players move at once, each first sends only a SHA-256 commitment,
// and the orders follow when all are fixed.
//
// # The main loop
//
// Go on calling [session.Session.Update] while the player thinks, or the others will
// drop this peer for its silence:
//
//	for now := range time.Tick(time.Second / 60) {
//		if err := s.Update(now); err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//		if orders, done := readOrders(); done && s.ToMove(me) {
//			if err := s.Play(me, orders...); err != nil {
//				return err
//			}
//		}
//		draw(game, s.Phase())
//	}
//
// [Session.ToMove] says whether the turn waits for a player, and [Session.TimeLeft] for
// how long. [Session.Play] gives all of that player's orders, and
// [session.Session.Submit] a single one; either ends the player's planning.
// [session.Session.Events] reports [tandem.TurnBegan], [tandem.TurnEnded] and
// [tandem.TurnMissed]. Pausing, joining and leaving are as in package [session].
//
// The [guide to turns] covers time limits, absent players and replays.
//
// [guide to turns]: https://github.com/tandem/tandem/blob/main/docs/turns.md
package turn
