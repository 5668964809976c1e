package hosting_test

import (
	"crypto/ed25519"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/testkit/parts"
	"github.com/tandem/tandem/internal/wire"
)

const newcomer = 7

// host is peer 0 of a running match in which peer 1 plays and a third seat is free.
type host struct {
	*parts.Set
	*hosting.Host
	odd, doubted bool
	snapshots    int
	joins        []wire.Join
}

func newHost() *host {
	h := &host{Set: parts.Running(parts.Setup{Seats: []tandem.PeerID{0, 1, tandem.NoPeer}})}
	h.Host = hosting.New(hosting.Config{
		Rate: parts.Rate, Options: h.Options, Time: &h.Endpoint.Uptime, Life: h.Life, Logs: h.Logs,
		Members: h.Members, Peers: h.Peers, Mail: h.Mail, Greeter: h.Greeter, Chain: h.Chain, Journal: h.Journal,
	})
	return h
}

func (h *host) TakeSnapshot() (tandem.Frame, []byte) { h.snapshots++; return 0, []byte("snapshot") }
func (h *host) Vouched(tandem.Frame) bool            { return !h.doubted }
func (h *host) Odd() bool                            { return h.odd }
func (h *host) Propose(join wire.Join)               { h.joins = append(h.joins, join) }

// ask sends a follower's second hello, and returns the answer, if any.
func (h *host) ask(from tandem.PeerID, role tandem.Role, changes ...func(*wire.Hello)) *wire.Hello {
	hello := &wire.Hello{Protocol: wire.Protocol, Run: 500 + uint64(from), Echo: h.Greeter.Run(), Terms: *h.Greeter.Terms(), Role: role, UsesSnapshot: true}
	for _, change := range changes {
		change(hello)
	}
	h.OnHello(from, hello, h.odd)
	if answers := h.Hellos(from); len(answers) > 0 {
		return answers[0]
	}
	return nil
}

var secret = link.SeatKey("test", []byte("of peer 1"))

func signedBy(from tandem.PeerID) func(*wire.Hello) {
	return func(h *wire.Hello) {
		h.Key = wire.PublicKey(secret[ed25519.SeedSize:])
		copy(h.Proof[:], ed25519.Sign(secret, wire.Claim(from, h.Run, h.Echo)))
	}
}

func (h *host) giveSeatOneTheSecret() {
	h.Members.Identify(h.Members.At(1), 1, wire.PublicKey(secret[ed25519.SeedSize:]))
}

func TestWhoIsRefused(t *testing.T) {
	nobody := func(h *host) { h.Options.Admit = func(tandem.PeerID, tandem.Role) bool { return false } }
	owned := (*host).giveSeatOneTheSecret
	for _, c := range []struct {
		name   string
		before func(*host)
		from   tandem.PeerID
		role   tandem.Role
		change func(*wire.Hello)
		want   wire.Refusal
	}{
		{"a spectator", nil, newcomer, tandem.Watching, nil, wire.NotRefused},
		{"a joiner", nil, newcomer, tandem.Joining, nil, wire.NotRefused},
		{"a spectator, when we have desynced", func(h *host) { h.odd = true }, newcomer, tandem.Watching, nil, wire.RefusedHistory},
		{"a joiner, when we have desynced", func(h *host) { h.odd = true }, newcomer, tandem.Joining, nil, wire.RefusedHistory},
		{"anyone, when we leave", func(h *host) { h.Life.Leave(0) }, newcomer, tandem.Watching, nil, wire.RefusedEnding},
		{"a third spectator", func(h *host) { h.ask(8, tandem.Watching); h.ask(9, tandem.Watching) }, newcomer, tandem.Watching, nil, wire.RefusedFull},
		{"the second again", func(h *host) { h.ask(8, tandem.Watching); h.ask(9, tandem.Watching) }, 9, tandem.Watching, nil, wire.NotRefused},
		{"another history", nil, newcomer, tandem.Watching, func(h *wire.Hello) { h.UsesSnapshot = false }, wire.RefusedHistory},
		{"too many seats", nil, newcomer, tandem.Joining, func(h *wire.Hello) { h.Seats = 2 }, wire.RefusedNoSeat},
		{"a member's id", nil, 1, tandem.Joining, nil, wire.RefusedPeerInUse},
		{"that member, restarted", owned, 1, tandem.Joining, signedBy(1), wire.NotRefused},
		{"its proof, from elsewhere", owned, newcomer, tandem.Joining, signedBy(1), wire.RefusedProof},
		{"one whom the game turns away", nobody, newcomer, tandem.Joining, nil, wire.RefusedByGame},
		{"an owner, whatever the game says", func(h *host) { nobody(h); owned(h) }, newcomer, tandem.Joining, signedBy(newcomer), wire.NotRefused},
	} {
		h := newHost()
		if c.before != nil {
			c.before(h)
		}
		var changes []func(*wire.Hello)
		if c.change != nil {
			changes = append(changes, c.change)
		}
		answer := h.ask(c.from, c.role, changes...)
		require.NotNil(t, answer, c.name)
		assert.Equal(t, c.want, answer.Refusal, c.name)
		p := h.Peers.At(c.from)
		assert.Equal(t, c.want == wire.NotRefused, p != nil && p.Kind() == peers.Follower, c.name)
	}
}

func TestWhoGetsASeatThatWasLeft(t *testing.T) {
	for _, c := range []struct {
		reason          tandem.Reason
		owner, stranger uint64
	}{
		{tandem.Departed, 0b010, 0b010},
		{tandem.Quit, 0b010, 0b100},
		{tandem.TimedOut, 0b010, 0b100},
		{tandem.Kicked, 0, 0b010},
	} {
		for want, changes := range map[*uint64][]func(*wire.Hello){&c.owner: {signedBy(newcomer)}, &c.stranger: nil} {
			h := newHost()
			h.giveSeatOneTheSecret()
			h.Logs.Close(1, c.reason)
			h.Write(1)
			h.Peers.Lose(h.Members.At(1), wire.CauseQuit)
			h.Members.SettleAlone()
			var got uint64
			if h.ask(newcomer, tandem.Joining, changes...).Refusal == wire.NotRefused {
				h.Peers.At(newcomer).OnReady(0)
				h.Serve(h)
				got = h.joins[0].Seats
			}
			assert.Equal(t, *want, got, "%v, signed: %v", c.reason, changes != nil)
		}
	}
}

func TestFollowersShareASnapshotAndWaitForEachOthersJoin(t *testing.T) {
	h := newHost()
	for _, id := range []tandem.PeerID{7, 8} {
		h.ask(id, tandem.Joining)
		h.Peers.At(id).OnReady(0)
	}
	for _, c := range []struct {
		after time.Duration
		joins int
	}{{0, 1}, {2999 * time.Millisecond, 1}, {time.Millisecond, 2}} {
		h.Pass(c.after)
		h.Serve(h)
		assert.Len(t, h.joins, c.joins)
	}
	assert.Equal(t, 1, h.snapshots)
}

func TestOnlyAFewHellosAreCheckedInOneUpdate(t *testing.T) {
	h := newHost()
	for i := range 5 {
		assert.Equal(t, i < 4, h.ask(newcomer, tandem.Joining, signedBy(0)) != nil)
	}
	h.Begin()
	assert.NotNil(t, h.ask(newcomer, tandem.Joining))
}

func TestAPeerThatFallsTooFarBehindIsDropped(t *testing.T) {
	h := newHost()
	h.Write(30*parts.Rate + seatlog.MaxAhead)
	h.Serve(h)
	require.NotNil(t, h.Peers.At(1))
	h.Write(1)
	h.Serve(h)
	assert.Nil(t, h.Peers.At(1))
}
