package main

// #include "border.h"
import "C"

import (
	"cmp"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/turn"
)

func mask(players []tandem.Player) (bits uint64) {
	for _, p := range players {
		bits |= 1 << p
	}
	return bits
}

func (s *session) phase() authority.Phase {
	turns, _ := s.planner.(*turn.Session)
	switch {
	case s.err != nil:
		return authority.Over
	case s.server != nil:
		return s.server.Phase()
	case s.client != nil:
		return s.client.Phase()
	case s.finished:
		return authority.Over
	case !s.started:
		return authority.Connecting
	case s.peer.Paused():
		return authority.Paused
	case turns != nil && turns.Phase() == turn.Planning:
		return authority.Planning
	}
	return authority.Playing
}

func (s *session) status() (C.tandem_status, error) {
	// A peer's Players allocates, and changes only with an event.
	if s.local == 0 || s.peer == nil {
		s.local = mask(s.Players())
	}
	status := C.tandem_status{
		phase: C.int32_t(s.phase()), frame: C.int64_t(s.Frame()), confirmed: C.int64_t(s.Confirmed()), fraction: C.double(s.Fraction()),
		local_players: C.uint64_t(s.local), time_left_ns: -1,
	}
	if s.peer != nil {
		status.waiting_for = C.uint64_t(mask(s.peer.WaitingFor()))
	} else if s.client != nil {
		status.viewed = C.double(s.client.Viewed())
	}
	if s.planner != nil && s.err == nil {
		for p := range s.game.players {
			status.to_move |= C.uint64_t(flag(s.planner.ToMove(tandem.Player(p)))) << p
		}
		if left, limited := s.planner.TimeLeft(); limited {
			status.time_left_ns = C.int64_t(left)
		}
	}
	return status, nil
}

//export goSessionGetStatus
func goSessionGetStatus(of id, out *C.tandem_status) result {
	return sessions.call(of, func(s *session) error { return fill("status", out, s.status) })
}

func (s *session) seats() (peers []tandem.PeerID) {
	var seats []authority.Seat
	switch {
	case s.peer != nil:
		return s.peer.Seats()
	case s.server != nil:
		seats = s.server.Seats()
	default:
		seats = s.client.Seats()
	}
	for _, seat := range seats {
		peers = append(peers, seat.Peer)
	}
	return peers
}

//export goSessionGetPeer
func goSessionGetPeer(of id, player C.int32_t, out *C.int32_t) result {
	return sessions.call(of, func(s *session) error {
		return put("peer", out, func() (C.int32_t, error) {
			if seats := s.seats(); player >= 0 && int(player) < len(seats) {
				return C.int32_t(seats[player]), nil
			}
			// A client or a joiner may have yet to hear of the seats.
			return C.TANDEM_NO_PEER, limit.Within("player", int(player), 0, cmp.Or(s.game.players, tandem.MaxPlayers)-1)
		})
	})
}

func (s *session) stats() authority.Stats {
	switch {
	case s.server != nil:
		return s.server.Stats()
	case s.client != nil:
		return s.client.Stats()
	}
	return authority.Stats{Stats: s.peer.Stats()}
}

//export goSessionGetStats
func goSessionGetStats(of id, out *C.tandem_stats) result {
	return sessions.call(of, func(s *session) error {
		return fill("stats", out, func() (C.tandem_stats, error) {
			t := s.stats()
			return C.tandem_stats{
				delay: C.int32_t(t.Delay), speed: C.double(t.Speed), stalls: C.int64_t(t.Stalls),
				rollbacks: C.int64_t(t.Rollbacks), rolled_back_frames: C.int64_t(t.RolledBackFrames),
				rollback_depth: C.int32_t(t.RollbackDepth), max_rollback_depth: C.int32_t(t.MaxRollbackDepth),
				waiting_commands: C.int32_t(t.WaitingCommands), waiting_bytes: C.int32_t(t.WaitingBytes),
				packets_sent: C.int64_t(t.PacketsSent), bytes_sent: C.int64_t(t.BytesSent),
				packets_received: C.int64_t(t.PacketsReceived), bytes_received: C.int64_t(t.BytesReceived), packets_rejected: C.int64_t(t.PacketsRejected),
				snapshots: C.int64_t(t.Snapshots), snapshot_bytes: C.int64_t(t.SnapshotBytes),
			}, nil
		})
	})
}

//export goSessionGetPeerStats
func goSessionGetPeerStats(of id, index C.int32_t, out *C.tandem_peer_stats) result {
	return sessions.call(of, func(s *session) error {
		return fill("stats", out, func() (C.tandem_peer_stats, error) {
			p, err := nth(s.stats().Peers, index)
			return C.tandem_peer_stats{
				peer: C.int32_t(p.Peer), round_trip_ns: C.int64_t(p.RoundTrip), jitter_ns: C.int64_t(p.Jitter), loss: C.double(p.Loss),
				frame_advantage: C.double(p.FrameAdvantage), delay: C.int32_t(p.Delay),
				unacked_frames: C.int32_t(p.UnackedFrames), queued_bytes: C.int32_t(p.QueuedBytes), detoured: flag(p.Detoured),
			}, err
		})
	})
}

// outcome is what tandem_session_get_ending needs the game for.
type outcome struct {
	tandem.Ending
	ranks []int
	final tandem.Snapshot // of a server
}

func (s *session) result() (o outcome) {
	switch o.Frames = s.Confirmed(); {
	case s.server != nil:
		o.final = s.server.Snapshot()
		o.Hash, o.ranks = digest.State(o.final.State), s.server.Ranks()
	case s.client != nil:
		o.ranks = s.client.Ranks()
	default:
		if o.Ending = s.peer.Ending(); s.finished {
			o.ranks = s.game.Ranks()
		}
	}
	return o
}

func (s *session) ending() (C.tandem_ending, error) {
	ending := s.last
	if ending == nil && s.game.failure != nil {
		return C.tandem_ending{}, s.game.failure
	} else if ending == nil {
		ending = new(s.result())
	}
	var places []C.int32_t
	for _, place := range ending.ranks {
		places = append(places, C.int32_t(place))
	}
	return C.tandem_ending{
		kind: C.int32_t(ending.Kind), frames: C.int64_t(ending.Frames), hash: C.uint64_t(ending.Hash), unplayed: C.int32_t(ending.Unplayed),
		rank_count: C.int32_t(len(places)), ranks: lend(s.ranks.renew(), places),
	}, nil
}

//export goSessionGetEnding
func goSessionGetEnding(of id, out *C.tandem_ending) result {
	return sessions.call(of, func(s *session) error { return fill("ending", out, s.ending) })
}
