package recording

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// claimant is one member's share of the file: at most a short and a whole claim for each
// frame. Nothing in it is shared, so a member can crowd out only its own claims.
type claimant struct {
	member       *agree.Member
	short, whole replayfile.Claim // the latest that were kept
	waiting      []replayfile.Claim
}

// OnHash takes the hash of a frame packet. from is nil for a follower.
func (s *Scribe) OnHash(from *agree.Member, hash desync.ShortHash) {
	if !hash.Valid || !s.wants(from, hash.At) {
		return
	}
	c, every := s.claimant(from), tandem.Frame(s.cfg.Greeter.Terms().HashEvery)
	claim := replayfile.Claim{At: hash.At, Chain: uint64(hash.Hash), Form: replayfile.ShortClaim}
	// Between two checked frames the chain changes only where the match ends.
	if repeats := claim.At/every == c.short.At/every && claim.Chain == c.short.Chain; !repeats {
		c.keep(&c.short, claim)
	}
}

// OnMessage takes the last mark of a question or an answer that passes the relay.
func (s *Scribe) OnMessage(from *agree.Member, m *wire.Message) {
	if s == nil || m.Topic != wire.TopicAskMarks && m.Topic != wire.TopicMarks {
		return
	}
	marks, err := wire.ParseMarks(m.Body)
	if err != nil || len(marks) == 0 {
		return
	}
	last := marks[len(marks)-1]
	claim := replayfile.Claim{At: last.At, Chain: last.Chain, Form: replayfile.WholeClaim}
	if m.Seat == wire.MatchEnds {
		claim.Form = replayfile.LastClaim
	}
	if s.wants(from, claim.At) {
		c := s.claimant(from)
		c.keep(&c.whole, claim)
	}
}

// wants reports whether a claim is on a frame that its maker played, and the file has
// or soon may have.
func (s *Scribe) wants(from *agree.Member, at tandem.Frame) bool {
	return s != nil && s.phase == writing && from != nil &&
		at > max(s.start, from.From()) && at <= s.cfg.Logs.Complete()+seatlog.MaxAhead
}

func (s *Scribe) claimant(m *agree.Member) *claimant {
	for _, c := range s.claimants {
		if c.member == m {
			return c
		}
	}
	c := &claimant{member: m}
	s.claimants = append(s.claimants, c)
	return c
}

// keep queues a claim if it is further on than the latest of its kind.
func (c *claimant) keep(latest *replayfile.Claim, claim replayfile.Claim) {
	if claim.At > latest.At && len(c.waiting) < replayfile.MaxClaims {
		*latest, c.waiting = claim, append(c.waiting, claim)
	}
}

// writeClaims writes those whose frames the file has, and forgets the members that
// can make no more.
func (s *Scribe) writeClaims() {
	written := s.cursor.Frame()
	s.claimants = slices.DeleteFunc(s.claimants, func(c *claimant) bool {
		s.due = s.due[:0]
		c.waiting = slices.DeleteFunc(c.waiting, func(claim replayfile.Claim) bool {
			// A lost member may have run inputs of its own that never arrived.
			if !c.member.Shares(claim.At) || claim.At < written-replayfile.MaxClaimAge {
				return true
			}
			if claim.At <= written {
				s.due = append(s.due, claim)
			}
			return claim.At <= written
		})
		s.writer.Claims(c.member.Peer(), s.due)
		return c.member.Lost() && len(c.waiting) == 0
	})
}
