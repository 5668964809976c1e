package report

import "github.com/tandem/tandem"

// seat is who played one player: the first few, and the latest.
type seat struct {
	Earlier []tenure
	Skipped int64   // tenures between those and the latest
	Latest  *tenure // nil if the seat was always empty
}

// tenure is one peer's time in a seat.
type tenure struct {
	Peer   tandem.PeerID
	From   tandem.Frame
	Until  *tandem.Frame // nil while it lasts
	Reason tandem.Reason // 0 unless the peer left
}

func newSeats(peers []tandem.PeerID, start tandem.Frame) []seat {
	seats := make([]seat, len(peers))
	for player, peer := range peers {
		if peer != tandem.NoPeer {
			seats[player].take(peer, start)
		}
	}
	return seats
}

func (s *seat) take(peer tandem.PeerID, frame tandem.Frame) {
	if s.Latest != nil && s.Latest.Until == nil && s.Latest.Peer == peer {
		return // a server's client that came back before its seat was given up
	}
	s.vacate(frame, 0)
	if len(s.Earlier) == maxEarlierTenures {
		s.Skipped++
	} else if s.Latest != nil {
		s.Earlier = append(s.Earlier, *s.Latest)
	}
	s.Latest = &tenure{Peer: peer, From: frame}
}

func (s *seat) vacate(frame tandem.Frame, reason tandem.Reason) {
	if s.Latest != nil && s.Latest.Until == nil {
		s.Latest.Until, s.Latest.Reason = &frame, reason
	}
}
