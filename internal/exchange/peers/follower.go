package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/wire"
)

// Request is what a follower was admitted with. On any other link it is the zero value.
type Request struct {
	Role       tandem.Role
	Delay      tandem.Frame // how far its stream stays behind the match
	BySnapshot bool         // else its stream starts at Have
	Have       tandem.Frame
	Key        wire.PublicKey
	Seats      int    // wanted, if Key owns none
	Owns       uint64 // the seats that were its own in a saved match
}

type follower struct {
	Request
	unplaced bool   // its snapshot is not chosen yet
	withheld []byte // the snapshot, until its frame may be shown
	frame    tandem.Frame
	ticket   uint64 // of the snapshot, once posted
	ready    bool
	readyAt  time.Duration
}

// followerPatience is how long a leaving host stays for a follower that makes no progress.
const followerPatience = time.Second

// AddFollower opens the link to a spectator or a joiner. Nothing in the match waits for one.
func (t *Table) AddFollower(id tandem.PeerID, request Request) *Peer {
	p := t.add(Follower, id, 0)
	p.follower = follower{Request: request, unplaced: request.BySnapshot}
	if !request.BySnapshot {
		p.complete = request.Have
	}
	return p
}

// Request is the follower's.
func (p *Peer) Request() *Request { return &p.follower.Request }

// NeedsSnapshot reports whether a follower waits for Place.
func (p *Peer) NeedsSnapshot() bool { return p.follower.unplaced }

// Place starts a follower's stream at a snapshot, which [Mail.ReleaseSnapshot] sends.
func (p *Peer) Place(frame tandem.Frame, snapshot []byte) {
	p.follower.unplaced, p.follower.withheld, p.follower.frame, p.complete = false, snapshot, frame, frame
}

// Placed reports whether the peer has the frame at which its stream starts.
func (p *Peer) Placed() bool {
	f := &p.follower
	return !f.unplaced && f.withheld == nil && p.Delivered(f.ticket)
}

// OnReady takes a joiner's word that it has caught up.
func (p *Peer) OnReady(now time.Duration) {
	p.follower.ready, p.follower.readyAt = p.follower.Role == tandem.Joining, now
}

// ReadyAt is when it said so.
func (p *Peer) ReadyAt() time.Duration { return p.follower.readyAt }

// Ready reports whether p is a joiner that waits for its seats.
func (p *Peer) Ready() bool { return p.follower.ready }

// Horizon is how many frames a follower may be given.
func (t *Table) Horizon(p *Peer) tandem.Frame {
	life := t.cfg.Life
	if matchOver := life.Finished() || life.Role() == lifecycle.Relay && life.Leaving(); matchOver {
		return t.heldByAll() // a delay has no more secrets to keep
	}
	return t.heldByAll() - p.follower.Delay
}

// heldByAll is the number of frames that every member holds, and no drop can change. One
// that gets stand-ins has no say in them.
func (t *Table) heldByAll() tandem.Frame {
	held := t.cfg.Logs.Complete()
	for _, p := range t.all {
		if p.kind == Member && !p.Late {
			held = min(held, max(p.complete, p.fedUntil))
		}
	}
	return held
}

// StillFollowing reports whether a follower has frames to come, and is taking them.
func (t *Table) StillFollowing(p *Peer) bool {
	movedAt := p.progressAt
	if p.follower.Role == tandem.Watching { // a joiner's snapshot is of no more use
		movedAt = max(movedAt, p.AdvancedAt())
	}
	return p.complete < min(t.Horizon(p), t.cfg.Life.Limit()) && t.now()-movedAt < followerPatience
}
