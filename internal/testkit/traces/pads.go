package traces

import (
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tandem/tandem/internal/csvtable"
)

const (
	digitalSize = 2
	analogSize  = 8
	padSize     = digitalSize + analogSize
)

// PadTrace is what some players held on each frame at 60 Hz. Frames loop, and
// players past the last reuse the recorded ones from a later frame, so any
// number that is not negative is valid for either.
type PadTrace struct {
	players, frames int
	data            []byte // by frame, then player: digital, analog
}

// Players is how many were recorded.
func (t PadTrace) Players() int { return t.players }

// Frames is the length of one loop.
func (t PadTrace) Frames() int { return t.frames }

// Digital is 2 bytes, little-endian, not to be changed: bits 0 to 3 are left,
// right, down, up; 4 Z, 5 R, 6 L, 8 A, 9 B, 10 X, 11 Y, 12 Start.
func (t PadTrace) Digital(player, frame int) []byte {
	return t.pad(player, frame)[:digitalSize:digitalSize]
}

// Analog is 8 bytes, not to be changed: two of buttons, signed x and y of each
// of two sticks, the trigger, and zero.
func (t PadTrace) Analog(player, frame int) []byte {
	return t.pad(player, frame)[digitalSize:padSize:padSize]
}

func (t PadTrace) pad(player, frame int) []byte {
	const stagger = 601 // frames between players who share a recording
	frame = (frame%t.frames + player/t.players*stagger) % t.frames
	return t.data[(frame*t.players+player%t.players)*padSize:]
}

// readPads reads CSV with a row a frame and, for each player from 0, columns of hex
// named digital0 and analog0, digital1 and analog1, and so on. A missing analog is zero.
func readPads(r io.Reader) (t PadTrace, err error) {
	err = csvtable.Read(r, []string{"digital0"}, func(row csvtable.Row) error {
		for t.players = 0; row.Has("digital" + strconv.Itoa(t.players)); t.players++ {
			number := strconv.Itoa(t.players)
			digital, analog := row.Text("digital"+number), strings.Repeat("00", analogSize)
			if row.Has("analog" + number) {
				analog = row.Text("analog" + number)
			}
			pad, err := hex.DecodeString(digital + analog)
			if err != nil || len(digital) != 2*digitalSize || len(pad) != padSize {
				return fmt.Errorf("player %s has %.40q and %.40q, want %d and %d hex digits", number, digital, analog, 2*digitalSize, 2*analogSize)
			}
			t.data = append(t.data, pad...)
		}
		t.frames++
		return nil
	})
	return t, err
}
