package pace

// load notices a machine that cannot keep up, from the times of the calls alone:
// each call comes later than the frames that the one before ran were worth. A
// loop that is merely slow differs, in that running more frames costs it no time.
type load struct {
	overload int // percent of the rate

	lastRan               Position
	ranBefore, stepBefore Position // the call before that one, and the time that it took
	calls                 int      // in a row that were late
	worth, spent          Position
}

func (l *load) ran(frames int, waited bool) {
	if waited {
		l.calls, l.worth, l.spent, frames = 0, 0, 0, 0
	}
	l.lastRan = Position(frames) * One
}

// observe takes how far a clock at speed percent moved since the last call, and
// reports whether it found the machine to be overloaded.
func (l *load) observe(step Position, speed int) bool {
	const (
		minCalls = 5
		headroom = 95 // percent of the measured speed that is asked for
		minSpeed = 5
	)
	if l.lastRan == 0 {
		return false
	}
	framesAreFree := l.lastRan > l.ranBefore && step <= l.stepBefore*21/20
	l.ranBefore, l.stepBefore = l.lastRan, step
	if step <= l.lastRan*102/100 {
		l.calls, l.worth, l.spent = 0, 0, 0
		if l.overload == 0 {
			return false
		}
		// The time that the frames took would do for a faster match, so try one.
		beatsOwnLimit := step*Position(100-l.overload) <= l.lastRan*Position(speed)*97/100
		keepsFullRate := step*100 <= l.lastRan*Position(speed)*102/100
		if beatsOwnLimit || keepsFullRate {
			l.overload--
		}
		return false
	}
	if framesAreFree {
		l.calls, l.worth, l.spent = 0, 0, 0
	}
	// A hitch among late calls must not pass for their usual cost.
	l.calls, l.worth, l.spent = l.calls+1, l.worth+l.lastRan, l.spent+min(step, 8*l.lastRan)
	if l.calls < minCalls || l.spent-l.worth < 4*One {
		return false
	}
	l.overload = 100 - max(int(l.worth*Position(speed*headroom)/l.spent/100), minSpeed)
	l.calls, l.worth, l.spent = 0, 0, 0
	return true
}
