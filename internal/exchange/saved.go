package exchange

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/play"
	"github.com/tandem/tandem/internal/exchange/seating"
)

// Snapshot copies the match as of the confirmed frames.
func (e *Engine) Snapshot() tandem.Snapshot {
	saved := tandem.Snapshot{Match: e.cfg.Match.Clone(), Frame: e.logs.Confirmed(), State: slices.Clone(e.mode.ConfirmedState())}
	saved.Owners = make([][]byte, len(saved.Match.Seats))
	copy(saved.Owners, cloneOwners(e.owners)) // for the seats that nobody has taken since
	for seat, place := range e.logs.ConfirmedRoster().Seats {
		if e.cfg.Transport == nil || place.Peer == tandem.NoPeer {
			continue
		}
		person := ""
		if !place.Vacant || slices.Contains(saved.Match.Seats, place.Peer) { // not every venue has met any other
			person = e.greeter.Person(place.Peer)
		}
		saved.Owners[seat] = seating.Owner(place.Key, person)
	}
	if seating.Named(saved.Owners) == 0 {
		saved.Owners = nil
	}
	return saved
}

func cloneOwners(owners [][]byte) (clone [][]byte) {
	for _, owner := range owners {
		clone = append(clone, slices.Clone(owner))
	}
	return clone
}

// fits returns why a saved match is not one of this kind, or nil.
func (c *Config) fits(from *tandem.Snapshot) error {
	saved, match := &from.Match, &c.Match
	if saved.Game != match.Game || saved.Version != match.Version || len(saved.Seats) != len(match.Seats) {
		return fmt.Errorf("the saved match is of %q %q with %d seats, and this one of %q %q with %d",
			saved.Game, saved.Version, len(saved.Seats), match.Game, match.Version, len(match.Seats))
	}
	if len(from.Owners) != 0 && len(from.Owners) != len(saved.Seats) {
		return fmt.Errorf("the saved match has %d owners for %d seats", len(from.Owners), len(saved.Seats))
	}
	return nil
}

// loadSaved puts the game into the state of Options.From, if that is set, and returns
// the frame at which the match starts.
func (c *Config) loadSaved(game tandem.Game) (tandem.Frame, error) {
	if c.From == nil {
		return 0, nil
	}
	if err := c.fits(c.From); err != nil {
		return 0, err
	}
	if c.From.Frame < 0 || c.From.Frame > lifecycle.NoLimit/2 {
		return 0, fmt.Errorf("the saved match is at frame %d, which no match reaches", c.From.Frame)
	}
	return c.From.Frame, play.Load(game, c.From.State)
}

// awaitsSeats reports whether reseat is yet to come.
func (e *Engine) awaitsSeats() bool {
	return e.life.Phase() == lifecycle.Connecting && e.greeter.Terms().Reseats && !e.life.Role().Follows()
}

// reseat gives the players of a saved match their own seats, once all have said which those are.
func (e *Engine) reseat() {
	e.greeter.Seat(e.greeter.Seats())
	e.logs.Open(e.logs.Confirmed(), seating.Roster(*e.logs.Roster(), e.greeter.Seats()), nil)
	e.members.Reopen()
	if e.life.Role() == lifecycle.Relay {
		for _, m := range e.members.All() {
			e.openOffers(m)
		}
		return
	}
	e.runner.StartRecording(e.mode.ConfirmedState(), false)
	e.tellSubstitute()
}

func (e *Engine) tellSubstitute() {
	for _, p := range e.members.Self().Seats() {
		if e.greeter.Others()>>p&1 != 0 {
			e.journal.Emit(tandem.Event{Kind: tandem.Substituted, Frame: e.Frame(), Peer: e.local, Player: p})
		}
	}
}

// Load replaces the state of an offline match.
func (e *Engine) Load(saved tandem.Snapshot) error {
	switch err := e.life.MayPlay(); {
	case err != nil:
		return err
	case e.cfg.Transport != nil:
		return errors.New("only an offline session can load a state")
	case e.cfg.Referee != nil:
		return errors.New("a match in turns cannot load a state; start a session with it as Options.From")
	case e.updating:
		return errors.New("a state cannot be loaded during Update")
	}
	if err := cmp.Or(e.cfg.fits(&saved), play.CheckSize(saved.State)); err != nil {
		return err
	}
	return e.runner.Replace(saved.State)
}
