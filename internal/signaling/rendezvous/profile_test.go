package rendezvous

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

func TestTheLargestRosterFitsASetup(t *testing.T) {
	worst := Profile{Name: strings.Repeat("<", MaxName), ID: strings.Repeat("<", MaxID), Payload: make([]byte, MaxPayload)}
	require.NoError(t, worst.Check())
	for players := 1; players <= tandem.MaxPlayers; players++ {
		setup := RosterSetup{Setup: make([]byte, maxSetupWithRoster(players)), Players: slices.Repeat([]Profile{worst}, players)}
		assert.LessOrEqual(t, len(setup.encode()), tandem.MaxSetup)
	}
}

func TestProfilesAreBoundedAndSafeToShow(t *testing.T) {
	tidy := Profile{Name: " Zoë\u00a0 B\r\n"}
	require.NoError(t, tidy.Check())
	assert.Equal(t, "Zoë B", tidy.Name)
	for cause, p := range map[string]Profile{
		"U+001B": {Name: "\x1b[2J"}, "U+202E": {Name: "\u202eabc"}, "UTF-8": {Name: "\xff"},
		"name": {Name: strings.Repeat("é", MaxName+1)}, "payload": {Payload: make([]byte, MaxPayload+1)},
	} {
		assert.ErrorContains(t, p.Check(), cause)
	}
}
