package authority

import (
	"bytes"
	"crypto/ed25519"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/netsim"
)

// tape's state is every held input and command so far.
type tape struct {
	seen    []byte
	effects int // on each frame
	over    bool
}

func (g *tape) Step(t *tandem.Tick) {
	for _, in := range t.Inputs {
		g.seen = append(append(g.seen, in.Data...), slices.Concat(in.Commands...)...)
	}
	for range g.effects {
		t.Emit(tandem.Effect{})
	}
}
func (g *tape) Over() bool                    { return g.over }
func (g *tape) AppendState(dst []byte) []byte { return append(dst, g.seen...) }
func (g *tape) LoadState(src []byte) error    { g.seen = slices.Clone(src); return nil }

// pair is a server and a seated client, in whose name a test can send anything.
type pair struct {
	net    *netsim.Network
	game   tape
	server *Server
	client *Client
}

func newPair(t testing.TB) *pair {
	p := &pair{net: netsim.New(1, netsim.Link{})}
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}}
	var err error
	p.server, err = NewServer(&p.game, ServerConfig{Match: match, Transport: p.net.Endpoint(0)})
	require.NoError(t, err)
	p.client, err = NewClient(func(tandem.Match) (tandem.Game, error) { return &tape{}, nil },
		ClientConfig{Transport: p.net.Endpoint(1), Secret: make([]byte, 16)})
	require.NoError(t, err)
	p.play(12)
	require.Positive(t, p.client.ticks)
	return p
}

func (p *pair) serve(ticks int) {
	for range ticks {
		p.net.Advance(time.Second / 60)
		_ = p.server.Update(p.net.Now())
	}
}

func (p *pair) play(ticks int) {
	for range ticks {
		p.serve(1)
		_ = p.client.Update(p.net.Now())
	}
}

func (p *pair) inputs(first tandem.Frame, held string) {
	p.client.send(p.client.server.Address, serverwire.KindInputs, &serverwire.Inputs{First: first, Held: bytes.Split([]byte(held), nil)})
}

func TestOnlyTheFirstTimelyInputCounts(t *testing.T) {
	p := newPair(t)
	p.serve(5)
	f := p.server.frame
	p.inputs(f, "ab")
	p.inputs(f, "aX")
	p.inputs(0, "S")
	p.inputs(f+1000, "F")
	p.serve(3)
	p.inputs(f+1, "Yc")
	p.serve(1)
	assert.Equal(t, "abbc", string(p.game.seen), "a late input is replaced, and then stands in for the next")
	assert.EqualValues(t, 2, p.server.stats.RefusedInputs)
	p.serve(200)
	assert.Less(t, len(p.game.seen), 40, "a silent client's controls are let go")
}

func TestTheMatchFinishesOnTheFrameAfterWhichTheGameIsOver(t *testing.T) {
	p := newPair(t)
	last := p.server.Frame()
	p.game.over = true
	p.serve(1)
	require.Equal(t, []tandem.Event{{Kind: tandem.Finished, Frame: last, Peer: tandem.NoPeer}}, p.server.Events())
	p.play(30)
	assert.Equal(t, last+1, p.server.Frame())
	assert.ErrorIs(t, p.server.err, tandem.ErrEnded)
	assert.ErrorIs(t, p.client.err, tandem.ErrEnded)
}

func TestBadPacketsAreCountedAndChangeNothing(t *testing.T) {
	p := newPair(t)
	c, held := p.client, [][]byte{{1}}
	f := p.server.frame + 9
	good := c.server.SendKey().Seal(serverwire.Append([]byte{byte(serverwire.KindInputs)}, &serverwire.Inputs{First: f, Held: held}))
	for cut := range good {
		c.net.Send(0, good[:cut:cut])
	}
	require.NoError(t, p.net.Endpoint(2).Send(0, good))
	for _, bad := range []serverwire.Inputs{
		{First: f, Held: [][]byte{make([]byte, tandem.MaxInput+1)}},
		{First: f, Held: held, Snapshot: f},
		{First: f, Held: held, Header: serverwire.Header{Ack: wire.ChunkAck{Next: 99}}},
	} {
		c.send(c.server.Address, serverwire.KindInputs, &bad)
	}
	p.serve(20)
	assert.EqualValues(t, len(good)+4, p.server.Stats().PacketsRejected)
	assert.Empty(t, p.game.seen)
}

func TestAnOversizedCommandGetsItsSenderKicked(t *testing.T) {
	p := newPair(t)
	p.client.server.Post([]byte{serverwire.TopicCommand}, make([]byte, tandem.MaxCommand+1))
	p.play(90)
	assert.ErrorIs(t, p.client.err, tandem.ErrDropped)
	assert.EqualValues(t, 1, p.server.stats.RefusedCommands)
	assert.Empty(t, p.game.seen)
}

func TestASeatNeedsItsSecret(t *testing.T) {
	p := newPair(t)
	// All that an eavesdropper on the owner's hello has.
	h := serverwire.Hello{Echo: p.server.run, Key: p.client.signer[ed25519.SeedSize:]}
	h.Proof = ed25519.Sign(p.client.signer, wire.Claim(1, p.client.run, h.Echo))
	other := newEndpoint(p.net.Endpoint(2), timeouts{})
	other.run = p.client.run
	other.sendHello(0, &tandem.Match{}, h)
	p.play(5)
	assert.NoError(t, p.client.err)
	assert.Len(t, p.server.clients, 1)
}

func TestAClientThatNeverAcksCostsBoundedMemory(t *testing.T) {
	p := newPair(t)
	r := p.server.clients[1]
	for range 3000 {
		p.inputs(p.server.frame, "x")
		p.serve(1)
		require.LessOrEqual(t, len(r.unacked), 40)
		require.Less(t, r.Queued(), 1000)
	}
	require.Len(t, p.server.clients, 1)
	p.game.effects = 1000
	for ticks := 0; len(p.server.clients) > 0; ticks++ {
		require.Less(t, ticks, 600, "the client was not dropped")
		require.LessOrEqual(t, r.backlog(), maxBacklogBytes)
		p.inputs(p.server.frame, "x")
		p.serve(1)
	}
}

// The fuzzers get past the seal, and try each input as a packet and as a message.

func FuzzServer(f *testing.F) {
	f.Add(serverwire.Append([]byte{byte(serverwire.KindInputs)}, &serverwire.Inputs{First: 13, Held: [][]byte{{1}, {1}}}))
	f.Add(serverwire.Append([]byte{byte(serverwire.KindHello)}, &serverwire.Hello{Protocol: serverwire.Protocol, Run: 3}))
	f.Add([]byte{serverwire.TopicCommand, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPair(t)
		inject(&p.client.endpoint, &p.client.server, data)
		p.play(8)
		require.NoError(t, p.server.err)
		require.EqualValues(t, 20, p.server.frame)
	})
}

func FuzzClient(f *testing.F) {
	f.Add(serverwire.Append([]byte{byte(serverwire.KindStatus)}, &serverwire.Status{Frame: wire.MaxFrame, Parts: 2, Data: []byte{1}}))
	f.Add(serverwire.Append([]byte{serverwire.TopicSnapshot}, &serverwire.Snapshot{Frame: wire.MaxFrame, Packed: wire.Pack([]byte{7, 7, 2, 0, 0, 0, 0, 5, 0, 0})}))
	f.Add(serverwire.Append([]byte{serverwire.TopicNews}, &serverwire.News{Kind: serverwire.NewsEffect}))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPair(t)
		inject(&p.server.endpoint, &p.server.clients[1].connection, data)
		p.play(8)
		require.LessOrEqual(t, p.client.Confirmed(), p.client.Frame())
	})
}

func inject(e *endpoint, l *connection, data []byte) {
	if len(data) > 0 {
		e.net.Send(l.ID(), slices.Clone(data))
		e.net.Send(l.ID(), l.SendKey().Seal(slices.Clone(data)))
		l.Post(nil, data)
	}
}
