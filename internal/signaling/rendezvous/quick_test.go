package rendezvous

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
)

// searching is a machine with two of six seats.
func searching(q Quick) *Join { return &Join{Terms: Terms{Rate: 60, Players: 6}, Seats: 2, Quick: &q} }

func names(n int) []string { return slices.Repeat([]string{"a"}, n) }

func TestAQuickMatchIsPutInOneForm(t *testing.T) {
	regions := []string{" EU-West", "ＵＳ"}
	j := searching(Quick{Mode: " Ranked\n", Regions: regions, Teams: 1, Party: "Blue Fox", PartySeats: 6})
	require.NoError(t, j.Check())
	assert.Equal(t, Quick{Mode: "ranked", Regions: []string{"euwest", "us"}, Party: "bluefox", PartySeats: 6}, *j.Quick)
	assert.Equal(t, " EU-West", regions[0], "the caller's list is untouched")
}

func TestTheLimitsOfAQuickMatch(t *testing.T) {
	for cause, c := range map[string]struct{ most, past Quick }{
		"length of the mode":         {Quick{Mode: strings.Repeat("m", tandem.MaxName)}, Quick{Mode: strings.Repeat("m", tandem.MaxName+1)}},
		"number of regions":          {Quick{Regions: names(MaxRegions)}, Quick{Regions: names(MaxRegions + 1)}},
		"length of a region":         {Quick{Regions: []string{strings.Repeat("é", MaxRegion/2)}}, Quick{Regions: []string{strings.Repeat("é", MaxRegion/2+1)}}},
		"holds a comma":              {Quick{}, Quick{Regions: []string{"eu, us"}}},
		"the region is empty":        {Quick{}, Quick{Regions: []string{"-"}}},
		"length of the block list":   {Quick{Blocked: names(MaxBlocked)}, Quick{Blocked: names(MaxBlocked + 1)}},
		"number of declined players": {Quick{Declined: names(MaxDeclined)}, Quick{Declined: names(MaxDeclined + 1)}},
		"number of teams":            {Quick{}, Quick{Teams: -1}},
		"do not make 4 equal teams":  {Quick{Teams: 2}, Quick{Teams: 4}},
		"who share a team":           {Quick{Teams: 3}, Quick{Teams: 6}},
		"the party's code is empty":  {Quick{}, Quick{PartySeats: 2}},
		"seats in the party":         {Quick{Teams: 2, Party: "p", PartySeats: 3}, Quick{Teams: 2, Party: "p", PartySeats: 4}},
		"number of seats in the":     {Quick{Party: "p", PartySeats: 2}, Quick{Party: "p", PartySeats: 1}},
	} {
		assert.NoError(t, searching(c.most).Check(), cause)
		assert.ErrorContains(t, searching(c.past).Check(), cause)
	}
}

func TestWhoMayAskForAQuickMatchOrALobby(t *testing.T) {
	assert.NoError(t, (&Join{Role: Relay, Quick: &Quick{Regions: names(1)}}).Check())
	assert.ErrorContains(t, (&Join{Role: Relay, Quick: &Quick{Regions: names(MaxRegions + 1)}}).Check(), "number of regions")
	assert.ErrorContains(t, (&Join{Role: Spectator, Quick: &Quick{}}).Check(), "is for players")
	assert.ErrorContains(t, (&Join{Room: "a", Lobby: true}).Check(), "which revision")
}
