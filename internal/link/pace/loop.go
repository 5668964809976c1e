package pace

// loop is the rhythm of a game's calls. An accumulator loop makes several in a row and
// then draws, so its calls come at the match's rate on average, but its drawings do not.
type loop struct {
	call, drawing Position // the usual distance between two
	undrawn       Position // since the last drawing
}

const (
	// minGap is the longest gap that any loop may make up at once. With the speed at
	// which a player repays, that is under four frames.
	minGap = One * 22 / 10
	// maxGrowth is how far one gap counts beyond the usual. Only a long run of gaps can
	// thus pass for a slow loop, and a few freezes cannot.
	maxGrowth = 4
)

// observe takes how far the clock moved since the last call.
func (l *loop) observe(step Position) {
	l.call += (min(step, maxGrowth*One) - l.call) / 16
	l.undrawn += step
	if l.undrawn >= One/2 {
		l.drawing += (min(l.undrawn, maxGrowth*l.drawing) - l.drawing) / 8
		l.undrawn = 0
	}
}

// longestGap is the most that belongs to the rhythm. The rest of a longer one is a
// freeze, and is repaid bit by bit.
func (l *loop) longestGap() Position { return max(l.drawing*3/2, minGap) }

// within reports whether the loop makes one call for each frame, give or take a percentage.
func (l *loop) within(percent Position) bool {
	return max(l.call-One, One-l.call) <= One*percent/100 && l.drawing < One*3/2
}
