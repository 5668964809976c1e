package replaytool

import "github.com/tandem/tandem/internal/record/replayfile"

const (
	partialNote = "PARTIAL: it starts in mid-match, from a state that one player gave"
	trustNote   = "NOT RE-SIMULATED: the game is not deterministic, so the file has the server's states, which are taken on trust"
)

// origin says that a file is not the usual inputs and hashes, which every command must tell.
type origin struct {
	Relayed bool `json:"relayed,omitempty"`
	Partial bool `json:"partial,omitempty"`
	OnTrust bool `json:"on_trust,omitempty"`
}

func originOf(header *replayfile.Header) origin {
	return origin{header.Relayed, header.Partial, header.Snapshots}
}

func (o origin) notes() (notes []string) {
	if o.Relayed {
		notes = append(notes, "a relay's recording: its only hashes are the players' reports, and its frames may outlast the match")
	}
	if o.Partial {
		notes = append(notes, partialNote)
	}
	if o.OnTrust {
		notes = append(notes, trustNote)
	}
	return notes
}

// success is the status of a file that passed: checked, unless it could only be believed.
func (o origin) success(checked string) string {
	if o.OnTrust {
		return "trusted"
	}
	return checked
}
