package traces

import (
	"encoding/hex"
	"fmt"
	"io"
	"strconv"

	"github.com/tandem/tandem"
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

// ReadPads reads CSV with a row a frame and, for each player from 0, a column of
// hex named digital0, digital1 and so on. Columns analog0 and so on are optional,
// and zero if missing. An error names the line and the value.
func ReadPads(r io.Reader) (PadTrace, error) {
	var t PadTrace
	if err := csvtable.Read(r, []string{"digital0"}, t.addRow); err != nil {
		return PadTrace{}, fmt.Errorf("pads: %w", err)
	}
	return t, nil
}

func (t *PadTrace) addRow(row csvtable.Row) (err error) {
	if t.frames == 0 {
		if t.players, err = countPlayers(row); err != nil {
			return err
		}
	}
	for player := range t.players {
		number := strconv.Itoa(player)
		if err := t.addCell(row, "digital"+number, digitalSize); err != nil {
			return err
		}
		if err := t.addCell(row, "analog"+number, analogSize); err != nil {
			return err
		}
	}
	t.frames++
	return nil
}

func countPlayers(row csvtable.Row) (int, error) {
	players := 0
	for player := range tandem.MaxPlayers + 1 {
		number := strconv.Itoa(player)
		if player == players && row.Has("digital"+number) {
			players++
		} else if row.Has("digital"+number) || row.Has("analog"+number) {
			return 0, fmt.Errorf("there is a column for player %d but none named digital%d", player, players)
		}
	}
	if players > tandem.MaxPlayers {
		return 0, fmt.Errorf("there are columns for more than %d players", tandem.MaxPlayers)
	}
	return players, nil
}

func (t *PadTrace) addCell(row csvtable.Row, column string, size int) (err error) {
	if !row.Has(column) {
		t.data = append(t.data, make([]byte, size)...)
		return nil
	}
	text := row.Text(column)
	if t.data, err = hex.AppendDecode(t.data, []byte(text)); err != nil || len(text) != 2*size {
		return row.Refuse(column, fmt.Sprintf("%d hex digits (a spreadsheet must keep the column as text)", 2*size))
	}
	return nil
}
