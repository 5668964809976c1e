package replaytool

import (
	"errors"
	"fmt"
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/replay"
)

// relayVerdict is a [replay.RelayReport].
type relayVerdict struct {
	origin
	Finished *bool         `json:"finished,omitempty"`
	Peers    []peerVerdict `json:"peers,omitempty"`
}

type peerVerdict struct {
	Peer         tandem.PeerID `json:"peer"`
	AgreesBefore tandem.Frame  `json:"agrees_before"`
	DiffersBy    *tandem.Frame `json:"differs_by,omitempty"`
	unheard      bool
}

func newRelayVerdict(report replay.Report) (v relayVerdict) {
	if report.Relay == nil {
		return relayVerdict{origin: origin{OnTrust: report.OnTrust}}
	}
	v.origin = origin{Relayed: true, Partial: report.Relay.Partial}
	if len(report.Relay.Peers) > 0 { // or no game ran
		v.Finished = &report.Relay.Finished
	}
	for _, found := range report.Relay.Peers {
		peer := peerVerdict{Peer: found.Peer, AgreesBefore: found.AgreesBefore, unheard: found.AgreesBefore == report.Start}
		if found.Differs {
			peer.DiffersBy = &found.DiffersBy
		}
		v.Peers = append(v.Peers, peer)
	}
	return v
}

func (v relayVerdict) findings() (lines []string) {
	if v.Partial {
		lines = append(lines, partialNote)
	}
	switch {
	case v.Finished == nil:
	case *v.Finished:
		lines = append(lines, "recorded by a relay; the match reached its end")
	default:
		lines = append(lines, "recorded by a relay; the frames that matched do not reach the match's end")
	}
	for _, peer := range v.Peers {
		lines = append(lines, fmt.Sprintf("peer %d %s", peer.Peer, peer.finding()))
	}
	return lines
}

func (p peerVerdict) finding() string {
	switch {
	case p.DiffersBy != nil && *p.DiffersBy == p.AgreesBefore:
		return fmt.Sprintf("differs from frame %d", p.AgreesBefore)
	case p.DiffersBy != nil:
		return fmt.Sprintf("differs from a frame between %d and %d", p.AgreesBefore, *p.DiffersBy)
	case p.unheard:
		return "reported nothing"
	}
	return fmt.Sprintf("agrees up to frame %d", p.AgreesBefore-1)
}

// claimLine is a player's report, in a dump.
type claimLine struct {
	Type  string        `json:"type"`
	Frame tandem.Frame  `json:"frame"`
	Peer  tandem.PeerID `json:"peer"`
	Hash  string        `json:"hash"`
	Last  bool          `json:"last,omitempty"`
}

func newClaimLine(file *replayfile.Reader) claimLine {
	claim := file.Claim
	return claimLine{"report", claim.At - 1, file.Claimant, formatHash(claim.Chain), claim.Form == replayfile.LastClaim}
}

func (c claimLine) lines() []string {
	line := fmt.Sprintf("frame %d: peer %d reports the running hash %s", c.Frame, c.Peer, c.Hash)
	if c.Last {
		line += ", and that the match is over"
	}
	return []string{line}
}

// vouchFor returns why the players' reports do not bear out the state before frame.
// A playback of a relay's file compares nothing.
func (t *tool) vouchFor(file io.ReaderAt, frame tandem.Frame) error {
	newGame, finish := t.openGame()
	report, err := replay.Verify(replayfile.From(file), newGame)
	err = finish(err)
	diverged, _ := errors.AsType[*replay.DivergedError](err)
	switch borneOut := report.Start + report.Frames; {
	case diverged != nil && diverged.Frame < frame, statusOf(err) == unreadable:
		return err
	case frame > borneOut:
		return fmt.Errorf("%w: no player's report bears out the frames from %d on", replay.ErrIncomplete, borneOut)
	}
	return nil
}
