package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/glicko"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func playing(seats, teams int) *Match {
	m := &Match{Rules: modes.Rules{Seats: seats, Teams: teams, Ranked: true}, State: Playing, Started: noon}
	for seat := range tandem.Player(seats) {
		m.Players = append(m.Players, Player{Account: fmt.Sprint(seat), Ticket: fmt.Sprint("t", seat), Seat: seat})
	}
	return m
}

func quit(seat tandem.Player, millis int64) poolwire.Departure {
	return poolwire.Departure{Seat: seat, Millis: millis}
}

func silent(seat tandem.Player, millis int64) poolwire.Departure {
	return poolwire.Departure{Seat: seat, Millis: millis, TimedOut: true}
}

func outcomes(m *Match) string {
	if m.State == Void {
		return "void"
	}
	var words []string
	for _, p := range m.Players {
		if p.Left {
			p.Outcome = "left"
		}
		words = append(words, string(p.Outcome))
	}
	return strings.Join(words, " ")
}

func TestVerdicts(t *testing.T) {
	type left = []poolwire.Departure
	type desynced = []tandem.Player
	for name, c := range map[string]struct {
		seats, teams int
		ranks        []int
		left         left
		desynced     desynced
		want         string
	}{
		"the game decides":                     {2, 0, []int{1, 0}, nil, nil, "loss win"},
		"a draw":                               {2, 0, []int{7, 7}, nil, nil, "draw draw"},
		"a shared first place":                 {3, 0, []int{0, 2, 0}, nil, nil, "draw loss draw"},
		"a team has its best member's rank":    {4, 2, []int{3, 0, 1, 1}, nil, nil, "win win loss loss"},
		"the leader leaves":                    {2, 0, []int{0, 1}, left{quit(0, 500)}, nil, "left win"},
		"a winner's teammate leaves":           {4, 2, []int{0, 0, 1, 1}, left{quit(1, 500)}, nil, "win left loss loss"},
		"one waits for an opponent in vain":    {2, 0, nil, left{silent(1, 500)}, nil, "win left"},
		"one quits, and then the other":        {2, 0, nil, left{quit(0, 500), quit(1, 517)}, nil, "left win"},
		"both quit on one frame":               {2, 0, nil, left{quit(0, 500), quit(1, 500)}, nil, "void"},
		"the server's link fails":              {2, 0, nil, left{silent(0, 500), silent(1, 900)}, nil, "void"},
		"its link fails, and its game goes on": {2, 0, []int{0, 1}, left{silent(0, 500), silent(1, 900)}, nil, "void"},
		"one times out long after the other":   {2, 0, nil, left{silent(0, 500), silent(1, 9000)}, nil, "left win"},
		"it stops with both there":             {2, 0, nil, nil, nil, "void"},
		"it stops just as one drops":           {2, 0, nil, left{silent(0, 59_000)}, nil, "void"},
		"who left before the rivals has lost":  {4, 2, nil, left{quit(0, 1), quit(2, 5), quit(3, 6), quit(1, 7)}, nil, "left win left left"},
		"a desync changes nothing":             {2, 0, []int{0, 1}, nil, desynced{0}, "win loss"},
		"a winner goes once its rivals have":   {4, 2, []int{1, 1, 0, 0}, left{quit(2, 5), quit(3, 6), quit(0, 3000)}, nil, "win win left left"},
		"one drops just before the end":        {2, 0, []int{0, 1}, left{silent(0, 59_000)}, nil, "left win"},
	} {
		m := playing(c.seats, c.teams)
		m.Decide(Evidence{Report: poolwire.Report{Millis: 60_000, Ranks: c.ranks, Left: c.left}, Desynced: c.desynced}, noon)
		assert.Equal(t, c.want, outcomes(m), name)
		require.Len(t, m.Releases, c.seats, name)
		for seat, r := range m.Releases {
			assert.Equal(t, c.want == "void", r.Requeue, name)
			assert.Equal(t, slices.Contains(c.desynced, tandem.Player(seat)), m.Players[seat].Desynced, name)
		}
	}
}

func rated(values ...float64) (records []Record) {
	for _, value := range values {
		records = append(records, Record{Rating: glicko.Rating{Value: value, Deviation: 100, Volatility: 0.06}, Rated: true, Played: noon})
	}
	return records
}

func changes(m *Match, ranks []int, records []Record) (all []int) {
	m.Decide(Evidence{Report: poolwire.Report{Ranks: ranks}}, noon)
	m.Rate(records)
	for _, p := range m.Players {
		all = append(all, p.Change)
	}
	return all
}

func TestRatingsOfTeamsAndPlaces(t *testing.T) {
	assert.Equal(t, []int{26, -26}, changes(playing(2, 0), []int{0, 1}, rated(1500, 1500)))
	assert.Equal(t, []int{26, 26, -26, -26}, changes(playing(4, 2), []int{0, 0, 1, 1}, rated(1100, 1900, 1500, 1500)), "even teams, whatever their members")
	assert.Equal(t, []int{-13, 13}, changes(playing(2, 0), []int{0, 0}, rated(1700, 1500)), "a draw costs the favourite")
	assert.Equal(t, []int{0, 48, -48}, changes(playing(3, 0), []int{1, 0, 2}, rated(1500, 1500, 1500)))

	back := rated(1500, 1500)
	back[0].Played = noon.AddDate(-1, 0, 0)
	assert.InDelta(t, 222.8, back[0].Standing("", 1, noon).Deviation, 0.1)
	moved := changes(playing(2, 0), []int{0, 1}, back)
	assert.Greater(t, moved[0], 3*26, "after a year away, a win says much")
	assert.Greater(t, moved[1], -26, "and a loss to that player says less")
}

func TestLeavingNeverPays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		teams := rapid.SampledFrom([]int{0, 2, 3}).Draw(t, "teams")
		m := playing(6, teams)
		e := Evidence{Report: poolwire.Report{Millis: 10_000}}
		if rapid.Bool().Draw(t, "finished") {
			e.Ranks = rapid.SliceOfN(rapid.IntRange(0, 3), 6, 6).Draw(t, "ranks")
		}
		for _, seat := range rapid.SliceOfDistinct(rapid.IntRange(0, 5), rapid.ID).Draw(t, "leavers") {
			e.Left = append(e.Left, poolwire.Departure{Seat: tandem.Player(seat), Millis: rapid.Int64Range(0, 10_000).Draw(t, "at"), TimedOut: rapid.Bool().Draw(t, "silent")})
		}
		if m.Decide(e, noon); m.State == Void {
			return
		}
		m.Rate(make([]Record, 6))
		require.True(t, slices.ContainsFunc(m.Players, func(p Player) bool { return p.Outcome != ladder.Loss }))
		for _, p := range m.Players {
			gone := slices.ContainsFunc(e.Left, func(d poolwire.Departure) bool { return d.Seat == p.Seat })
			require.True(t, gone || !p.Left, "one who stayed has not left")
			require.True(t, p.Left || !gone || strings.Contains(m.Verdict, "forfeited"), "only a forfeit excuses a departure")
			require.True(t, !p.Left || p.Outcome == ladder.Loss && p.Change < 0)
			require.True(t, p.Outcome != ladder.Win || p.Change > 0)
		}
	})
}

func TestTheSeedDealsTheSidesAndKeepsTeamsWhole(t *testing.T) {
	first := map[tandem.Player]int{}
	for seed := range uint64(300) {
		m := playing(6, 3)
		m.Seed = seed
		m.Shuffle()
		first[m.Players[0].Seat]++
		require.Equal(t, m.Players[4].Seat+1, m.Players[5].Seat)
		require.Len(t, slices.CompactFunc(m.Entrants(), func(a, b ladder.Entrant) bool { return a.Seat == b.Seat }), 6)
	}
	for _, seat := range []tandem.Player{0, 2, 4} {
		assert.InDelta(t, 100, first[seat], 30)
	}
}
