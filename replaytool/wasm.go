package replaytool

import (
	"github.com/tandem/tandem"
)

// openGame gives one replay its games, built in or from wasm. newGame fails with
// errNoGame if there is none for the match.
//
// Call finish once the games are done with, with the error of whatever ran them,
// and report the error that it returns instead. A wasm game that breaks a limit
// can only panic, which looks like a divergence; finish gives the true cause.
func (t *tool) openGame() (newGame func(tandem.Match) (tandem.Game, error), finish func(error) error) {
	return func(match tandem.Match) (tandem.Game, error) {
		game, ok := t.gameOf(match)
		if !ok {
			return nil, errNoGame
		}
		return game.New(match)
	}, func(err error) error { return err }
}
