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
	"github.com/tandem/tandem/authority/internal/conn"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/wire"
	"github.com/tandem/tandem/internal/wire/delta"
	"github.com/tandem/tandem/internal/wire/serverwire"
	"github.com/tandem/tandem/netsim"
)

// log's state is every held input and command so far.
type log struct {
	seen    []byte
	effects int // on each frame
	over    bool
}

func (g *log) Step(t *tandem.Tick) {
	for _, in := range t.Inputs {
		g.seen = append(append(g.seen, in.Data...), slices.Concat(in.Commands...)...)
	}
	for range g.effects {
		t.Emit(tandem.Effect{})
	}
}
func (g *log) Over() bool                    { return g.over }
func (g *log) AppendState(dst []byte) []byte { return append(dst, g.seen...) }
func (g *log) LoadState(src []byte) error    { g.seen = slices.Clone(src); return nil }

// pair is a server and a seated client, in whose name a test can send anything.
type pair struct {
	net    *netsim.Network
	game   log
	server *Server
	client *Client
}

func newPair(t testing.TB) *pair {
	p := &pair{net: netsim.New(1, netsim.Link{})}
	match := tandem.Match{Rate: 60, Seats: []tandem.PeerID{tandem.NoPeer, tandem.NoPeer}}
	var err error
	p.server, err = NewServer(&p.game, ServerConfig{Match: match, Transport: p.net.Endpoint(0)})
	require.NoError(t, err)
	p.client, err = NewClient(func(tandem.Match) (tandem.Game, error) { return &log{}, nil },
		ClientConfig{Transport: p.net.Endpoint(1), Secret: make([]byte, 16)})
	require.NoError(t, err)
	p.play(12)
	require.Positive(t, p.client.view.pacer.Frames())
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
	var packet serverwire.Inputs
	for i, data := range bytes.Split([]byte(held), nil) {
		packet.Runs = append(packet.Runs, serverwire.Run{First: first + tandem.Frame(i), Count: 1, Data: data})
	}
	if first == p.server.Frame() {
		packet.Runs[0].Skipped = first
	}
	p.client.net.SendSealed(p.client.server.Address, serverwire.KindInputs, &packet)
}

func (p *pair) request(r serverwire.Request) { p.client.post(r) }

func TestOnlyTheFirstTimelyInputCounts(t *testing.T) {
	p := newPair(t)
	p.serve(5)
	f := p.server.Frame()
	p.inputs(f, "ab")
	p.inputs(f, "aX")
	p.inputs(0, "S")
	p.inputs(f+1000, "F")
	p.serve(3)
	p.inputs(f+1, "Yc")
	p.serve(1)
	assert.Equal(t, "abbc", string(p.game.seen), "a missing input is replaced, and played when it comes")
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
	c, f := p.client, p.server.Frame()+9
	runs := []serverwire.Run{{First: f, Skipped: f, Count: 1, Data: []byte{1}}}
	good := c.server.SendKey().Seal(serverwire.Append([]byte{byte(serverwire.KindInputs)}, &serverwire.Inputs{Runs: runs}))
	for cut := range good {
		c.net.Send(0, good[:cut:cut])
	}
	require.NoError(t, p.net.Endpoint(2).Send(0, good))
	for _, bad := range []serverwire.Inputs{
		{Runs: []serverwire.Run{{First: f, Count: 1, Data: make([]byte, tandem.MaxInput+1)}}},
		{Runs: runs, Scene: 999},
		{Runs: runs, Header: serverwire.Header{Ack: wire.ChunkAck{Next: 99}}},
	} {
		c.net.SendSealed(c.server.Address, serverwire.KindInputs, &bad)
	}
	p.serve(20)
	assert.EqualValues(t, len(good)+4, p.server.Stats().PacketsRejected)
	assert.Empty(t, p.game.seen)
}

func TestAnOversizedCommandGetsItsSenderKicked(t *testing.T) {
	p := newPair(t)
	p.request(serverwire.Request{Data: make([]byte, tandem.MaxCommand+1)})
	p.play(90)
	assert.ErrorIs(t, p.client.err, tandem.ErrDropped)
	assert.EqualValues(t, 1, p.server.stats.RefusedCommands)
	assert.Empty(t, p.game.seen)
}

func TestAChangedClientCanNeitherAdministerNorActForAnother(t *testing.T) {
	p := newPair(t)
	configured := false
	p.server.cfg.Configure = func([]byte) error { configured = true; return nil }
	for _, wish := range []serverwire.Wish{serverwire.Pause, serverwire.Kick, serverwire.Settings} {
		p.request(serverwire.Request{Wish: wish})
	}
	p.request(serverwire.Request{Player: 1, Data: []byte("x")})
	p.request(serverwire.Request{Wish: serverwire.Orders, Data: []byte{1, 'x'}})
	var refusals []tandem.EventKind
	for range 10 {
		p.play(1)
		for _, event := range p.client.Events() {
			assert.ErrorIs(t, event.Err, tandem.ErrNotAllowed)
			refusals = append(refusals, event.Kind)
		}
	}
	request, command := tandem.RequestRefused, tandem.CommandRefused
	assert.Equal(t, []tandem.EventKind{request, request, request, command, command}, refusals)
	assert.Equal(t, Playing, p.server.Phase())
	assert.NoError(t, p.client.err)
	assert.False(t, configured)
	assert.Empty(t, p.game.seen)
}

func TestASeatNeedsItsSecret(t *testing.T) {
	p := newPair(t)
	// All that an eavesdropper on the owner's hello has.
	h := serverwire.Hello{Echo: p.server.net.Run(), Seats: 1, Key: p.client.dial.signer[ed25519.SeedSize:]}
	h.Proof = ed25519.Sign(p.client.dial.signer, wire.Claim(1, p.client.net.Run(), h.Echo))
	require.NoError(t, p.net.Endpoint(2).Send(0, p.client.net.Hello(&tandem.Match{}, h)))
	p.play(5)
	assert.NoError(t, p.client.err)
	assert.Len(t, p.server.byPeer, 1)
}

func TestAClientThatNeverAcksCostsBoundedMemory(t *testing.T) {
	p := newPair(t)
	r := p.server.byPeer[1]
	for range 3000 {
		p.inputs(p.server.Frame(), "x")
		p.serve(1)
		require.Less(t, r.Queued(), 1000)
	}
	require.Len(t, p.server.byPeer, 1)
	p.game.effects = 1000
	for ticks := 0; len(p.server.byPeer) > 0; ticks++ {
		require.Less(t, ticks, 600, "the client was not dropped")
		require.LessOrEqual(t, r.outbox.Backlog(), maxBacklogBytes+20_000)
		p.inputs(p.server.Frame(), "x")
		p.serve(1)
	}
}

// The fuzzers get past the seal, and try each input as a packet and as a message.

func FuzzServer(f *testing.F) {
	f.Add(serverwire.Append([]byte{byte(serverwire.KindInputs)}, &serverwire.Inputs{Runs: []serverwire.Run{{First: 13, Count: 2, Data: []byte{1}}}}))
	f.Add(serverwire.Append([]byte{byte(serverwire.KindHello)}, &serverwire.Hello{Protocol: serverwire.Protocol, Run: 3}))
	f.Add(serverwire.Append(nil, &serverwire.Request{Wish: serverwire.CommandAt, Frame: 15}))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPair(t)
		inject(p.client.net, p.client.server, data)
		p.play(8)
		require.NoError(t, p.server.err)
		require.EqualValues(t, 20, p.server.Frame())
	})
}

func FuzzClient(f *testing.F) {
	f.Add(serverwire.Append([]byte{byte(serverwire.KindStatus)}, &serverwire.Status{Clock: serverwire.Clock{Frame: wire.MaxFrame, Speed: serverwire.MaxSpeed}, Parts: 2, Data: []byte{1}}))
	f.Add(serverwire.Append([]byte{serverwire.TopicSnapshot}, &serverwire.Snapshot{Scene: 99, Frame: wire.MaxFrame, Packed: wire.Pack(delta.Append(nil, nil, serverwire.AppendScene(nil, make([]tandem.Input, 2))))}))
	f.Add(serverwire.Append([]byte{serverwire.TopicNews}, &serverwire.News{Kind: serverwire.NewsEffect}))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPair(t)
		inject(p.server.net, p.server.byPeer[1].Conn, data)
		p.play(8)
		require.LessOrEqual(t, p.client.Confirmed(), p.client.Frame())
		var panicked *gamecall.PanicError
		require.NotErrorAs(t, p.client.err, &panicked, "this game never panics")
	})
}

func inject(e *conn.Endpoint, l *conn.Conn, data []byte) {
	if len(data) > 0 {
		e.Send(l.ID(), slices.Clone(data))
		e.Send(l.ID(), l.SendKey().Seal(slices.Clone(data)))
		l.Post(nil, data)
	}
}
