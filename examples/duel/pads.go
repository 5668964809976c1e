//go:build !js

package main

import (
	"encoding/hex"
	"fmt"
	"io"
	"strconv"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/duel/internal/csvtable"
)

// The bytes in a cell of a pad file.
const digitalSize, analogSize = 2, 8

// pads are the buttons that were held, by frame and then by player.
type pads [][][digitalSize]byte

// parsePads reads CSV with a row a frame and, for each player from 0, a column of hex
// named digital0, digital1 and so on. Columns analog0 and so on are checked, but duel
// has no use for them. There is at least one frame, and an error names the line and the value.
func parsePads(r io.Reader) (all pads, err error) {
	players := 0
	err = csvtable.Read(r, []string{"digital0"}, func(row csvtable.Row) (err error) {
		if all == nil {
			if players, err = countPlayers(row); err != nil {
				return err
			}
		}
		frame := make([][digitalSize]byte, players)
		for player := range frame {
			number := strconv.Itoa(player)
			if err := decodeCell(frame[player][:], row, "digital"+number); err != nil {
				return err
			}
			if err := decodeCell(make([]byte, analogSize), row, "analog"+number); err != nil {
				return err
			}
		}
		all = append(all, frame)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("pads: %w", err)
	}
	return all, nil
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

// decodeCell fills dst from a cell of hex, unless the file has no such column.
func decodeCell(dst []byte, row csvtable.Row, column string) error {
	if !row.Has(column) {
		return nil
	}
	data, err := hex.DecodeString(row.Text(column))
	if err != nil || len(data) != len(dst) {
		return row.Refuse(column, fmt.Sprintf("%d hex digits (a spreadsheet must keep the column as text)", 2*len(dst)))
	}
	copy(dst, data)
	return nil
}
