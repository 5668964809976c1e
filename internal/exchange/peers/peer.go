package peers

import (
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/timing"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/resend"
	"github.com/tandem/tandem/internal/wire"
)

// Kind is what the other end of a link is to this peer.
type Kind uint8

const (
	// Closed is a peer that has left the table. It keeps only its address, so
	// whatever still refers to it finds nothing to do.
	Closed    Kind = iota
	Member         // a player, in a mesh or seen from a relay
	Upstream       // our relay, or our host
	Follower       // a spectator or a joiner whose host we are
	Returning      // a player, seen from a relay that is still rebuilding its match
)

// Peer is the link to one run of another peer, and what is known of it.
type Peer struct {
	link.Link
	kind          Kind
	member        *agree.Member
	follower      follower
	sendsAllSeats bool

	greeted   bool
	ownRun    uint64
	openedAt  time.Duration
	calmSince time.Duration // when its last interruption ended
	excused   bool          // its present silence overlaps one of our own
	detour    detour

	complete, ack tandem.Frame
	progressAt    time.Duration
	fedUntil      tandem.Frame
	reading       timing.Reading
	asked         ask
	timingAt      time.Duration   // when its next timing is due
	batches       []batchProgress // by seat; nil until needed
	receipts      []receipt

	// Each of these is one other part's note, which ends with the link.
	Hashes  desync.Track
	Hello   HelloNote
	Excused tandem.Frame // package hosting's: how far it fell behind while its snapshot travelled
	Relayed RelayNote
	Fed     FeedNote
	Late    bool // package deadline's: it is getting stand-ins
}

// FeedNote is package feed's.
type FeedNote struct {
	Sent    *resend.Ledger // nil while all that is owed has always been repeated
	SentAt  time.Duration  // of the last round
	Acked   tandem.Frame
	AckedAt time.Duration // when that last rose, or nothing was owed

	Backlog    bool // the last round could not repeat all that is owed
	Changes    int  // in what the peer is sent, as of the last round
	CopiesOwed int  // of the newest of those
}

// HelloNote is package greet's.
type HelloNote struct {
	Retry   link.Retry
	Differs *wire.Hello  // the peer's last, if its terms were not ours
	Refusal wire.Refusal // the last that it gave
	Owns    uint64       // its seats in a saved match
}

// RelayNote is package relaying's.
type RelayNote struct {
	Hash     desync.ShortHash // a member's latest
	Rotation int              // whose hash it gets next
	AskedAt  time.Duration    // when a follower's question was last passed on
	StandIns int64            // the total that it was last told
}

// Kind is the present one. A follower or an upstream can become a member.
func (p *Peer) Kind() Kind { return p.kind }

// Member is nil unless the Kind is Member.
func (p *Peer) Member() *agree.Member { return p.member }

// SendsAllSeats reports whether the peer is, or was, our upstream.
func (p *Peer) SendsAllSeats() bool { return p.sendsAllSeats }

// Greeted reports whether the link has keys. Until then only hellos pass.
func (p *Peer) Greeted() bool { return p.greeted }

// OwnRun is ours as of the greeting.
func (p *Peer) OwnRun() uint64 { return p.ownRun }

// Expect names the run that an ungreeted peer's hellos come from.
func (p *Peer) Expect(run uint64) {
	if !p.greeted {
		p.Address = link.Unkeyed(p.ID(), run)
	}
}

// OpenedAt is when the peer entered the table.
func (p *Peer) OpenedAt() time.Duration { return p.openedAt }

// Complete is how many frames the peer holds of every seat.
func (p *Peer) Complete() tandem.Frame { return p.complete }

// ProgressAt is when that last rose.
func (p *Peer) ProgressAt() time.Duration { return p.progressAt }

// Acked is how many it holds of ours.
func (p *Peer) Acked() tandem.Frame { return p.ack }

// Newcomer reports whether the peer is a member that does not hold the frames up to
// its own Join yet, and so still needs every seat's entries.
func (p *Peer) Newcomer() bool { return p.complete < p.fedUntil }

// Lead is the peer's delay, less its trail.
func (p *Peer) Lead() int { return p.reading.Lead() }

// Quiet is how many packets without news the peer can do without, in a row.
func (p *Peer) Quiet() int { return p.reading.Quiet() }

// Clock is the peer's match clock as it should stand now, if that is known.
func (p *Peer) Clock(keeper *timing.Keeper, now time.Duration) (shared timing.Shared) {
	keeper.Include(&shared, &p.reading, now, p.RoundTrip())
	return shared
}
