//go:build !js

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/traces"
)

// tracedPads returns a recorded duel, or a made-up one.
func tracedPads(t *testing.T, name string) pads {
	trace, err := traces.Pads(name)
	require.NoError(t, err)
	all := make(pads, trace.Frames())
	for frame := range all {
		for player := range trace.Players() {
			all[frame] = append(all[frame], [digitalSize]byte(trace.Digital(player, frame)))
		}
	}
	return all
}

func TestPadsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"digital0,digital1\n0100,0a00\n0201,0b00",
		"digital0,analog0,digital1\n0100,0102030405060708,0A00\n0201,0000000000000000,0b00\n",
		"\ufeffMy match\r\n\r\nDigital1; DIGITAL0 ;note\r\n\"0a00\";0100;x\r\n;;\r\n0b00; 0201\r\n",
	} {
		got, err := parsePads(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, pads{{{1, 0}, {0xA, 0}}, {{2, 1}, {0xB, 0}}}, got, text)
	}
}

func TestBadPadsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"0100,0200\n":                       "pads: found no header row that names digital0",
		"digital0\n":                        "no rows below the header",
		"digital0\n0100\n\n100\n":           `line 4: digital0 is "100", want 4 hex digits`,
		"digital0,digital1\n0000,zz00\n":    `line 2: digital1 is "zz00"`,
		"digital0,analog0\n0000\n":          `line 2: analog0 is "", want 16 hex digits`,
		"digital0,digital2\n0000,0000\n":    "none named digital1",
		"digital0,digital1\n0000,\"00\"0\n": "misplaced quote",
	} {
		_, err := parsePads(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzParsePads(f *testing.F) {
	f.Add("digital0,analog0,digital1\n0100,0102030405060708,0A00\n")
	f.Fuzz(func(t *testing.T, text string) {
		if all, err := parsePads(strings.NewReader(text)); err == nil {
			require.NotEmpty(t, all)
			require.Len(t, all[len(all)-1], len(all[0]))
		}
	})
}
