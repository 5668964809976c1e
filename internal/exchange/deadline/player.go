package deadline

import (
	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/wire"
)

// PlayAlone writes a player's own logs from its offers, once no relay will.
func PlayAlone(logs *seatlog.Set, seats []tandem.Player) {
	for i, seat := range seats {
		for own := seats[i : i+1]; !logs.Closed(seat) && logs.Next(seat) < logs.Offered(own); {
			logs.CommitOwn(seat)
		}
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
