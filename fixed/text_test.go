package fixed_test

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/fixed"
)

var parseCases = []struct {
	text string
	want fixed.Num
	err  error
}{
	{"1.5", 98304, nil},
	{" +01.50\r\n", 98304, nil},
	{"-.5", -fixed.Half, nil},
	{"2.", 2 * fixed.One, nil},
	{"-0", 0, nil},
	{"15E-1", 98304, nil},
	{"0.0001e+4", fixed.One, nil},
	{"0.00000762939453125", 1, nil},
	{"-0.00000762939453125", -1, nil},
	{"0.0000076293945312499999999999", 0, nil},
	{"32767.99998", fixed.Max, nil},
	{"-32768.000007", fixed.Min, nil},
	{"0e99999999999999999999", 0, nil},
	{"1e-99999999999999999999", 0, nil},
	{"1e99999999999999999999", fixed.Max, strconv.ErrRange},
	{"32767.999993", fixed.Max, strconv.ErrRange},
	{"-1000000", fixed.Min, strconv.ErrRange},
	{"", 0, strconv.ErrSyntax},
	{".", 0, strconv.ErrSyntax},
	{"-+1", 0, strconv.ErrSyntax},
	{"1,5", 0, strconv.ErrSyntax},
	{"1.2.3", 0, strconv.ErrSyntax},
	{"1e", 0, strconv.ErrSyntax},
	{"0x10", 0, strconv.ErrSyntax},
	{"NaN", 0, strconv.ErrSyntax},
}

func TestParse(t *testing.T) {
	for _, c := range parseCases {
		got, err := fixed.Parse(c.text)
		assert.ErrorIs(t, err, c.err, "%q", c.text)
		assert.Equal(t, c.want, got, "%q", c.text)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range parseCases {
		f.Add(c.text)
	}
	syntax := regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?(\d+))?$`)
	f.Fuzz(func(t *testing.T, text string) {
		got, err := fixed.Parse(text)
		match := syntax.FindStringSubmatch(strings.TrimSpace(text))
		if match == nil {
			require.ErrorIs(t, err, strconv.ErrSyntax)
			return
		}
		require.NotErrorIs(t, err, strconv.ErrSyntax)
		if exponent := match[1]; len(exponent) <= 3 {
			want, ok := new(big.Rat).SetString(match[0])
			require.True(t, ok)
			require.Equal(t, nearest(want), got)
		}
	})
}

func TestStringIsShortestAndParsesBack(t *testing.T) {
	check := func(a fixed.Num) {
		text := a.String()
		if back, err := fixed.Parse(text); back != a || err != nil {
			t.Fatalf("raw %d prints as %q, which parses as raw %d, %v", a, text, back, err)
		}
		if _, fraction, ok := strings.Cut(text, "."); ok {
			shorter := strconv.FormatFloat(a.Float64(), 'f', len(fraction)-1, 64)
			if back, err := fixed.Parse(shorter); back == a && err == nil {
				t.Fatalf("raw %d prints as %q, but %q would do", a, text, shorter)
			}
		}
	}
	for fraction := range fixed.One {
		check(fraction)
		check(fixed.Min + fraction)
	}
	for _, a := range edges {
		check(a)
	}
}

func TestJSON(t *testing.T) {
	var v fixed.Vec3
	require.NoError(t, json.Unmarshal([]byte(`{"X": 0.1, "Y": "-2.5", "Z": null}`), &v))
	text, err := json.Marshal(v)
	require.NoError(t, err)
	assert.JSONEq(t, `{"X": "0.1", "Y": "-2.5", "Z": "0"}`, string(text))

	before := v
	assert.ErrorIs(t, json.Unmarshal([]byte(`{"X": 40000}`), &v), strconv.ErrRange)
	assert.ErrorIs(t, json.Unmarshal([]byte(`{"X": true}`), &v), strconv.ErrSyntax)
	assert.Equal(t, before, v)
}
