package inputbuf_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/inputbuf"
)

func TestHistoryEqualsASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := tandem.Frame(rapid.Int64Range(0, 1<<40).Draw(t, "start"))
		model, first := []inputbuf.Entry{{Data: []byte{9}}}, start-1
		h := inputbuf.NewHistory(start, model[0], rapid.IntRange(0, 8).Draw(t, "room"))
		some := rapid.SliceOfN(rapid.ByteRange(0, 1), 0, 40)
		t.Repeat(map[string]func(*rapid.T){
			"append": func(t *rapid.T) {
				model = append(model, inputbuf.Entry{Data: some.Draw(t, "data"), Extra: some.Draw(t, "extra"), Absent: rapid.Bool().Draw(t, "absent")})
				h.Append(model[len(model)-1])
			},
			"repeat": func(*rapid.T) {
				last := model[len(model)-1]
				model = append(model, inputbuf.Entry{Data: last.Data, Absent: last.Absent})
				h.Repeat()
			},
			"trim": func(t *rapid.T) {
				to := first + tandem.Frame(rapid.IntRange(-2, 6).Draw(t, "by"))
				h.Trim(to)
				for ; first < to && len(model) > 1; first++ {
					model = model[1:]
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, []tandem.Frame{first, first + tandem.Frame(len(model))}, []tandem.Frame{h.First(), h.Next()})
				for i, want := range model {
					got := h.At(first + tandem.Frame(i))
					require.True(t, bytes.Equal(want.Data, got.Data) && bytes.Equal(want.Extra, got.Extra) && want.Absent == got.Absent)
					if i > 0 {
						repeats := len(want.Extra) == 0 && want.Absent == model[i-1].Absent && bytes.Equal(want.Data, model[i-1].Data)
						require.Equal(t, repeats, h.Repeats(first+tandem.Frame(i)))
					}
				}
			},
		})
	})
}

func TestATrimmedHistoryStopsAllocating(t *testing.T) {
	h, data := inputbuf.NewHistory(0, inputbuf.Entry{}, 16), make([]byte, 200)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 1000 {
			data[0]++
			h.Append(inputbuf.Entry{Data: data})
			h.Trim(h.Next() - 100)
		}
	}))
}

func TestTransitGrowsWithEachFault(t *testing.T) {
	const ms = time.Millisecond
	assert.Equal(t, 1, inputbuf.Transit(tandem.PeerStats{}, 60))
	assert.Equal(t, 4, inputbuf.Transit(tandem.PeerStats{RoundTrip: 100 * ms}, 60))
	assert.Equal(t, 6, inputbuf.Transit(tandem.PeerStats{RoundTrip: 100 * ms, Jitter: 15 * ms}, 60))
	assert.Equal(t, 6, inputbuf.Transit(tandem.PeerStats{RoundTrip: 100 * ms, Loss: 0.1}, 60))
	assert.Equal(t, 8, inputbuf.Transit(tandem.PeerStats{RoundTrip: 100 * ms, Loss: 1}, 60))
}

func TestATunerIgnoresFlickerAndKeepsItsBounds(t *testing.T) {
	tuner := inputbuf.Tuner{Delay: inputbuf.Adaptive(1, 5)}
	hold := func(wanted int, d time.Duration) (delay int) {
		for ; d > 0; d -= 50 * time.Millisecond {
			delay = tuner.Tune(wanted, 50*time.Millisecond)
		}
		return delay
	}
	require.Equal(t, 3, hold(3, 3*time.Second))
	for range 20 {
		require.Equal(t, 3, hold(9, 900*time.Millisecond))
		require.Equal(t, 3, hold(0, 4*time.Second))
	}
	assert.Equal(t, 4, hold(9, time.Second))
	assert.Equal(t, 5, hold(9, time.Minute))
	assert.Equal(t, 1, hold(0, time.Minute))
}

// A predictor for an analog stick that springs back to the centre.
func ExamplePredictor() {
	var centring inputbuf.Predictor = func(_ tandem.Player, last []byte, age int, dst []byte) []byte {
		if len(last) == 0 {
			return dst
		}
		return append(dst, byte(int8(last[0])>>min(age/4, 7)))
	}
	fmt.Printf("%d %d\n", centring(0, []byte{100}, 1, nil), centring(0, []byte{100}, 8, nil))
	// Output: [100] [25]
}
