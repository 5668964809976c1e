package tandem

// Effect is something for the front end to show or play, such as a spark or a
// sound. All of its fields mean what the game wants them to.
//
// When a frame runs again, an effect with the same Kind and ID is the same
// effect, even if its Args have changed.
type Effect struct {
	Kind int32
	ID   int32    // tells effects of one kind on one frame apart: a player, a unit
	Args [3]int32 // such as a position and a strength
}

// Emit reports an effect of this frame. Step calls it every time the frame runs;
// the session tells the front end only what is new.
func (t *Tick) Emit(e Effect) { t.Emitted = append(t.Emitted, e) }

// EffectStatus is a stage in the life of an [Effect].
type EffectStatus uint8

// Every effect appears once, and is later either confirmed or cancelled.
const (
	EffectAppeared  EffectStatus = iota + 1 // start it
	EffectConfirmed                         // its frame is final
	EffectCancelled                         // it came from a wrong guess: stop or fade it
)

func (s EffectStatus) String() string {
	return name([]string{EffectAppeared: "appeared", EffectConfirmed: "confirmed", EffectCancelled: "cancelled"}, "status", uint8(s))
}

// EffectEvent tells the front end that an effect has reached a status.
type EffectEvent struct {
	Effect
	Frame  Frame // on which it was emitted
	Status EffectStatus
}
