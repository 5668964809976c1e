package seatlog

import (
	"math/bits"
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
)

// FirstRoster numbers the peers of a new match, in seat order.
func FirstRoster(seats []tandem.PeerID) wire.Roster {
	var roster wire.Roster
	for _, peer := range seats {
		place := wire.Seat{Peer: peer, Member: roster.Known, Vacant: peer == tandem.NoPeer}
		if earlier := slices.Index(seats, peer); earlier < len(roster.Seats) {
			place.Member = roster.Seats[earlier].Member
		} else if !place.Vacant {
			roster.Known++
		}
		roster.Seats = append(roster.Seats, place)
	}
	return roster
}

// Roster is as of Complete, for reading only.
func (s *Set) Roster() *wire.Roster { return &s.roster }

// ConfirmedRoster is as of Confirmed, for reading only.
func (s *Set) ConfirmedRoster() *wire.Roster { return &s.confirmedRoster }

// Paused reports whether the match is paused after the confirmed frames.
func (s *Set) Paused() bool { return s.confirmedRoster.Paused }

// AppendPresent appends who had each seat on the last confirmed frame, or NoPeer.
func (s *Set) AppendPresent(dst []tandem.PeerID) []tandem.PeerID {
	for _, place := range s.confirmedRoster.Seats {
		if !presentBefore(place, s.confirmed) {
			place.Peer = tandem.NoPeer
		}
		dst = append(dst, place.Peer)
	}
	return dst
}

// presentBefore counts a match's first players as present before frame 0.
func presentBefore(place wire.Seat, f tandem.Frame) bool {
	return !place.Vacant && place.From < max(f, 1)
}

// Identify notes what a hello told of one of the first members, who has seat p.
func (s *Set) Identify(p tandem.Player, holder wire.Member, run uint64, key wire.PublicKey) {
	identify := func(roster *wire.Roster) {
		if place := &roster.Seats[p]; place.Member == holder {
			place.Run, place.Key = run, key
		}
	}
	identify(&s.roster)
	identify(&s.confirmedRoster)
	for i := range s.pastRosters {
		identify(&s.pastRosters[i].Roster)
	}
}

type pastRoster struct {
	wire.Roster
	from tandem.Frame // the number of frames after which it holds
}

func (s *Set) rememberRoster() {
	past := pastRoster{s.confirmedRoster, s.confirmed}
	past.Seats = slices.Clone(past.Seats)
	s.pastRosters = append(s.pastRosters, past)
}

// Snapshot returns the logs' share of a snapshot after the confirmed frames. It is
// valid until the set changes.
func (s *Set) Snapshot() wire.Snapshot { return s.SnapshotNear(s.confirmed) }

// SnapshotNear is Snapshot after so many frames, or as near to that as the set remembers.
func (s *Set) SnapshotNear(frames tandem.Frame) wire.Snapshot {
	frames = max(min(frames, s.confirmed), s.pastRosters[0].from)
	for i := range s.seats {
		frames = max(frames, s.seats[i].log.First()+1)
	}
	snapshot := wire.Snapshot{Frame: frames}
	for _, past := range s.pastRosters {
		if past.from <= frames {
			snapshot.Roster = past.Roster
		}
	}
	for i := range s.seats {
		snapshot.Last = append(snapshot.Last, s.seats[i].log.Data(frames-1))
	}
	return snapshot
}

// ReadSnapshot checks that a snapshot is of a match with these seats, and returns
// it with its state.
func (s *Set) ReadSnapshot(body []byte) (*wire.Snapshot, []byte, error) {
	snapshot, err := wire.ParseSnapshot(body)
	if err != nil || len(snapshot.Roster.Seats) != len(s.seats) {
		return nil, nil, wire.ErrMalformed
	}
	state, err := wire.Unpack(snapshot.Packed)
	return snapshot, state, err
}

// Absent has a bit for each seat that is empty on a complete frame.
func (s *Set) Absent(f tandem.Frame) (seats uint64) {
	for p := range s.seats {
		if s.seats[p].log.At(f).Absent {
			seats |= 1 << p
		}
	}
	return seats
}

func (s *Set) confirmedEvents(f tandem.Frame) []tandem.Event {
	if len(s.amend(&s.confirmedRoster, f)) > 0 && s.pastRosters != nil { // a cursor keeps none
		s.rememberRoster()
	}
	s.changes = slices.DeleteFunc(s.changes, func(event tandem.Event) bool { return event.Kind == tandem.Joined })
	for p, place := range s.confirmedRoster.Seats {
		if place.From == f && f > 0 && !place.Vacant {
			s.changes = append(s.changes, tandem.Event{Kind: tandem.Joined, Frame: f, Peer: place.Peer, Player: tandem.Player(p)})
		}
	}
	return s.changes
}

// amend applies frame f's entries to a roster, and returns the changes. It depends
// on nothing else, so all peers get the same roster.
func (s *Set) amend(roster *wire.Roster, f tandem.Frame) []tandem.Event {
	changes := s.changes[:0]
	for p := range s.Seats() {
		if entry, place := s.Log(p).At(f), &roster.Seats[p]; entry.Absent && len(entry.Extra) > 0 {
			place.Vacant, place.Reason = true, tandem.Reason(entry.Extra[0])
			changes = append(changes, tandem.Event{Kind: tandem.Left, Frame: f, Peer: place.Peer, Player: p, Reason: place.Reason})
		}
	}
	for p := range s.Seats() {
		entry := s.Log(p).At(f)
		if entry.Absent || len(entry.Extra) == 0 {
			continue
		}
		extra := wire.ReadExtra(entry.Extra)
		if paused := PausedAfter(roster.Paused, extra.Controls); paused != roster.Paused {
			kind := tandem.Resumed
			if paused {
				kind = tandem.Paused
			}
			roster.Paused = paused
			changes = append(changes, tandem.Event{Kind: kind, Frame: f, Peer: roster.Seats[p].Peer, Player: p})
		}
		if join := extra.Join; extra.HasJoin && join.Member == roster.Known && Fits(roster, join) {
			seatIn(roster, join, f)
			changes = append(changes, tandem.Event{Kind: tandem.Joined, Frame: f, Peer: join.Peer, Player: tandem.Player(bits.TrailingZeros64(join.Seats))})
		}
	}
	s.changes = changes
	return changes
}

// PausedAfter applies an entry's controls to the pause.
func PausedAfter(paused bool, controls wire.Controls) bool {
	return (paused || controls&wire.Pause != 0) && controls&wire.Resume == 0
}

// Fits reports whether a Join's seats are all vacant, and its peer has no other.
func Fits(roster *wire.Roster, join wire.Join) bool {
	for p, place := range roster.Seats {
		if !place.Vacant && (join.Seats>>p&1 != 0 || place.Peer == join.Peer) {
			return false
		}
	}
	return bits.Len64(join.Seats) <= len(roster.Seats)
}

func seatIn(roster *wire.Roster, join wire.Join, f tandem.Frame) {
	for p := range roster.Seats {
		if join.Seats>>p&1 != 0 {
			roster.Seats[p] = wire.Seat{Peer: join.Peer, Member: join.Member, Run: join.Run, Key: join.Key, From: f + tandem.Frame(join.Lead)}
		}
	}
	roster.Known++
}
