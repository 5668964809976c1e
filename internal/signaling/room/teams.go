package room

import (
	"cmp"
	"slices"
)

// split returns a team for each of some parties, whose sizes fall, or nil if it finds no way to
// keep each whole. It tries the emptiest team first, so that parties meet parties.
func (r Rules) split(sizes []int) []int {
	const maxSteps = 1000 // this is bin packing
	teams, taken, steps := make([]int, len(sizes)), make([]int, r.Teams), 0
	var from func(party int) bool
	from = func(party int) bool {
		if party == len(sizes) {
			return true
		}
		// Teams with as many seats taken are the same to the parties that remain.
		for _, seats := range slices.Compact(slices.Sorted(slices.Values(taken))) {
			if steps++; steps > maxSteps || seats+sizes[party] > r.Seats/r.Teams {
				break
			}
			teams[party] = slices.Index(taken, seats)
			taken[teams[party]] += sizes[party]
			if from(party + 1) {
				return true
			}
			taken[teams[party]] = seats
		}
		return false
	}
	if !from(0) {
		return nil
	}
	return teams
}

// seat sorts parties that split has accepted, and returns the first seat of each, or nil
// without teams. Those who come alone even the teams out: in number, and then in rating.
func (r Rules) seat(parties []*party) (seats []int) {
	if r.Teams == 0 {
		return nil
	}
	slices.SortStableFunc(parties, func(a, b *party) int { return cmp.Or(b.seats-a.seats, cmp.Compare(b.rating, a.rating)) })
	var sizes []int
	for _, p := range parties {
		if p.seats > 1 {
			sizes = append(sizes, p.seats)
		}
	}
	teams, taken, ratings := r.split(sizes), make([]int, r.Teams), make([]float64, r.Teams)
	for i, p := range parties {
		team := 0
		for other := range taken {
			if cmp.Or(taken[other]-taken[team], cmp.Compare(ratings[other], ratings[team])) < 0 {
				team = other
			}
		}
		if i < len(teams) {
			team = teams[i]
		}
		seats = append(seats, team*r.Seats/r.Teams+taken[team])
		taken[team], ratings[team] = taken[team]+p.seats, ratings[team]+p.rating*float64(p.seats)
	}
	return seats
}
