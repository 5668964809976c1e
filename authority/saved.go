package authority

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/referee"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/state"
)

// savedVersion is the first byte of a Snapshot's Server. The rest is a saved, as package state
// writes it, so any change to that type or those in it needs a new version.
const savedVersion = 1

type saved struct {
	Round                           uint32
	Begun, Paused, IsOver, Ticketed bool
	Seats                           []savedSeat
	Barred                          []string
	Turn                            referee.State
}

type savedSeat struct {
	Peer     tandem.PeerID // of a client, or an owner who is away or awaited; or else NoPeer
	Online   bool          // not just away
	Identity string
}

func savedCodec() *state.Codec[saved] {
	codec, err := state.NewCodec[saved]()
	if err != nil {
		panic(err) // the type is ours
	}
	return codec
}

// Snapshot copies the match as it stands, for replay.Save and [ServerConfig.From]. It has who owns
// each seat, a pause, and a turn's clock and orders so far, but no commands that wait for a frame.
// Call it between Updates, or after the last.
func (s *Server) Snapshot() tandem.Snapshot {
	m := s.match
	own := saved{Round: m.round, Begun: m.stage == Playing || m.underWay, Paused: m.wished.paused, IsOver: m.finishing, Ticketed: s.cfg.Tickets != nil, Barred: s.door.barred}
	for p := range s.seats.Seats {
		seat := &s.seats.Seats[p]
		peer := seat.Client
		if peer == tandem.NoPeer && m.awaited != nil {
			peer = m.awaited[p]
		}
		online := peer != tandem.NoPeer
		if seat.Away() {
			peer = seat.Player
		}
		own.Seats = append(own.Seats, savedSeat{peer, online, seat.Identity})
	}
	if m.referee != nil {
		own.Turn = m.referee.State
	}
	return tandem.Snapshot{
		Match: m.Clone(), Frame: m.frame, State: m.game.AppendState(nil), Owners: s.seats.Owners(),
		Server: savedCodec().Append([]byte{savedVersion}, &own),
	}
}

// restore puts a new match into a saved one's state, and returns the owners for whom its turns wait.
func (s *Server) restore(from *tandem.Snapshot) (away []tandem.PeerID, err error) {
	m := s.match
	own, err := readSaved(from, &m.Match)
	switch {
	case err != nil:
	case own.Ticketed && s.cfg.Tickets == nil:
		err = errors.New("its players have tickets, and this server checks none")
	case own.Turn.Seats != nil && m.referee == nil:
		err = errors.New("it is played in turns, and Turns is not set")
	case own.Turn.Seats != nil:
		err = m.referee.Load(own.Turn)
	}
	if err == nil {
		err = gamecall.Guard(func() error { return m.game.LoadState(from.State) })
	}
	if err != nil {
		return nil, fmt.Errorf("resuming the saved match: %w", err)
	}
	m.resumed, m.underWay, m.round, m.frame, m.collected = true, own.Begun, own.Round, from.Frame, from.Frame
	m.wished, m.finishing, s.door.barred = pause{own.Paused, tandem.NoPeer, nobody}, own.IsOver, own.Barred
	away, awaited, count := s.seats.Players(), s.seats.Players(), 0
	for p, owner := range from.Owners {
		s.seats.Restore(tandem.Player(p), owner, own.Seats[p].Identity, s.cfg.KeepSeat)
		was, owned := own.Seats[p], s.seats.Seats[p].Owned()
		if owned && m.referee != nil {
			away[p] = was.Peer
		}
		if owned && was.Online && was.Peer != tandem.NoPeer {
			awaited[p], count = was.Peer, count+1
		}
	}
	for p := range away {
		if m.referee != nil && away[p] == tandem.NoPeer && !s.seats.Seats[p].Local {
			m.referee.Take(tandem.Player(p), nil) // whoever gave them cannot come back
		}
	}
	if own.Begun && m.stage == Waiting {
		m.awaited = awaited
		m.gathering.Wanted, m.gathering.Least, m.gathering.Limit = count, 1, cmp.Or(m.gathering.Limit, s.cfg.KeepSeat)
		if m.referee != nil { // where the wait for a match may be days
			m.gathering.Limit = min(m.gathering.Limit, s.cfg.KeepSeat)
		}
	}
	return away, nil
}

// readSaved checks a snapshot against the match that is to go on from it. One from another mode has no Server.
func readSaved(from *tandem.Snapshot, match *tandem.Match) (own saved, err error) {
	was, seats := from.Match, len(match.Seats)
	for _, field := range []struct {
		name string
		same bool
	}{
		{"game", was.Game == match.Game}, {"version", was.Version == match.Version}, {"seed", was.Seed == match.Seed}, {"rate", was.Rate == match.Rate},
		{"number of seats", len(was.Seats) == seats}, {"setup", slices.Equal(was.Setup, match.Setup)},
	} {
		if !field.same {
			return own, fmt.Errorf("its %s is not that of Match, which may be left out", field.name)
		}
	}
	switch {
	case from.Frame < 0 || from.Frame > wire.MaxFrame/2:
		return own, fmt.Errorf("no match has a frame %d", from.Frame)
	case len(from.Owners) != 0 && len(from.Owners) != seats:
		return own, fmt.Errorf("it has %d owners for %d seats", len(from.Owners), seats)
	case len(from.Server) == 0:
		return saved{Seats: slices.Repeat([]savedSeat{{Peer: tandem.NoPeer}}, seats)}, nil
	case from.Server[0] != savedVersion:
		return own, fmt.Errorf("the server's part has version %d, and this reads %d", from.Server[0], savedVersion)
	}
	if err := savedCodec().Load(&own, from.Server[1:]); err != nil {
		return own, err
	}
	if len(own.Seats) != seats || len(own.Barred) > maxBarred {
		return own, errors.New("the server's part does not fit this match")
	}
	return own, nil
}
