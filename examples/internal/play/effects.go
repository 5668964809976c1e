//go:build !js

package play

import (
	"slices"

	"github.com/tandem/tandem"
)

// Recent brings the effects that a view shows up to date with an Update's events.
// It keeps those that are not cancelled, and not from before the oldest frame.
func Recent(shown, events []tandem.EffectEvent, oldest tandem.Frame) []tandem.EffectEvent {
	for _, event := range events {
		switch event.Status {
		case tandem.EffectAppeared:
			shown = append(shown, event)
		case tandem.EffectCancelled:
			shown = slices.DeleteFunc(shown, func(e tandem.EffectEvent) bool {
				return e.Frame == event.Frame && e.Kind == event.Kind && e.ID == event.ID
			})
		}
	}
	return slices.DeleteFunc(shown, func(e tandem.EffectEvent) bool { return e.Frame < oldest })
}
