package predict

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/link/pace"
)

const (
	// maxGuessed bounds the predicted effects that the server has yet to confirm. Further ones
	// appear only once it does.
	maxGuessed = 4096
	// slip is how far the server may move an effect, beside what late input explains.
	slip = 100 * time.Millisecond
)

// Effects makes each effect appear once, and then be confirmed or cancelled. One that the server
// has on a nearby frame is the predicted one, and keeps the frame with which it appeared.
type Effects struct {
	report   func(tandem.Effect, tandem.Frame, tandem.EffectStatus)
	slip     tandem.Frame
	lateness tandem.Frame
	guessed  []tandem.EffectEvent // oldest first
	known    tandem.Frame         // nothing is guessed before this frame any more

	// Once settledByNews items of news have come, so has every effect before frame settled.
	settled       tandem.Frame
	settledByNews uint64
}

// NewEffects tells report of all that happens.
func NewEffects(rate pace.Rate, report func(tandem.Effect, tandem.Frame, tandem.EffectStatus)) *Effects {
	return &Effects{report: report, slip: rate.Frames(slip)}
}

// SetLateness takes by how many frames the server has lately played this client's input late.
func (e *Effects) SetLateness(frames int) { e.lateness = tandem.Frame(frames) }

func (e *Effects) guess(effects []tandem.Effect, f tandem.Frame) {
	if f < e.known {
		return
	}
	e.known = f + 1
	for _, effect := range effects[:min(len(effects), maxGuessed-len(e.guessed))] {
		e.guessed = append(e.guessed, tandem.EffectEvent{Effect: effect, Frame: f})
		e.report(effect, f, tandem.EffectAppeared)
	}
}

// Confirm takes an effect of the server's.
func (e *Effects) Confirm(effect tandem.Effect, f tandem.Frame) {
	e.known = max(e.known, f+1)
	match := -1
	for i, g := range e.guessed {
		if g.Frame > f+e.slip {
			break
		}
		// Late input keeps its order, so then the oldest is meant. Otherwise the nearest is.
		if g.Kind == effect.Kind && g.ID == effect.ID && (match < 0 || e.lateness == 0 && distance(g.Frame, f) < distance(e.guessed[match].Frame, f)) {
			match = i
		}
	}
	if match < 0 {
		e.report(effect, f, tandem.EffectAppeared)
	} else {
		f = e.guessed[match].Frame
		e.guessed = slices.Delete(e.guessed, match, match+1)
	}
	e.report(effect, f, tandem.EffectConfirmed)
}

func distance(a, b tandem.Frame) tandem.Frame { return max(a-b, b-a) }

// Settle cancels the predicted effects that the server would have confirmed by now, when so much
// news has come. A snapshot can overtake the news that confirms them, so it says how much was sent
// before it, and the cancelling waits for that much.
func (e *Effects) Settle(news uint64, snapshot tandem.Frame, newsBefore uint64) {
	if news >= e.settledByNews {
		e.cancel(e.settled - e.slip - e.lateness)
		e.settled, e.settledByNews = snapshot, newsBefore
	}
}

// CancelAll is for when no more will be confirmed.
func (e *Effects) CancelAll() { e.cancel(e.known) }

func (e *Effects) cancel(before tandem.Frame) {
	count := 0
	for ; count < len(e.guessed) && e.guessed[count].Frame < before; count++ {
		e.report(e.guessed[count].Effect, e.guessed[count].Frame, tandem.EffectCancelled)
	}
	e.guessed = slices.Delete(e.guessed, 0, count)
}
