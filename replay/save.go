package replay

import (
	"errors"
	"fmt"
	"io"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
)

var errNotSaved = errors.New("the file is a recording, not a saved match")

// Save writes a stopped match, compressed and checksummed, as a replay with a
// stored start and no frames. The snapshot's Server may have up to 16 MiB.
func Save(w io.Writer, snapshot tandem.Snapshot) error {
	hash := digest.State(snapshot.State)
	header := replayfile.Header{Match: snapshot.Match, Mode: replayfile.SaveMode, HashEvery: 1, Recorder: tandem.NoPeer}
	if err := header.SetOwners(snapshot.Owners); err != nil {
		return fmt.Errorf("writing the saved match: %w", err)
	}
	if err := replayfile.ValidateServer(snapshot.Server); err != nil {
		return fmt.Errorf("writing the saved match: %w", err)
	}
	start := replayfile.Keyframe{Frame: snapshot.Frame, State: snapshot.State, Chain: hash}
	file := replayfile.NewWriter(w, header, start, false)
	file.Server(snapshot.Server)
	file.End(hash)
	return file.Err()
}

// Load reads what [Save] wrote. It refuses a recording, and otherwise has the
// errors of [Inspect].
func Load(r io.Reader) (tandem.Snapshot, error) {
	file, err := replayfile.NewReader(r)
	if err != nil {
		return tandem.Snapshot{}, err
	}
	snapshot := tandem.Snapshot{Match: file.Header.Match, Frame: file.Position(), State: file.Keyframe.State}
	item, err := file.Next()
	if err != nil {
		return tandem.Snapshot{}, err
	}
	onlyAStoredStart := item == replayfile.EndItem && !file.Fresh && !file.Header.Relayed && file.FinalHash == file.StartHash
	if !onlyAStoredStart {
		return tandem.Snapshot{}, errNotSaved
	}
	snapshot.Server = file.Server
	if snapshot.Owners, err = file.Header.Owners(); err != nil {
		return tandem.Snapshot{}, err
	}
	return snapshot, nil
}
