package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// sceneStore holds the scenes that a client has received, for as long as the server
// may base a delta on them.
type sceneStore struct {
	scenes  []scene // oldest first
	partial [4]partialSnapshot

	// The newest scene, decoded.
	frame tandem.Frame
	state []byte
	seats []tandem.Input
	news  uint64 // how many items of news the server had sent before it
}

// partialSnapshot is a snapshot of which some parts have come.
type partialSnapshot struct {
	frame tandem.Frame
	parts [][]byte
}

// assemble takes a status, and returns the snapshot that it completes, if any.
func (store *sceneStore) assemble(status *serverwire.Status) []byte {
	if status.Parts == 0 || status.Frame <= store.frame {
		return nil
	}
	if status.Parts == 1 {
		return status.Data
	}
	a := &store.partial[0] // this snapshot's, or else the oldest
	for i := range store.partial {
		other := &store.partial[i]
		found := a.frame == status.Frame
		if other.frame == status.Frame || !found && other.frame < a.frame {
			a = other
		}
	}
	if a.frame != status.Frame || len(a.parts) != status.Parts {
		*a = partialSnapshot{status.Frame, make([][]byte, status.Parts)}
	}
	a.parts[status.Part] = slices.Clone(status.Data)
	if slices.ContainsFunc(a.parts, func(part []byte) bool { return part == nil }) {
		return nil
	}
	return slices.Concat(a.parts...)
}

// takeSnapshot adds a snapshot's scene to those received, unless a newer one is there.
func (c *Client) takeSnapshot(message []byte) error {
	store := &c.received
	var snapshot serverwire.Snapshot
	if err := serverwire.Parse(message, &snapshot); err != nil || snapshot.Frame <= store.frame {
		return err
	}
	var base []byte
	kept := store.scenes[len(store.scenes):]
	if snapshot.Age > 0 {
		i := slices.IndexFunc(store.scenes, func(s scene) bool { return s.frame == snapshot.Frame-snapshot.Age })
		if i < 0 {
			return wire.ErrMalformed
		}
		base, kept = store.scenes[i].data, store.scenes[i:] // the server's base never moves back
	}
	changes, err := wire.Unpack(snapshot.Packed)
	if err != nil {
		return err
	}
	data, err := delta.Apply(base, changes, serverwire.MaxScene)
	if err != nil {
		return err
	}
	state, seats, err := serverwire.ParseScene(data)
	// A server that never moved its base on would make the client keep every scene.
	// A correct one does so before these limits; see sendSnapshot.
	tooMany := len(kept) > maxUnackedSeconds*tandem.MaxRate+1
	tooLarge := len(kept) > 2 && sizeOf(kept[1:len(kept)-1]) > maxUnackedBytes
	if err != nil || tooMany || tooLarge || len(seats) != len(c.cfg.Match.Seats) {
		return wire.ErrMalformed
	}
	store.scenes = append(slices.Delete(store.scenes, 0, len(store.scenes)-len(kept)), scene{snapshot.Frame, data})
	store.frame, store.state, store.seats, store.news = snapshot.Frame, state, seats, snapshot.News
	c.stats.Snapshots++
	c.stats.SnapshotBytes += int64(len(message))
	c.stats.StateBytes += int64(len(data))
	return nil
}
