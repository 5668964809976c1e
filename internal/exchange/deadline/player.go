package deadline

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// PlayAlone writes a player's own logs from its offers, once no relay will.
func PlayAlone(logs *seatlog.Set, seats []tandem.Player) {
	if slices.ContainsFunc(seats, logs.Closed) { // the relay was lost while it told us of our leaving
		seats = slices.DeleteFunc(slices.Clone(seats), logs.Closed)
	}
	for len(seats) > 0 && !logs.Closed(seats[0]) && logs.Shortest(seats) < logs.Offered(seats) {
		logs.CommitOwn(seats)
	}
}

// TakeStandIns updates counts from a relay's message, and reports whether that was valid.
func TakeStandIns(counts []int64, m *wire.Message) bool {
	told, err := wire.ParseCounts(m.Body)
	if err != nil || len(told) != len(counts) {
		return false
	}
	for seat, count := range told {
		counts[seat] = max(counts[seat], count)
	}
	return true
}
