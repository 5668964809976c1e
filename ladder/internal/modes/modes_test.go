package modes

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDefaultFileExplainsEverySetting(t *testing.T) {
	f, err := Parse(Default, "")
	require.NoError(t, err)
	assert.Equal(t, []string{"casual", "ranked"}, Names(f.Modes))

	// Its example has settings that exclude each other, and so is whole only as far as the checks.
	f, err = Parse(regexp.MustCompile(`(?m)^# (\[|\w+ = )`).ReplaceAll(Default, []byte("$1")), "etc")
	assert.ErrorContains(t, err, `the mode "doubles": signal is only for`)
	doubles, usual := f.Modes["doubles"], f.Modes["ranked"]
	assert.Equal(t, filepath.Join("etc", "duel-2.wasm"), doubles.Wasm)
	assert.Equal(t, filepath.Join("etc", "allocator", "ca.crt"), f.Allocators[0].CA)
	defaults := func(m *Mode) []any {
		return []any{m.Deadline.Duration, m.Rejoin.Duration, m.Accept.Duration, m.MaxLength.Duration, *m.RatingWindow, *m.RatingGrowth}
	}
	assert.Equal(t, defaults(usual), defaults(doubles), "the example shows the defaults")
}

func TestWhatPeopleTypeIsTheCleanForm(t *testing.T) {
	f, err := Parse([]byte("\r\n[Modes.Solo]\r\n\r\n  Seats = 2\r\nhost = ' Server '\r\naccept = '1 M 30 s'\r\nrating_growth = 0\r\n[regions.EU]\r\n"), "")
	require.NoError(t, err)
	assert.Equal(t, 90*time.Second, f.Modes["solo"].Accept.Duration)
	assert.Zero(t, *f.Modes["solo"].RatingGrowth)
	assert.Equal(t, []string{"eu"}, Names(f.Regions))
}

func TestAMistakeIsNamed(t *testing.T) {
	const server, relay = "[modes.a]; seats = 4; host = 'server'; ", "[modes.a]; seats = 4; host = 'relay'; game = 'g'; rate = 60; "
	for text, cause := range map[string]string{
		"":                                        "there is no mode",
		"[modes.a]; seats = two":                  "line 2",
		server + "rankd = true":                   `line 4: there is no setting "modes.a.rankd"`,
		server + "accept = 15":                    "with a unit",
		server + "accept = '15'":                  "with a unit",
		server + "accept = '0s'":                  "accept is 0s, and must be from 1s",
		server + "teams = 3":                      "do not make 3 equal teams",
		server + "ranked = true; teams = 1":       "no opponent",
		server + "ranked = true; bots_after='1s'": "has no bots",
		server + "fleet = 'f'":                    "needs one of [[allocators]]",
		server + "ranked = true; wasm = 'g'":      `wasm is only for host = "relay"`,
		server + "rate = -1":                      "rate",
		server + "[modes.A]":                      `two of the mode "a"`,
		server + "[regions.'e u']":                "needs a name",
		server + "[regions.eu]; probe = 'eu'":     "no http or https URL",
		server + "[[allocators]]":                 "allocator's url",
		relay + "teams = 2; bots_after = '1s'":    "needs a server",
		"[modes.a]; seats = 2":                    "its host is",
		"[modes.a]; host = 'server'":              "number of seats",
		"[modes.a]; seats = 2; host = 'relay'":    "needs game, version and rate",
		"[modes.a]; host = 'mesh'; ranked = true": "cannot be ranked",
	} {
		_, err := Parse([]byte(strings.ReplaceAll(text, "; ", "\n")), "")
		assert.ErrorContains(t, err, cause, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Default)
	f.Add([]byte("allocators = [{}]\nmodes = {a = {}}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := Parse(text, ""); err == nil {
			require.NotEmpty(t, file.Modes)
		}
	})
}
