package rollback

import (
	"slices"

	"github.com/tandem/tandem"
)

// tolerance hides from the front end that a rollback has moved an effect by a few frames.
// Such an effect keeps the frame with which it appeared.
type tolerance struct {
	frames tandem.Frame
	news   []tandem.EffectEvent // of this Advance, as they would be told without a tolerance
	moved  []moved
	missed []tandem.EffectEvent // cancelled, but they may yet turn up
}

type moved struct {
	tandem.EffectEvent              // where it is now
	shownAt            tandem.Frame // and where it appeared
}

func sameEffect(a, b tandem.Effect) bool { return a.Kind == b.Kind && a.ID == b.ID }

// tell reports the news. The frames before ran have run, and with ended no more will.
func (t *tolerance) tell(ran tandem.Frame, ended bool, report func(tandem.Effect, tandem.Frame, tandem.EffectStatus)) {
	// An effect that moves to an earlier frame appears before it is cancelled, so those come first.
	for i, event := range t.news {
		if event.Status != tandem.EffectCancelled {
			continue
		}
		if unseen := slices.IndexFunc(t.news[:i], func(other tandem.EffectEvent) bool {
			return other.Status == tandem.EffectAppeared && other.Frame == event.Frame && sameEffect(other.Effect, event.Effect)
		}); unseen >= 0 {
			t.news[unseen].Status = 0
		} else {
			event.Frame = t.shownAt(event)
			t.missed = append(t.missed, event)
		}
	}
	for _, event := range t.news {
		switch {
		case event.Status == tandem.EffectConfirmed:
			report(event.Effect, t.shownAt(event), event.Status)
		case event.Status == tandem.EffectAppeared && !t.turnedUp(event):
			report(event.Effect, event.Frame, event.Status)
		}
	}
	t.news = t.news[:0]
	t.missed = slices.DeleteFunc(t.missed, func(event tandem.EffectEvent) bool {
		gone := ended || event.Frame+t.frames < ran
		if gone {
			report(event.Effect, event.Frame, event.Status)
		}
		return gone
	})
}

// turnedUp takes an effect that is new on its frame for the nearest that is missed, if there is one.
func (t *tolerance) turnedUp(event tandem.EffectEvent) bool {
	nearest, least := -1, t.frames+1
	for i, missed := range t.missed {
		if distance := max(missed.Frame-event.Frame, event.Frame-missed.Frame); distance < least && sameEffect(missed.Effect, event.Effect) {
			nearest, least = i, distance
		}
	}
	if nearest >= 0 {
		t.moved = append(t.moved, moved{event, t.missed[nearest].Frame})
		t.missed = slices.Delete(t.missed, nearest, nearest+1)
	}
	return nearest >= 0
}

// shownAt returns the frame with which an effect appeared, and forgets that it has moved.
func (t *tolerance) shownAt(event tandem.EffectEvent) tandem.Frame {
	i := slices.IndexFunc(t.moved, func(m moved) bool { return m.Frame == event.Frame && sameEffect(m.Effect, event.Effect) })
	if i < 0 {
		return event.Frame
	}
	frame := t.moved[i].shownAt
	t.moved = slices.Delete(t.moved, i, i+1)
	return frame
}
