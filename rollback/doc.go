// Package rollback runs a game without waiting for the network: it guesses the
// inputs that have not arrived, and when a guess was wrong it loads an earlier
// state and runs the frames again. It suits games whose state is cheap to save.
//
//	s, err := rollback.New(game, rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options(), Input: readPad})
//	if err != nil {
//		return err
//	}
//	defer s.Close()
//	for now := range time.Tick(time.Second / 60) {
//		err := s.Update(now) // calls readPad and Step
//		play(s.Effects())
//		if err != nil {
//			return err // tandem.ErrEnded when all went well
//		}
//		draw(game)
//	}
//
// [Session] is an alias, so its methods are documented in package [session]. These
// matter most in a rollback game:
//
//   - [session.Session.Update] runs the frames that are due, after running again any
//     that were guessed wrong. The game then holds the best guess of the present.
//   - [session.Session.Effects] is how Step plays a sound although it may run many
//     times for one frame. Each effect appears once, and is then confirmed or cancelled.
//   - [session.Session.Submit] sends a one-shot command, which is never guessed.
//   - [session.Session.Events] reports who left or joined, pauses and desyncs.
//   - [session.Session.Confirmed] counts the frames that no rollback can change.
//   - [session.Session.SetDelay] trades a prompt response for shorter rollbacks.
//
// The [guide to sessions] explains the delay, the window and the ways of saving.
//
// [guide to sessions]: https://github.com/tandem/tandem/blob/main/docs/sessions.md#rollback
package rollback
