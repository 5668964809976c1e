package resim

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// convincingStreak is how many short claims in a row make 64 bits. Among the thousands
// that follow a difference, a single one would soon match by chance.
const convincingStreak = 4

// Witness is what one peer's claims have shown. Its frames are counts: the frame after
// the last that is meant.
type Witness struct {
	Peer tandem.PeerID
	// Agreed is how far the claims matched before any differed, and Differs is the
	// first that did, or 0.
	Agreed, Differs tandem.Frame

	doubts   tandem.Frame // the first difference since it last convinced, or 0
	disputes tandem.Frame // the furthest difference
	streak   int          // matches on separate checked frames since the latest difference
	streakTo tandem.Frame
}

// Jury compares the claims in a relay's file with a Runner's hashes. A match from any
// one peer bears out all frames up to it, whatever the others claim.
type Jury struct {
	runner    *Runner
	start     tandem.Frame
	recent    []hashes // a ring, after each frame from start on
	witnesses map[tandem.PeerID]*Witness

	borneOut  tandem.Frame
	stateHash uint64 // at borneOut
}

// hashes are as of the latest frame that was hashed.
type hashes struct{ chain, state uint64 }

// NewJury is for a runner at the start of its file.
func NewJury(runner *Runner) *Jury {
	j := &Jury{runner: runner, start: runner.frame, borneOut: runner.frame, witnesses: map[tandem.PeerID]*Witness{}}
	for _, peer := range runner.file.Seats() {
		if peer != tandem.NoPeer {
			j.witness(peer)
		}
	}
	return j
}

func (j *Jury) witness(peer tandem.PeerID) *Witness {
	if j.witnesses[peer] == nil {
		j.witnesses[peer] = &Witness{Peer: peer, Agreed: j.start}
	}
	return j.witnesses[peer]
}

func (j *Jury) slot(at tandem.Frame) int {
	return int((at - j.start - 1) % (replayfile.MaxClaimAge + 1))
}

// Apply is [Runner.Apply], and takes note of the item.
func (j *Jury) Apply(item replayfile.Item) {
	r, file := j.runner, j.runner.file
	switch {
	case item == replayfile.ClaimItem:
		j.hear(j.witness(file.Claimant), file.Claim)
	case r.over:
	case item == replayfile.EventItem && file.Event.Kind == tandem.Joined:
		j.witness(file.Event.Peer)
	case item == replayfile.FrameItem:
		r.Apply(item)
		if j.slot(r.frame) == len(j.recent) {
			j.recent = append(j.recent, hashes{})
		}
		j.recent[j.slot(r.frame)] = hashes{r.chain, r.stateHash}
	}
}

func (j *Jury) hear(w *Witness, claim replayfile.Claim) {
	r := j.runner
	if claim.At > r.frame { // its game went on after the end
		w.differ(r.frame)
		return
	}
	own, isEnd := j.recent[j.slot(claim.At)], r.over && claim.At == r.frame
	covered := claim.At // a hash says nothing of the frames since the last checked one
	if !isEnd {
		covered -= covered % tandem.Frame(r.file.Header.HashEvery)
	}
	switch {
	case claim.Form == replayfile.LastClaim && !isEnd:
		w.differ(claim.At)
	case !claim.Matches(own.chain) && covered <= w.Agreed: // it hashed out of turn, as for an end
		w.differ(claim.At)
	case !claim.Matches(own.chain):
		w.differ(covered)
	case w.convinces(covered, claim.Form) && covered > j.borneOut:
		j.borneOut, j.stateHash = covered, own.state
	}
}

func (w *Witness) differ(at tandem.Frame) {
	w.Differs, w.doubts = min(cmp.Or(w.Differs, at), at), min(cmp.Or(w.doubts, at), at)
	w.Agreed, w.disputes, w.streak = min(w.Agreed, at-1), max(w.disputes, at), 0
}

// convinces takes a match, and reports whether it is more than chance. A peer that has
// differed may have been repaired.
func (w *Witness) convinces(covered tandem.Frame, form replayfile.ClaimForm) bool {
	if w.Differs == 0 || covered < w.Differs {
		w.Agreed = max(w.Agreed, covered)
		return true
	}
	if covered > w.streakTo {
		w.streak, w.streakTo = w.streak+1, covered
	}
	convincing := form != replayfile.ShortClaim || w.streak >= convincingStreak
	if convincing && covered >= w.disputes {
		w.doubts = 0
	}
	return convincing
}

// BorneOut returns the frame before which some peer's claims match, and the hash of the
// state there, if that is past the start.
func (j *Jury) BorneOut() (tandem.Frame, uint64) { return j.borneOut, j.stateHash }

// Disputed returns the first frame that a peer contradicts and none bears out, if any.
func (j *Jury) Disputed() (first tandem.Frame, found bool) {
	for _, w := range j.witnesses {
		if at := max(w.doubts-1, j.borneOut); w.disputes > j.borneOut && (!found || at < first) {
			first, found = at, true
		}
	}
	return first, found
}

// StartDisputed reports whether those who differed from their first claim on are at
// least as many as those who did not.
func (j *Jury) StartDisputed() bool {
	against, with := 0, 0
	for _, w := range j.witnesses {
		if w.Agreed > j.start {
			with++
		} else if w.Differs != 0 {
			against++
		}
	}
	return against > 0 && against >= with
}

// Witnesses are all who had a seat or made a claim, by rising id.
func (j *Jury) Witnesses() []*Witness {
	return slices.SortedFunc(maps.Values(j.witnesses), func(a, b *Witness) int { return cmp.Compare(a.Peer, b.Peer) })
}
