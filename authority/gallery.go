package authority

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// gallery holds the scenes on which the server may base its next delta.
type gallery struct {
	scenes  []scene // oldest first
	partial [4]assembly

	// The newest scene, taken apart.
	frame tandem.Frame
	state []byte
	seats []tandem.Input
	news  uint64
}

// assembly is a snapshot of which some parts have come.
type assembly struct {
	frame tandem.Frame
	parts [][]byte
}

// assemble takes a status, and returns the snapshot that it completes, if any.
func (g *gallery) assemble(status *serverwire.Status) []byte {
	if status.Parts == 0 || status.Frame <= g.frame {
		return nil
	}
	if status.Parts == 1 {
		return status.Data
	}
	a := &g.partial[0] // this snapshot's, or else the oldest
	for i := range g.partial {
		if other := &g.partial[i]; other.frame == status.Frame || a.frame != status.Frame && other.frame < a.frame {
			a = other
		}
	}
	if a.frame != status.Frame || len(a.parts) != status.Parts {
		*a = assembly{status.Frame, make([][]byte, status.Parts)}
	}
	a.parts[status.Part] = slices.Clone(status.Data)
	if slices.ContainsFunc(a.parts, func(part []byte) bool { return part == nil }) {
		return nil
	}
	return slices.Concat(a.parts...)
}

// takeSnapshot adds a snapshot's scene to the gallery, unless a newer one is there.
func (c *Client) takeSnapshot(message []byte) error {
	g := &c.gallery
	var snapshot serverwire.Snapshot
	if err := serverwire.Parse(message, &snapshot); err != nil || snapshot.Frame <= g.frame {
		return err
	}
	var base []byte
	kept := g.scenes[len(g.scenes):]
	if snapshot.Age > 0 {
		i := slices.IndexFunc(g.scenes, func(s scene) bool { return s.frame == snapshot.Frame-snapshot.Age })
		if i < 0 {
			return wire.ErrMalformed
		}
		base, kept = g.scenes[i].data, g.scenes[i:] // the server's base never moves back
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
	// An honest server has moved its base on before these limits.
	hoard := len(kept) > mostUnackedSeconds*tandem.MaxRate+1 || len(kept) > 2 && sizeOf(kept[1:len(kept)-1]) > mostUnackedBytes
	if err != nil || hoard || len(seats) != len(c.cfg.Match.Seats) {
		return wire.ErrMalformed
	}
	g.scenes = append(slices.Delete(g.scenes, 0, len(g.scenes)-len(kept)), scene{snapshot.Frame, data})
	g.frame, g.state, g.seats, g.news = snapshot.Frame, state, seats, snapshot.News
	c.stats.Snapshots++
	c.stats.SnapshotBytes += int64(len(message))
	c.stats.StateBytes += int64(len(data))
	return nil
}
