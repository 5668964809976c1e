// Package greet opens links with hellos: who this session is, on which terms it
// plays, and whether the other end agrees.
package greet

import (
	"cmp"
	"crypto/ed25519"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seating"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/wire"
)

// Config is a Greeter's settings, and the parts that it builds on.
type Config struct {
	Local tandem.PeerID
	// Terms may lack what only a game can know, if this is a relay.
	Terms wire.Terms
	// Options give the Role, Secret, Nonce, Venue and ConnectTimeout.
	Options *tandem.Options
	// Owners are those of a saved match.
	Owners [][]byte

	Endpoint *link.Endpoint
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Members  *agree.Members
	Peers    *peers.Table
}

// Greeter believes only a hello that echoes its own run, so one that is left over
// from an earlier match can do no harm.
type Greeter struct {
	cfg        Config
	terms      wire.Terms
	knowsTerms bool
	signer     ed25519.PrivateKey // nil without a secret
	run        uint64
	deadline   time.Duration
	named      uint64          // the seats that have an owner in a saved match
	owns       uint64          // ours among them or, if none is, all the others
	seats      []tandem.PeerID // nil until a saved match's are final

	// After a mismatch, hellos go on for a moment so that the other side sees it too.
	mismatch   *tandem.MismatchError
	mismatchAt time.Duration
}

// New returns a greeter that has no run yet.
func New(cfg Config) *Greeter {
	g := &Greeter{
		cfg: cfg, terms: cfg.Terms, knowsTerms: cfg.Life.Role() != lifecycle.Relay,
		signer: link.SeatKey("tandem seat key", cfg.Options.Secret),
	}
	if g.named = seating.Named(cfg.Owners); g.named != 0 {
		g.owns = cmp.Or(seating.Owned(cfg.Owners, seating.Owner(g.publicKey(), g.Person(cfg.Local))), ^g.named)
	}
	return g
}

// Terms are for reading only.
func (g *Greeter) Terms() *wire.Terms { return &g.terms }

// KnowsTerms is false for a relay that no player has greeted yet.
func (g *Greeter) KnowsTerms() bool { return g.knowsTerms }

// AdoptTerms lets such a relay take from a player's hello what only a game can know,
// and reports whether it did. It does not if any other term differs.
func (g *Greeter) AdoptTerms(h *wire.Hello) bool {
	if g.knowsTerms || h.Echo != g.run || h.Refusal != wire.NotRefused || !g.Suits(h) {
		return false
	}
	g.terms, g.knowsTerms = g.termsWith(h), true
	if g.terms.TakesTurns() { // a turn has a time limit of its own
		g.deadline = 0
	}
	return true
}

// Suits reports whether a player's hello has our terms, as far as we know them.
func (g *Greeter) Suits(h *wire.Hello) bool {
	terms := g.termsWith(h)
	return Compare(&terms, tandem.NoPeer, h, tandem.Playing) == nil
}

func (g *Greeter) termsWith(h *wire.Hello) wire.Terms {
	terms := g.terms
	if !g.knowsTerms {
		terms.Mode, terms.HashEvery, terms.Start, terms.StartHash = h.Terms.Mode, h.Terms.HashEvery, h.Terms.Start, h.Terms.StartHash
		terms.Conduct, terms.Reseats, terms.Owners = cmp.Or(terms.Conduct, h.Terms.Conduct), h.Terms.Reseats, h.Terms.Owners
	}
	return terms
}

// Deadline is the relay's, as far as it is known. It is 0 unless that keeps time.
func (g *Greeter) Deadline() time.Duration { return g.deadline }

// SetDeadline sets it.
func (g *Greeter) SetDeadline(deadline time.Duration) { g.deadline = deadline }

// Run tells this session from every other of this peer.
func (g *Greeter) Run() uint64 { return g.run }

// NewRun picks a run from the caller's time, so that a seed still fixes every packet.
func (g *Greeter) NewRun() {
	options := g.cfg.Options
	seed := wire.Hello{Run: uint64(g.cfg.Endpoint.Wall().UnixNano()), Echo: g.run ^ options.Nonce, Terms: g.terms, Role: options.Role}
	g.run = digest.Chain(digest.State(seed.Append(nil)), uint64(g.cfg.Local)) | 1
	if g.cfg.Life.Role() == lifecycle.Player {
		g.cfg.Members.Identify(g.cfg.Members.Self(), g.run, g.publicKey())
	}
}

func (g *Greeter) publicKey() (key wire.PublicKey) {
	if g.signer != nil {
		copy(key[:], g.signer[ed25519.SeedSize:])
	}
	return key
}

// Hello returns ours, in answer to the given run, or to none if that is 0.
func (g *Greeter) Hello(echo uint64) *wire.Hello {
	return &wire.Hello{
		Protocol: wire.Protocol, Run: g.run, Echo: echo, Terms: g.terms, Key: g.publicKey(), Deadline: g.deadline, Owns: g.owns, Seating: g.seats,
	}
}

// Prove signs a hello with our secret, if we have one.
func (g *Greeter) Prove(h *wire.Hello) {
	if g.signer != nil {
		copy(h.Proof[:], ed25519.Sign(g.signer, wire.Claim(g.cfg.Local, h.Run, h.Echo)))
	}
}

// SendHello greets a peer that has a link. A settled hello needs no answer.
func (g *Greeter) SendHello(p *peers.Peer, echo uint64, settled bool) {
	h := g.Hello(echo)
	h.Settled, h.UsesSnapshot = settled, p.Request().BySnapshot
	if p.Greeted() {
		h.Run = p.OwnRun()
	}
	// So that neither end of a takeover passes for that of a new match.
	underWay := p.Kind() == peers.Upstream && g.cfg.Life.Role() == lifecycle.Player && g.cfg.Logs.Complete() > g.terms.Start
	if underWay || p.Kind() == peers.Returning {
		h.Resumes, h.Have = wire.ResumesPlay, g.cfg.Logs.Complete()
	}
	if !g.knowsTerms && !settled {
		h.Echo = 0 // so that its terms, which are not the match's yet, are not believed
	}
	g.cfg.Peers.Send(p, h.Append(g.cfg.Endpoint.Buffer()))
}

// Answer replies to a hello that opens no link, with a refusal or just our terms.
func (g *Greeter) Answer(to tandem.PeerID, h *wire.Hello, refusal wire.Refusal) {
	if wantsAnswer(h) {
		reply := g.Hello(h.Run)
		// Two strangers must not answer each other for ever.
		reply.Refusal, reply.Settled = refusal, h.Role == tandem.Playing
		g.cfg.Endpoint.Send(to, reply.Append(g.cfg.Endpoint.Buffer()))
	}
}

func wantsAnswer(h *wire.Hello) bool { return !h.Settled && h.Refusal == wire.NotRefused }

// TurnAway answers a player for whom there is no link.
func (g *Greeter) TurnAway(to tandem.PeerID, h *wire.Hello) {
	refusal := wire.NotRefused
	if g.cfg.Life.Leaving() {
		refusal = wire.RefusedEnding
	} else if g.cfg.Life.Phase() > lifecycle.Connecting {
		refusal = wire.RefusedRunning
	}
	g.Answer(to, h, refusal)
}

// HistoryHash goes into a follower's hello, for the frames before at. The two sides
// of a split can have equal chains for a while, so it also covers the empty seats.
func HistoryHash(logs *seatlog.Set, at tandem.Frame, chain uint64) uint64 {
	return digest.Chain(chain, logs.Absent(at-1))
}
