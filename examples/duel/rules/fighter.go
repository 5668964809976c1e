package rules

import "github.com/tandem/tandem/fixed"

// A fighter's size and health.
const (
	Width      = 4 * fixed.One
	Height     = 8 * fixed.One
	FullHealth = 100
)

// Speeds are in units a frame.
const (
	walkSpeed    = fixed.One * 36 / 100
	retreatSpeed = fixed.One * 28 / 100
	jumpSpeed    = fixed.One * 125 / 100
	gravity      = fixed.One * 6 / 100
	friction     = fixed.One * 85 / 100

	crouchHeight = 4 * fixed.One
	bufferFrames = 6 // for which a press waits until the fighter is free
)

// Action is what a fighter is doing.
type Action uint8

// A fighter is free to act up to Blocking, and attacks from Jab on.
const (
	Standing Action = iota
	Walking
	Crouching
	Jumping
	Blocking
	Bracing // held in a block by a blow
	Reeling
	Fallen
	Jab
	Sweep
	Kick // in the air
	Throw
	Cast // a fireball
)

// Fighter is one player's body.
type Fighter struct {
	Pos, Vel fixed.Vec2 // of the middle of the feet
	Facing   int8       // 1 is right, -1 left
	Action   Action
	Health   int16
	Combo    uint8 // hits taken without recovering
	Wins     int32
	Fireball Fireball

	elapsed   uint8 // frames of the Action so far
	stun      uint8 // frames that Bracing or Reeling lasts
	connected bool  // the attack has met the other fighter
	held      Buttons
	pressed   Buttons // the newest attack button, not yet acted on
	pressAge  uint8
}

func (f *Fighter) read(held Buttons) {
	if fresh := held &^ f.held & (Strike | Grab | Fire); fresh != 0 {
		f.pressed, f.pressAge = fresh, 0
	}
	f.held = held
}

func (f *Fighter) begin(action Action) { f.Action, f.elapsed, f.connected = action, 0, false }

func (f *Fighter) airborne() bool { return f.Pos.Y > 0 }

func (f *Fighter) chest() fixed.Vec2 { return f.Pos.Add(fixed.Vec2{Y: 5 * fixed.One}) }

func (f *Fighter) body() box {
	height := Height
	if f.Action == Crouching || f.Action == Sweep {
		height = crouchHeight
	}
	return box{f.Pos.X, Width / 2, f.Pos.Y, f.Pos.Y.Add(height)}
}

// free reports whether the fighter may start something new.
func (f *Fighter) free() bool {
	switch f.Action {
	case Bracing, Reeling:
		return f.elapsed >= f.stun
	case Fallen:
		return false
	case Kick:
		if !f.airborne() {
			return true
		}
	case Jab:
		// A jab that connects cancels into a sweep or a fireball: the basic combo.
		wantsSweep := f.pressed.has(Strike) && f.held.has(Down)
		if f.connected && (f.pressed.has(Fire) || wantsSweep) {
			return true
		}
	}
	return f.elapsed >= attackOf(f.Action).frames()
}

// act turns the buttons into an Action and a velocity.
func (f *Fighter) act(opponentX fixed.Num) {
	f.elapsed++
	f.pressAge++
	if f.pressAge > bufferFrames {
		f.pressed = 0
	}
	if !f.free() {
		return
	}
	f.Combo = 0
	if !f.airborne() && opponentX != f.Pos.X {
		f.Facing = 1
		if opponentX < f.Pos.X {
			f.Facing = -1
		}
	}
	f.begin(f.choose())
	switch {
	case f.Action >= Jab:
		f.pressed = 0
	case f.Action == Walking:
		f.Vel.X = f.stride()
	case f.Action == Jumping && !f.airborne():
		f.Vel = fixed.Vec2{X: toward(f.held.direction(), walkSpeed), Y: jumpSpeed}
	}
}

func (f *Fighter) choose() Action {
	switch {
	case f.airborne() && f.pressed.has(Strike):
		return Kick
	case f.airborne():
		return Jumping
	case f.pressed.has(Grab):
		return Throw
	case f.pressed.has(Strike) && f.held.has(Down):
		return Sweep
	case f.pressed.has(Strike):
		return Jab
	case f.pressed.has(Fire) && !f.Fireball.Live:
		return Cast
	case f.held.has(Guard):
		return Blocking
	case f.held.has(Up):
		return Jumping
	case f.held.has(Down):
		return Crouching
	case f.held.direction() != 0:
		return Walking
	}
	return Standing
}

func (f *Fighter) stride() fixed.Num {
	if f.held.direction() == f.Facing {
		return toward(f.Facing, walkSpeed)
	}
	return toward(-f.Facing, retreatSpeed)
}

func (f *Fighter) move() {
	f.Pos = f.Pos.Add(f.Vel)
	f.keepInside()
	if f.airborne() {
		f.Vel.Y = f.Vel.Y.Sub(gravity)
		return
	}
	f.Pos.Y, f.Vel = 0, fixed.Vec2{X: f.Vel.X.Mul(friction)}
	if f.Action == Walking {
		f.Vel.X = 0
	}
}

func (f *Fighter) keepInside() { f.Pos.X = f.Pos.X.Clamp(-Wall+Width/2, Wall-Width/2) }

// separate pushes overlapping fighters apart, each by the same distance.
func separate(a, b *Fighter) {
	if !a.body().touches(b.body()) {
		return
	}
	gap := b.Pos.X.Sub(a.Pos.X)
	push := Width.Sub(gap.Abs()).Mul(fixed.Half)
	if gap < 0 || gap == 0 && a.Facing < 0 {
		push = push.Neg()
	}
	a.Pos.X, b.Pos.X = a.Pos.X.Sub(push), b.Pos.X.Add(push)
	a.keepInside()
	b.keepInside()
}

// box is a rectangle, by its middle across and its edges up.
type box struct{ x, halfWidth, bottom, top fixed.Num }

func (a box) touches(b box) bool {
	return a.x.Sub(b.x).Abs() < a.halfWidth.Add(b.halfWidth) && a.bottom < b.top && b.bottom < a.top
}

// around is the box of a small thing such as a fireball.
func around(p fixed.Vec2) box { return box{p.X, fixed.One, p.Y.Sub(fixed.Half), p.Y.Add(fixed.Half)} }
