package rules

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

const (
	reactionFrames = Rate / 2
	wobble         = fixed.One / 5 // radians by which a bot's aim may be off
)

// Bot roams, and fires at whomever it has had in sight for a moment. It is a source
// of input and no part of the state, so it can play on a server or on a client.
type Bot struct {
	rand    rng.Rand
	heading Buttons
	alert   int // frames for which someone has been in sight
}

// NewBot returns a bot whose random choices come from seed.
func NewBot(seed uint64) *Bot { return &Bot{rand: rng.New(seed)} }

// Controls decides one frame for p. It ignores the fighters that p cannot see.
func (b *Bot) Controls(fighters []Fighter, p tandem.Player) Controls {
	ahead := b.heading.Direction()
	if ahead == (fixed.Vec2{}) || Wall(fighters[p].At.Add(ahead)) || b.rand.IntN(2*Rate) == 0 {
		b.heading = Buttons(b.rand.IntN(int(Fire)))
	}
	controls := Controls{Buttons: b.heading}
	way, found := Nearest(fighters, p)
	b.alert = min(b.alert+1, reactionFrames)
	if !found {
		b.alert = 0
	}
	if b.alert == reactionFrames {
		controls.Buttons |= Fire
		controls.Aim = way.Rotate(b.rand.FixedRange(-wobble, wobble)).Angle()
	}
	return controls
}
