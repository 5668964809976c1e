package replayfile

import (
	"bytes"
	"fmt"

	"github.com/tandem/tandem/internal/limit"
)

// SaveMode is the Mode of a saved match, whose Params are its seats' owners.
const SaveMode = "save"

const maxOwner = 255 // bytes

// SetOwners stores a saved match's owners, which are none or one for each seat.
func (h *Header) SetOwners(owners [][]byte) error {
	if len(owners) != 0 && len(owners) != len(h.Match.Seats) {
		return fmt.Errorf("it has %d owners for %d seats", len(owners), len(h.Match.Seats))
	}
	for _, owner := range owners {
		if err := limit.Within("size of an owner", len(owner), 0, maxOwner); err != nil {
			return err
		}
		h.Params = append(append(h.Params, byte(len(owner))), owner...)
	}
	return nil
}

// Owners returns what SetOwners stored. Bytes after them are left for later versions.
func (h *Header) Owners() (owners [][]byte, err error) {
	if h.Mode != SaveMode || len(h.Params) == 0 {
		return nil, nil
	}
	owners = make([][]byte, len(h.Match.Seats))
	for seat, rest := 0, h.Params; seat < len(owners); seat++ {
		if len(rest) == 0 || int(rest[0]) >= len(rest) {
			return nil, fmt.Errorf("%w: the owner of seat %d is cut short", ErrCorrupt, seat)
		}
		size := int(rest[0])
		if size > 0 {
			owners[seat] = bytes.Clone(rest[1 : 1+size])
		}
		rest = rest[1+size:]
	}
	return owners, nil
}
