package replay

import (
	"fmt"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay/internal/resim"
)

// maxTailSeconds is how far a relay's frames may run past the last report, beside one hash
// interval. Players who crash, or whose relay closes, leave a few unreported.
const maxTailSeconds = 10

// RelayReport is what [Verify] finds in a relay's recording, which has no hashes but
// those that the players reported.
//
// The relay's inputs decide what happened, so one peer whose reports match bears the
// frames out, however many differ. Verify fails with a [*DivergedError] if a peer
// contradicts frames that none bears out, and with [ErrIncomplete] if the reports
// are missing. A result can be relied on if there is no error, Finished is set and
// Partial is not.
type RelayReport struct {
	// Partial means that the recording starts in mid-match, from a state that one
	// player gave: the relay took over, or did not have the match's saved state.
	Partial bool
	// Finished means that the frames which were borne out reach the match's end: a
	// player's Finish, or the game's Over. The game is then left in its last state.
	// Otherwise it may have run some frames more than [Report].Frames.
	Finished bool
	// Peers are all that played, by rising id.
	Peers []PeerReport
}

// PeerReport compares one peer's reports with the re-simulation.
type PeerReport struct {
	Peer tandem.PeerID
	// AgreesBefore is the frame before which its reports match. It is [Report].Start
	// if none does, or there are none.
	AgreesBefore tandem.Frame
	// Differs means that some report does not match: the peer was desynced, even if
	// it was repaired later, or it lied. That began on a frame from AgreesBefore to
	// DiffersBy.
	Differs   bool
	DiffersBy tandem.Frame
}

// checkRelayed is the loop of checkAll for a relay's file. A claim that differs decides
// nothing until all have been heard.
func (v *verifier) checkRelayed() error {
	jury := resim.NewJury(&v.runner)
	defer v.sumUp(jury) // also if the game panics
	for {
		item, err := v.next()
		if err != nil {
			return err
		}
		if item == replayfile.EndItem {
			return v.judge(jury)
		}
		jury.Apply(item)
	}
}

func (v *verifier) judge(jury *resim.Jury) error {
	header := &v.file.Header
	// Whoever gave the state agrees with it, so that alone shows nothing.
	if header.Partial && jury.StartDisputed() {
		return &DivergedError{Frame: -1}
	}
	if frame, disputed := jury.Disputed(); disputed {
		return &DivergedError{Frame: frame}
	}
	end, stateHash := jury.BorneOut()
	maxTail := tandem.Frame(maxTailSeconds*header.Match.Rate) + tandem.Frame(header.HashEvery)
	if end == v.report.Start || v.runner.Frame()-end > maxTail {
		return fmt.Errorf("%w: no player's report bears out the frames from %d on", ErrIncomplete, end)
	}
	v.report.FinalHash = stateHash
	return nil
}

func (v *verifier) sumUp(jury *resim.Jury) {
	end, _ := jury.BorneOut()
	relay := v.report.Relay
	v.report.Frames, relay.Finished = end-v.report.Start, v.runner.Over() && end == v.runner.Frame()
	for _, w := range jury.Witnesses() {
		peer := PeerReport{Peer: w.Peer, AgreesBefore: w.Agreed}
		if w.Differs != 0 {
			peer.Differs, peer.DiffersBy = true, w.Differs-1
		}
		relay.Peers = append(relay.Peers, peer)
	}
}
