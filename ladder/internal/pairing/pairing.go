// Package pairing decides who plays whom, and where. The grouping is that of the signal server's
// quick match. It is pure.
package pairing

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/room"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
)

// Ticket is one that waits.
type Ticket struct {
	match.Player
	Since     time.Time
	Version   string // of the game, if the client said
	Party     string
	PartySize int
}

// Group is players for a new match, with their seats, or latecomers for a running one.
type Group struct {
	Running string
	Players []match.Player
}

// Pass groups a mode's queue. served are the regions that have its servers, or nil for any.
func Pass(mode *modes.Mode, waiting []Ticket, running []*match.Match, served []string, now time.Time) []Group {
	queue, been := make(room.Queue, 0, len(waiting)+len(running)), map[string][]room.Mark{}
	for _, m := range running {
		if vacant := len(m.Vacant()); vacant > 0 {
			offer := room.Ticket{Running: m.ID, Seats: vacant}
			if m.Region != "" {
				offer.Regions = []string{m.Region}
			}
			queue = append(queue, offer)
			for _, p := range m.Players {
				been[p.Account] = append(been[p.Account], room.MarkOf(m.ID))
			}
			for _, account := range m.Declined {
				been[account] = append(been[account], room.MarkOf(m.ID))
			}
		}
	}
	for i := range waiting {
		t := &waiting[i]
		queue = append(queue, room.Ticket{
			ID: room.MemberID(strconv.Itoa(i)), Seats: 1, Rating: int32(t.Rating), Since: t.Since, Party: t.Party, PartySeats: t.PartySize,
			Regions: near(t.Pings, served, now.Sub(t.Since)), Blocked: been[t.Account],
		})
	}
	rules := room.Rules{Seats: mode.Seats, Teams: mode.Teams, Window: room.Window{Start: *mode.RatingWindow, PerSecond: *mode.RatingGrowth}}
	if mode.Bots() {
		rules.StartWith, rules.FillAfter = 1, mode.BotsAfter.Duration
	}
	made := 0
	matched, _ := queue.Match(rules, nil, now, func() string { made++; return strconv.Itoa(made) })
	return collect(matched, waiting)
}

// collect takes tickets whose ids are their places among those that wait.
func collect(matched room.Queue, waiting []Ticket) (groups []Group) {
	index, groups := make(map[string]int, len(matched)/2), slices.Grow(groups, len(matched)/2)
	for i := range matched {
		t := &matched[i]
		if t.Room == "" || t.Running != "" {
			continue
		}
		at, known := index[t.Room]
		if !known {
			at, index[t.Room] = len(groups), len(groups)
			if groups = append(groups, Group{Players: make([]match.Player, 0, t.Gather)}); t.Gather == 0 {
				groups[at].Running = t.Room
			}
		}
		place, _ := strconv.Atoi(string(t.ID))
		p := waiting[place].Player
		if p.Seat = tandem.Player(len(groups[at].Players)); t.Seat != nil {
			p.Seat = tandem.Player(*t.Seat)
		}
		groups[at].Players = append(groups[at].Players, p)
	}
	return groups
}

// slack is by how many milliseconds a region may be worse than the best, after a wait.
func slack(waited time.Duration) int { return 20 + int(5*waited.Seconds()) }

// near returns the regions that will do for a player by now, or nil for any.
func near(pings map[string]int, served []string, waited time.Duration) (regions []string) {
	regions = make([]string, 0, len(pings))
	for region := range pings {
		if served == nil || slices.Contains(served, region) {
			regions = append(regions, region)
		}
	}
	slices.SortFunc(regions, func(a, b string) int { return cmp.Or(pings[a]-pings[b], cmp.Compare(a, b)) })
	if len(regions) == 0 || pings[regions[0]]+slack(waited) >= unmeasured {
		return nil
	}
	best := pings[regions[0]]
	return slices.DeleteFunc(regions, func(region string) bool { return pings[region] > best+slack(waited) })
}

// unmeasured is the round trip of a region that a player could not reach, and MaxPing the longest that counts.
const unmeasured, MaxPing = 600, 599

// Regions returns those of served that will do for a match by now. The best has the shortest round
// trip for the player who is furthest from it, and then for all together.
func Regions(m *match.Match, served []string, now time.Time) []string {
	worst, sum := map[string]int{}, map[string]int{}
	for _, region := range served {
		for _, p := range m.Players {
			ping, measured := p.Pings[region]
			if !measured && len(p.Pings) > 0 {
				ping = unmeasured
			}
			worst[region], sum[region] = max(worst[region], ping), sum[region]+ping
		}
	}
	regions := slices.Clone(served)
	slices.SortStableFunc(regions, func(a, b string) int { return cmp.Or(worst[a]-worst[b], sum[a]-sum[b]) })
	if len(regions) == 0 {
		return nil
	}
	limit := worst[regions[0]] + slack(now.Sub(m.Since))
	return slices.DeleteFunc(regions, func(region string) bool { return worst[region] > limit })
}
