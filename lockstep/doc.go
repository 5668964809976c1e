// Package lockstep runs a frame only when every player's input for it has
// arrived. It never guesses and never goes back, so it suits games whose state is
// too big to save on every frame, and whose players accept delay but not stutter.
//
// Such a game often steps slowly, draws fast, and is played by commands:
//
//	s, err := lockstep.New(game, lockstep.Config{Match: conn.Match(), Transport: conn, Options: conn.Options()})
//	if err != nil {
//		return err
//	}
//	defer s.Close()
//	for now := range time.Tick(time.Second / 60) { // Match.Rate may be 20
//		if order := readMouse(); order != nil {
//			if err := s.Submit(me, order); err != nil {
//				log.Print(err) // such as tandem.ErrBusy
//			}
//		}
//		if err := s.Update(now); err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//		draw(game, s.Fraction())
//	}
//
// [Session] is an alias, so its methods are documented in package [session]. These
// matter most in a lockstep game:
//
//   - [session.Session.Submit] queues a command, which Step gets on the same frame on
//     every peer. [session.Session.Players] says for whom this peer may submit.
//   - [session.Session.Update] runs the frames that are due and have all their inputs.
//     Running none is a stall, not an error.
//   - [session.Session.WaitingFor] names the players who cause a stall.
//   - [session.Session.Fraction] is for drawing between the last two frames.
//   - [session.Session.Events] reports who left or joined, pauses and desyncs.
//
// The [guide to sessions] explains the delay, and what to set for a big state.
//
// [guide to sessions]: https://github.com/tandem/tandem/blob/main/docs/sessions.md#lockstep
package lockstep
