package rollback

import (
	"slices"

	"github.com/tandem/tandem"
)

// retell tells the front end how the effects of frame f differ from those of its
// last run, if it had one.
func (t *timeline) retell(f tandem.Frame, emitted []tandem.Effect) {
	m := t.at(f)
	// Most runs emit the same effects in the same order, so the first of old is
	// nearly always the match.
	old := m.effects
	for _, effect := range emitted {
		i := slices.IndexFunc(old, func(told tandem.Effect) bool { return sameEffect(told, effect) })
		if i < 0 {
			t.report(effect, f, tandem.EffectAppeared)
			continue
		}
		copy(old[1:], old[:i])
		old = old[1:]
	}
	for _, effect := range old {
		t.report(effect, f, tandem.EffectCancelled)
	}
	m.effects = append(m.effects[:0], emitted...)
}

func (t *timeline) report(effect tandem.Effect, f tandem.Frame, status tandem.EffectStatus) {
	if t.tolerance.frames == 0 {
		t.engine.ReportEffect(effect, f, status)
	} else {
		t.tolerance.news = append(t.tolerance.news, tandem.EffectEvent{Effect: effect, Frame: f, Status: status})
	}
}
