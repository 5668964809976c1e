package netsim

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const shortTrace = "sent_ms,delay_ms\n0,1.5\n20,lost\n40,3\n60,4\n"

func TestTraceLoopsAndReverses(t *testing.T) {
	trace, err := ReadTrace(strings.NewReader(shortTrace))
	require.NoError(t, err)
	assert.Equal(t, 80*ms, trace.Duration())
	link, first := Link{Delay: ms, Trace: trace}, 2500*time.Microsecond
	assert.Equal(t, []arrival{{0, first}, {1, first}, {4, 4 * ms}, {5, 4 * ms}, {6, 5 * ms}, {7, 5 * ms}, {8, first}},
		stream(t, New(1, link), 0, 1, 9))
	assert.Equal(t, []arrival{{0, 4 * ms}, {1, 4 * ms}, {2, 5 * ms}, {3, 5 * ms}, {4, first}, {5, first}, {8, 4 * ms}},
		stream(t, New(1, link), 1, 0, 9))
}

func TestTraceAsPeopleSaveIt(t *testing.T) {
	want, err := ReadTrace(strings.NewReader(shortTrace))
	require.NoError(t, err)
	for _, text := range []string{
		"\uFEFFSent_MS , Delay ms\r\n0, 1.5\r\n\r\n20,LOST\r\n,\r\n40,3,\r\n60,4",
		"My link\r\rdelay_ms;sent_ms\r1,5;0\rlost;20\r3;40\r4;60\r",
		"\"sent_ms\"\t\"delay_ms\"\tnote\n1000\t\"1.5\"\tx\n1020\tlost\n1040\t3\n1060\t4\n",
	} {
		got, err := ReadTrace(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestBadTracesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "no header row that names sent_ms and delay_ms",
		"sent_ms,delay_ms\n":        "no rows",
		"sent_ms,delay_ms,sent_ms":  `two columns are named "sent_ms"`,
		shortTrace + "50,1":         `line 6: sent_ms is "50"`,
		shortTrace + "70,-1":        `line 6: delay_ms is "-1"`,
		shortTrace + "70,NaN":       `line 6: delay_ms is "NaN"`,
		shortTrace + "70":           `line 6: delay_ms is ""`,
		shortTrace + "70,1,5":       `line 6: "70,1,5" has more cells`,
		shortTrace + `"1,250",1`:    `line 6: sent_ms is "1,250"`,
		shortTrace + "70,\x1b[2J\n": `"\x1b[2J"`,
	} {
		_, err := ReadTrace(strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzReadTrace(f *testing.F) {
	f.Add(shortTrace, int64(70*ms))
	f.Add("sent_ms,delay_ms\n5,1\n5,2", int64(-1))
	f.Add("sent_ms,delay_ms\n0,1\n4e12,2", int64(1<<63-1))
	f.Fuzz(func(t *testing.T, text string, at int64) {
		if trace, err := ReadTrace(strings.NewReader(text)); err == nil {
			delay, _ := trace.At(time.Duration(at))
			require.True(t, delay >= 0 && delay <= maxDelay && trace.Duration() >= 0)
		}
	})
}
