// Package commentary says how a duel stands, for the page and the terminal alike.
package commentary

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/rules"
)

// Names are the fighters' colours, by seat.
var Names = [rules.Players]string{"CYAN", "PINK"}

// Banner is what stands over the fight. Either line may be empty, and fits a terminal.
type Banner struct{ Title, Detail string }

// OfWorld returns the banner as far as the state alone tells it, as in a replay.
func OfWorld(w *rules.World) Banner {
	switch {
	case w.Forfeited() && w.Winner != rules.Nobody:
		return Banner{nameOf(int(w.Winner)) + " WINS THE MATCH", nameOf(int(1-w.Winner)) + " did not come back."}
	case w.Decided() && w.Winner != rules.Nobody:
		return Banner{Title: nameOf(int(w.Winner)) + " WINS THE MATCH"}
	case w.Deserted > 0 && !w.Over():
		return Banner{"A PLAYER HAS LEFT", fmt.Sprintf("The match is forfeit in %d s.", secondsToForfeit(w))}
	case w.Phase == rules.Ready:
		return Banner{Title: fmt.Sprintf("ROUND %d", w.Round)}
	case w.Phase == rules.Fighting:
		return Banner{}
	case w.Winner == rules.Nobody:
		return Banner{Title: "DRAW"}
	default:
		return Banner{Title: nameOf(int(w.Winner)) + " TAKES THE ROUND"}
	}
}

func secondsToForfeit(w *rules.World) int { return (w.FramesToForfeit() + rules.Rate - 1) / rules.Rate }

// nameOf copes with any number, since a replay may hold any.
func nameOf(seat int) string {
	if seat < 0 || seat >= len(Names) {
		return "NOBODY"
	}
	return Names[seat]
}

// Notice puts an event into one line. It is empty for those that a player need not hear of.
func Notice(event tandem.Event) string {
	name := nameOf(int(event.Player))
	switch event.Kind {
	case tandem.Left:
		return name + " " + departure(event.Reason) + "."
	case tandem.Joined:
		return name + " has joined."
	case tandem.Paused:
		return name + " paused the match."
	case tandem.Resumed:
		return name + " resumed the match."
	case tandem.Slowed:
		return "One machine cannot keep up, so the match runs slower."
	case tandem.Recovered:
		return "The match runs at full speed again."
	case tandem.Desync:
		return "The two games are out of step, so this match does not count."
	case tandem.SpectatorJoined:
		return "Someone is watching."
	case tandem.SpectatorLeft:
		return "Someone has stopped watching."
	case tandem.RecordingFailed:
		return fmt.Sprintf("The recording has stopped: %v", event.Err)
	}
	return ""
}

func departure(reason tandem.Reason) string {
	if reason == tandem.TimedOut {
		return "lost the connection"
	}
	return "has left"
}
