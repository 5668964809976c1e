// Package desync finds out that two peers' games differ, from which frame, whose is
// the odd one, and in which fields.
//
// Packets carry 16 bits of the sender's [Chain]. Once two chains differ they
// stay apart, so a desync that one packet misses, the next finds. The peer that sees
// it opens an inquiry: it asks everyone for their whole chains on the frames before,
// which gives the first bad frame and the majority. Two peers then swap the states
// that they kept as evidence.
package desync

import (
	"maps"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

// Config is what a Detector reads, and where it sends. It writes only to Journal and Mail.
type Config struct {
	Local     tandem.PeerID
	Rate      pace.Rate
	Start     tandem.Frame // of the match, whose state there the hellos have compared
	HashEvery tandem.Frame
	DropAfter time.Duration
	// LateEvidence keeps no states until a desync is known, and then compares a later one.
	LateEvidence bool
	// Repair makes the odd peer ask for a good state.
	Repair bool
	// Differences compares two encoded states.
	Differences func(own, theirs []byte) []tandem.Difference

	Time    *link.Uptime
	Life    *lifecycle.State
	Logs    *seatlog.Set
	Members *agree.Members
	Chain   *Chain
	Journal *journal.Journal
	Mail    Mail
}

// Mail carries a Detector's questions.
type Mail interface {
	Tell(to *agree.Member, m wire.Message)
	// TellUpstream needs there to be one.
	TellUpstream(m wire.Message)
	// UpstreamID is NoPeer if there is none.
	UpstreamID() tandem.PeerID
	// AdvancedAt is when a transfer last moved on, to or from a member or the upstream.
	AdvancedAt() time.Duration
}

// Asker is where a peer's question came from. Two from one place are equal.
type Asker interface {
	Reachable() bool
	Reply(wire.Message)
}

// Detector has one inquiry open at a time, reports each peer's desync once, and
// alone says whether this peer is the odd one.
//
// Where its methods take a member, nil stands for the upstream.
type Detector struct {
	cfg Config

	inquiry    *inquiry
	inquiries  uint64
	quietUntil time.Duration // before which an upstream's hash opens no inquiry
	questions  []question
	told       map[*agree.Member]told
	vouched    tandem.Frame

	// Two chains are compared from the later of their owners' frames on.
	trustedFrom    map[*agree.Member]tandem.Frame
	ownTrustedFrom tandem.Frame
	odd, disputed  bool

	evidence evidence
}

// diverged is the trustedFrom of a chain that is known to differ.
const diverged = lifecycle.NoLimit + 1

// ShortHash is the 16 bits of a peer's chain that a packet carries.
type ShortHash struct {
	At    tandem.Frame // the number of frames after which it was taken
	Hash  uint16
	Valid bool
}

// Track is a Detector's note on one link.
type Track struct {
	agreed  tandem.Frame // the latest on which the hashes were equal
	waiting ShortHash    // for a frame that is not confirmed here yet
}

// NewTrack is for a link on which nothing before the given frame needs comparing.
func NewTrack(agreed tandem.Frame) Track { return Track{agreed: agreed} }

// Skip notes that nothing before the given frame needs comparing.
func (t *Track) Skip(agreed tandem.Frame) { t.agreed = agreed }

// New returns a detector that trusts everyone.
func New(cfg Config) *Detector {
	return &Detector{
		cfg: cfg, told: map[*agree.Member]told{}, trustedFrom: map[*agree.Member]tandem.Frame{},
		evidence: evidence{mayAskAt: map[*agree.Member]time.Duration{}},
	}
}

// Odd reports whether this peer's game is known to be the wrong one.
func (d *Detector) Odd() bool { return d.odd }

// Seated notes that a joiner has become a member, and compares from here on.
func (d *Detector) Seated() { d.ownTrustedFrom = d.cfg.Logs.Confirmed() }

// Busy reports whether leaving now would cut a comparison short, here or on another peer.
func (d *Detector) Busy() bool {
	lingerUntil := d.evidence.lingerUntil
	if lingerUntil > 0 {
		lingerUntil = max(lingerUntil, d.cfg.Mail.AdvancedAt()+evidenceLinger)
	}
	return d.inquiry != nil || len(d.questions) > 0 || d.cfg.Time.Now() < lingerUntil
}

// Hash is for a packet whose receiver may run so many frames. An odd peer shows none.
func (d *Detector) Hash(shown tandem.Frame) ShortHash {
	at := min(d.cfg.Logs.Confirmed(), shown)
	chain, known := d.cfg.Chain.At(at)
	return ShortHash{At: at, Hash: uint16(chain), Valid: known && !d.odd}
}

// OnHash compares a peer's hash with ours, or keeps it for Recheck.
func (d *Detector) OnHash(from *agree.Member, track *Track, theirs ShortHash) {
	switch {
	case theirs.At <= d.cfg.Logs.Confirmed():
		d.compare(from, track, theirs)
	case !track.waiting.Valid || theirs.At < track.waiting.At:
		track.waiting = theirs
	}
}

// Waiting reports whether OnHash has kept a hash.
func (t *Track) Waiting() bool { return t.waiting.Valid }

// Recheck compares that hash, once its frame is confirmed.
func (d *Detector) Recheck(from *agree.Member, track *Track) {
	if track.waiting.Valid && track.waiting.At <= d.cfg.Logs.Confirmed() {
		track.waiting.Valid = false
		d.compare(from, track, track.waiting)
	}
}

func (d *Detector) compare(from *agree.Member, track *Track, theirs ShortHash) {
	switch ours, ok := d.comparable(d.trust(from), theirs.At); {
	case !ok:
	case uint16(ours) == theirs.Hash:
		track.agreed = max(track.agreed, theirs.At)
	case from != nil || d.cfg.Time.Now() >= d.quietUntil:
		d.suspect(from, theirs.At)
	}
}

func (d *Detector) trust(m *agree.Member) tandem.Frame {
	if len(d.trustedFrom) == 0 {
		return 0 // spares nearly every packet the look-up
	}
	return d.trustedFrom[m]
}

// comparable returns our chain after at frames, if a peer that is trusted from the
// given frame on should have the same.
func (d *Detector) comparable(trustedFrom, at tandem.Frame) (uint64, bool) {
	chain, known := d.cfg.Chain.At(at)
	return chain, known && at >= max(d.ownTrustedFrom, trustedFrom)
}

// Agreed is the frame before which a link needs no evidence kept.
func (d *Detector) Agreed(with *agree.Member, track *Track) tandem.Frame {
	switch {
	case with == nil: // a relay shows one member's hash at a time
		return track.agreed - d.cfg.Rate.Frames(time.Second) - tandem.Frame((1+wire.MaxQuiet)*len(d.cfg.Members.All()))
	case d.trust(with) == diverged:
		return lifecycle.NoLimit
	}
	return track.agreed
}

// Review acts on deadlines, and lets go of the evidence before the frame agreed.
func (d *Detector) Review(agreed tandem.Frame) {
	if d.inquiry != nil {
		d.watchInquiry()
		return
	}
	d.watchEvidence(agreed)
	for i := 0; len(d.told) > 0 && i < len(d.cfg.Members.All()); i++ {
		d.compareEnds(d.cfg.Members.All()[i])
	}
	d.vouched = agreed
	if len(d.questions) == 0 {
		forgetPruned(d.told, d.cfg.Members)
		forgetPruned(d.trustedFrom, d.cfg.Members)
		forgetPruned(d.evidence.mayAskAt, d.cfg.Members)
	}
}

func (d *Detector) canVouch(m *agree.Member) bool {
	return m != d.cfg.Members.Self() && !m.Lost() && d.trust(m) != diverged
}

// Vouched reports whether the others' hashes have borne out our state after so many
// frames, as far as there are others to ask. Only such a state may be handed on.
// A state between two checked frames waits for the later, unless that is far off.
func (d *Detector) Vouched(frames tandem.Frame) bool {
	const worthWaiting = 2 * time.Second
	every := d.cfg.HashEvery
	if next := (frames + every - 1) / every * every; next-frames <= d.cfg.Rate.Frames(worthWaiting) {
		frames = next
	}
	alone := d.cfg.Life.Role() == lifecycle.Player && !slices.ContainsFunc(d.cfg.Members.All(), d.canVouch)
	return (frames <= d.vouched || alone) && !d.odd && !d.Inquiring()
}

func forgetPruned[V tandem.Frame | time.Duration | told](notes map[*agree.Member]V, members *agree.Members) {
	if len(notes) > 0 {
		maps.DeleteFunc(notes, func(m *agree.Member, _ V) bool { return !slices.Contains(members.All(), m) })
	}
}

// Event wraps a report, and names the odd peer if that is known.
func Event(kind tandem.EventKind, report *tandem.DesyncReport) tandem.Event {
	event := tandem.Event{Kind: kind, Frame: report.Frame, Peer: report.Odd, Report: report}
	if report.Odd == tandem.NoPeer {
		event.Peer = report.Peer
	}
	return event
}
