package replaytest

import (
	"bytes"
	"cmp"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

// OverFrames is how long a match of [NewEnding] lasts.
const OverFrames = 100

type ending struct{ *Game }

func (e ending) Over() bool { return e.Words[0] == 0 }

// NewEnding is New for a [tandem.Finisher].
func NewEnding(match tandem.Match) (tandem.Game, error) {
	return ending{newGame(match, func(g *Game, t *tandem.Tick) {
		if t.Frame == OverFrames-1 {
			g.Words[0] = 0
		}
	})}, nil
}

// Relayed is a match of [NewEnding] between peers 0 and 1, as a relay records it. Its
// game is "ending", version "1".
type Relayed struct {
	To        tandem.Frame // the frame after the file's last, which may be past the match's
	HashEvery int          // 1 if 0
	Partial   bool         // it starts from a stored state at frame 10
	// Edit, if set, may change each true claim, and says whether it is made.
	Edit func(peer tandem.PeerID, claim *replayfile.Claim) bool
	// Altered, if not 0, is a frame on which the file has an input that was not played.
	Altered tandem.Frame
}

// Record returns the file, and the hash of the last state that the players had. It
// panics if the writer fails.
func (s Relayed) Record() (file []byte, finalHash uint64) {
	header := replayfile.Header{
		Match: tandem.Match{Game: "ending", Version: "1", Seed: 7, Rate: 6, Seats: []tandem.PeerID{0, 1}},
		Mode:  "rollback", HashEvery: cmp.Or(s.HashEvery, 1), Recorder: 9, Relayed: true, Partial: s.Partial,
	}
	game, _ := NewEnding(header.Match)
	now := replayfile.Keyframe{State: game.AppendState(nil), Seats: header.Match.Seats}
	if now.Chain = digest.State(now.State); s.Partial {
		now.Frame = 10
	}
	var out bytes.Buffer
	w := replayfile.NewWriter(&out, header, now, !s.Partial)
	script := Script{Pad: func(player, frame int) []byte { return []byte{byte(frame / 7), byte(player)} }}
	for ; now.Frame < s.To; now.Frame++ {
		inputs, playing, last := script.inputs(now), now.Frame < OverFrames, now.Frame == OverFrames-1
		if playing {
			game.Step(&tandem.Tick{Frame: now.Frame, Inputs: inputs})
			finalHash = digest.State(game.AppendState(nil))
		}
		if last || playing && digest.Checked(now.Frame, header.HashEvery) {
			now.Chain = digest.Chain(now.Chain, finalHash)
		}
		if s.Altered != 0 && now.Frame == s.Altered {
			inputs[1].Data[0]++
		}
		w.Frame(inputs, 0)
		for _, peer := range header.Match.Seats {
			claim := replayfile.Claim{At: now.Frame + 1, Chain: now.Chain}
			if last {
				claim.Form = replayfile.LastClaim
			}
			if s.Edit == nil && playing || s.Edit != nil && s.Edit(peer, &claim) {
				w.Claims(peer, []replayfile.Claim{claim})
			}
		}
	}
	if w.End(0); w.Err() != nil {
		panic(w.Err())
	}
	return out.Bytes(), finalHash
}

// LiesFrom is an Edit by which peer 1's claims are false from a frame on.
func LiesFrom(frame tandem.Frame) func(tandem.PeerID, *replayfile.Claim) bool {
	return func(peer tandem.PeerID, claim *replayfile.Claim) bool {
		if peer == 1 && claim.At > frame {
			claim.Chain++
		}
		return claim.At <= OverFrames
	}
}
