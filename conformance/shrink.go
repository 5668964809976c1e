package conformance

import (
	"slices"

	"github.com/tandem/tandem"
)

const (
	// A nondeterministic game can pass by luck, so a smaller script gets several tries.
	shrinkTries = 3
	finalTries  = 16
	// shrinkBudget is in frames of script, not in time, so that a seed repeats exactly.
	shrinkBudget = 200_000
)

type shrinker struct {
	cfg    *GameConfig
	script script
	fault  *fault
	budget tandem.Frame
}

// shrink returns a failing script that is as short and as empty as it can find.
func shrink(cfg *GameConfig, s script, f *fault) (script, *fault) {
	s.thorough = true
	k := shrinker{cfg: cfg, script: s, fault: f, budget: max(shrinkBudget, 200*s.frames)}
	k.accept(s)
	for k.dropLateFrames() || k.dropActions() || k.moveEarlier() {
	}
	// Luck also decides which check sees such a game first, and on which frame.
	for range finalTries {
		if f := try(cfg, k.script); f != nil && f.precedes(k.fault) {
			k.fault = f
		}
	}
	k.dropLateFrames()
	return k.script, k.fault
}

// accept makes candidate the script if it fails too.
func (k *shrinker) accept(candidate script) bool {
	for i := 0; i < shrinkTries && k.budget > 0; i++ {
		k.budget -= candidate.frames
		if f := try(k.cfg, candidate); f != nil && f.property <= k.fault.property {
			k.script, k.fault = candidate, f
			if f.guessed != nil {
				// The fault came on guessed inputs. As real ones they fail in straight play,
				// which can be left as a replay.
				straight := candidate.playing(k.cfg.Match, f.guessed)
				if f := try(k.cfg, straight); f != nil && f.property < k.fault.property {
					k.script, k.fault = straight, f
				}
			}
			return true
		}
	}
	return false
}

// dropLateFrames drops the frames after the fault.
func (k *shrinker) dropLateFrames() bool {
	s := k.script
	s.frames = max(k.fault.frame+1, 1)
	s.actions = slices.DeleteFunc(slices.Clone(s.actions), func(a action) bool { return a.frame >= s.frames })
	return s.frames < k.script.frames && k.accept(s)
}

// dropActions drops runs of actions, from all of them down to single ones.
func (k *shrinker) dropActions() (shrunk bool) {
	for size := len(k.script.actions); size > 0; size /= 2 {
		for at := 0; at < len(k.script.actions); {
			s := k.script
			s.actions = slices.Delete(slices.Clone(s.actions), at, min(at+size, len(s.actions)))
			if k.accept(s) {
				shrunk = true
			} else {
				at += size
			}
		}
	}
	return shrunk
}

// moveEarlier moves each action earlier, with all that follow it.
func (k *shrinker) moveEarlier() (shrunk bool) {
	for at := range k.script.actions {
		gap := k.script.actions[at].frame
		if at > 0 {
			gap -= k.script.actions[at-1].frame
		}
		for by := gap; by > 0; by = min(by/2, gap) {
			s := k.script
			s.actions = slices.Clone(s.actions)
			for i := at; i < len(s.actions); i++ {
				s.actions[i].frame -= by
			}
			if k.accept(s) {
				shrunk, gap = true, gap-by
			}
		}
	}
	return shrunk
}
