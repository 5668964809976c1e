package traces

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onBoth holds the made-up traces, and the real ones if at hand, to the same statistics.
func onBoth(t *testing.T, test func(*testing.T)) {
	if Real() {
		t.Run("real", test)
	}
	t.Setenv(folderVariable, "")
	t.Run("made up", test)
}

func TestPadStatistics(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for name, players := range map[string]int{"duel-a": 2, "duel-b": 2, "doubles": 4} {
			pads, err := Pads(name)
			require.NoError(t, err)
			require.Equal(t, players, pads.Players())
			changes := func(pad func(player, frame int) []byte) (share float64) {
				for i := range players * pads.Frames() {
					if !bytes.Equal(pad(i%players, i/players), pad(i%players, i/players+1)) {
						share++
					}
				}
				return share / float64(players*pads.Frames())
			}
			assert.InDelta(t, 1.0/7, changes(pads.Digital), 0.04, name)
			assert.InDelta(t, 1.0/3, changes(pads.Analog), 0.09, name)
		}
	})
}

func TestOrderStatistics(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for name, want := range map[string]struct{ orders, players, leaves int }{"2v2": {19_700, 4, 4}, "eight": {29_000, 8, 0}} {
			orders, err := Orders(name)
			require.NoError(t, err)
			size, players, leaves := 0, 0, 0
			for _, order := range orders {
				size, players = size+len(order.Data), max(players, order.Player+1)
				if order.Leave {
					leaves++
				}
			}
			assert.InEpsilon(t, want.orders, len(orders), 0.05)
			assert.InDelta(t, 27, size/len(orders), 2)
			assert.Equal(t, []int{want.players, want.leaves}, []int{players, leaves})
		}
	})
}

func TestLinkStatistics(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for name, want := range map[string]struct{ medianMS, worstMS, loss float64 }{"starlink": {76, 194, 0.033}, "wifi-2ghz": {10, 934, 0}} {
			trace, err := Link(name)
			require.NoError(t, err)
			var delays []float64
			sent := 0.0
			for at := time.Duration(0); at < trace.Duration(); at += 10 * time.Millisecond {
				sent++
				if delay, ok := trace.At(at); ok {
					delays = append(delays, delay.Seconds()*1000)
				}
			}
			slices.Sort(delays)
			assert.InDelta(t, want.medianMS, delays[len(delays)/2], 3, name)
			assert.InEpsilon(t, want.worstMS, slices.Max(delays), 0.3, name)
			assert.InDelta(t, want.loss, 1-float64(len(delays))/sent, 0.01, name)
		}
	})
}

func TestUnknownNameIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		_, err := Pads("nonesuch")
		assert.ErrorContains(t, err, "nonesuch")
	})
}

const twoFrames = "digital0,analog0,digital1\n0100,0102030405060708,0A00\n0200,0000000000000000,0b00\n"

func TestPadsLoop(t *testing.T) {
	pads, err := readPads(strings.NewReader(twoFrames))
	require.NoError(t, err)
	assert.Equal(t, []byte{1, 2, 3, 4, 5, 6, 7, 8}, pads.Analog(0, 2))
	assert.Equal(t, make([]byte, 8), pads.Analog(1, 0))
	assert.Equal(t, []byte{0xB, 0}, pads.Digital(1, 3))
	assert.Equal(t, []byte{2, 0}, pads.Digital(2, 0), "a further player is out of step with the first")
	assert.Zero(t, testing.AllocsPerRun(10, func() { pads.Digital(5, 1e6) }))
}

func TestBadPadsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"0100,0200\n":                    "no header row that names digital0",
		"digital0\n0100\n\n100\n":        `line 4: player 0 has "100"`,
		"digital0,digital1\n0000,zz00\n": `line 2: player 1 has "zz00"`,
		"digital0,analog0\n0000\n":       `and "", want 4 and 16 hex digits`,
	} {
		_, err := readPads(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(twoFrames)
	f.Add("ms,player,order\n5,0,16ab\n9,1,leave\n")
	f.Fuzz(func(t *testing.T, text string) {
		if pads, err := readPads(strings.NewReader(text)); err == nil {
			require.Len(t, pads.Analog(pads.Players()-1, pads.Frames()-1), analogSize)
		}
		orders, _ := readOrders(strings.NewReader(text))
		for _, order := range orders {
			require.Equal(t, order.Leave, len(order.Data) == 0)
		}
	})
}
