package replay

import (
	"io"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
)

const maxListedEvents = 1000

// Info is what a recording says of itself. Nothing in it has been re-simulated,
// and its texts, those of events too, are as the file has them: escape them
// before they reach a terminal or a page.
type Info struct {
	Match     tandem.Match
	Mode      string        // such as "rollback" or "lockstep"
	HashEvery int           // one frame in this many is hashed
	Recorder  tandem.PeerID // the peer that wrote it, or NoPeer
	// Relayed means that a relay wrote it. It then has no FinalHash, and its Frames may go
	// on past the game's Over. Partial is as in [RelayReport].
	Relayed, Partial bool
	// OnTrust and Variable are as in [Report]. With OnTrust no frame is hashed, whatever HashEvery says.
	OnTrust, Variable bool

	Start       tandem.Frame  // the first frame
	StoredStart bool          // the starting state is in the file, and not made by the game
	Frames      tandem.Frame  // how many there are from Start
	Elapsed     time.Duration // the sum of their elapsed times, if Variable
	FinalHash   uint64        // of the last state; set only without an error
	// Seats are who sat where at Start. In a resumed match they need not be those of Match.
	Seats []tandem.PeerID

	Commands, Keyframes int64
	Loads, Snapshots    int64          // as in [Report]
	Events              []tandem.Event // the first 1,000
	MoreEvents          int64          // how many follow those

	// The means of the recorder's network samples, if it took any.
	NetworkSamples int64
	RoundTrip      time.Duration
	Loss           float64 // from 0 to 1
}

// Inspect reads a whole recording and checks all that can be checked without
// its game. Its errors are those of [Verify] that do not concern the game. With
// an error, Info describes the part before the fault; if that does not include
// the header, Info is zero.
func Inspect(r io.Reader) (Info, error) {
	file, err := replayfile.NewReader(r)
	if err != nil {
		return Info{}, err
	}
	header := file.Header
	info := Info{
		Match: header.Match, Mode: header.Mode, HashEvery: header.HashEvery, Recorder: header.Recorder,
		Start: file.Position(), StoredStart: !file.Fresh, Relayed: header.Relayed, Partial: header.Partial,
		Seats: slices.Clone(file.Seats()), OnTrust: header.Snapshots, Variable: header.Variable,
	}
	file.Skim()
	var roundTrips, losses float64
	for {
		item, err := file.Next()
		if err != nil {
			return info, err
		}
		switch item {
		case replayfile.FrameItem:
			info.Frames++
			info.Elapsed += file.Frame.Elapsed
			if file.Frame.Stored {
				info.Snapshots++
			}
			for _, input := range file.Frame.Inputs {
				info.Commands += int64(len(input.Commands))
			}
		case replayfile.LoadItem:
			if info.OnTrust {
				info.Snapshots++
			} else {
				info.Loads++
			}
		case replayfile.KeyframeItem:
			info.Keyframes++
		case replayfile.EventItem:
			if len(info.Events) < maxListedEvents {
				info.Events = append(info.Events, file.Event)
			} else {
				info.MoreEvents++
			}
		case replayfile.SampleItem:
			info.NetworkSamples++
			roundTrips += float64(file.Sample.RoundTrip)
			losses += file.Sample.Loss
			info.RoundTrip = time.Duration(roundTrips / float64(info.NetworkSamples))
			info.Loss = losses / float64(info.NetworkSamples)
		case replayfile.EndItem:
			if !info.Relayed {
				info.FinalHash = file.FinalHash
			}
			return info, nil
		}
	}
}
