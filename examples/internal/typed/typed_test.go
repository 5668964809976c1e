package typed

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// check requires that each of forms reads as want, and that each of faults names its cause.
func check[T any](t *testing.T, read func(string) (T, error), want T, forms []string, faults map[string]string) {
	t.Helper()
	for _, form := range forms {
		got, err := read(form)
		assert.NoError(t, err, form)
		assert.Equal(t, want, got, form)
	}
	for fault, cause := range faults {
		_, err := read(fault)
		assert.ErrorContains(t, err, cause, fault)
	}
}

func TestDuration(t *testing.T) {
	check(t, Duration, 150*time.Millisecond,
		[]string{"150", "150ms", "150 MS", " 150\u00a0ms\n", "+150", "0150", "0.15s", ".15 Sec", "150 milliseconds", "150.0ms", "0S150MS"},
		map[string]string{
			"": "want a time", "fast": "want a time", "1 50": "want a time", "150%": "want a time", "99999999999999999999": "want a time",
			"0.15": "needs its unit", "1.5": "needs its unit", "0,15s": "comma", "1,000": "comma",
		})
}

func TestPercent(t *testing.T) {
	check(t, Percent, 5, []string{"5", "5%", " 5 % ", "5.0", "5 Percent"},
		map[string]string{"": "want a percentage", "5ms": "want a percentage", "NaN": "want a percentage", "0.05": "with %", "2,5%": "comma"})
	check(t, Percent, 0.5, []string{"0.5%", ".5 %"}, nil)
}

func TestSwitch(t *testing.T) {
	check(t, Switch, true, []string{"1", "True", " YES", "on"}, map[string]string{"maybe": "1 or 0", "2": "1 or 0"})
	check(t, Switch, false, []string{"0", "false", "No", "off "}, nil)
}
