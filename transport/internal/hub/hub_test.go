package hub

import (
	"bytes"
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/bubble"
	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/keyring"
)

var keys, _ = keyring.Parse("000102030405060708090a0b0c0d0e0f")

func pipeEnd(socket net.Conn) *Stream {
	return &Stream{Conn: socket, Bytes: socket, Secure: func(context.Context) ([]byte, error) { return []byte("this link"), nil }}
}

// scripted is a server that answers any hello with the same bytes.
type scripted struct {
	Carrier
	answer []byte
}

func (scripted) Address(text string) (string, error) { return text, nil }

func (s scripted) Dial(context.Context, string, keyring.Ring) (Link, error) {
	near, far := net.Pipe()
	go func() {
		server, buffer := pipeEnd(far), make([]byte, maxMessage)
		for _, err := server.Read(buffer); err == nil; _, err = server.Read(buffer) {
			_ = server.Write(s.answer)
		}
	}()
	return pipeEnd(near), nil
}

func TestAClientAcceptsOnlyTheHostOnThisLink(t *testing.T) {
	for name, c := range map[string]struct {
		welcome []byte
		want    error
	}{
		"the host":       {signGreeting(kindWelcome, 0, 1, keys.Host, []byte("this link")), nil},
		"another client": {signGreeting(kindWelcome, 0, 1, keys.Identity([]byte("sixteen bytes ok")), []byte("this link")), transport.ErrWrongKey},
		"passed on":      {signGreeting(kindWelcome, 0, 1, keys.Host, []byte("another link")), transport.ErrWrongKey},
		"no id":          {signGreeting(kindWelcome, 0, tandem.NoPeer, keys.Host, []byte("this link")), tandem.ErrRefused},
		"no answer":      {nil, tandem.ErrTimeout},
	} {
		bubble.Test(t, func(t *testing.T) {
			conn, err := Dial(t.Context(), scripted{answer: c.welcome}, "", transport.ClientConfig{Key: transport.Key(keys.ClientText())})
			if assert.ErrorIs(t, err, c.want, name); err == nil {
				conn.Close()
			}
		})
	}
}

func TestAClientCannotTakeAnotherID(t *testing.T) {
	r, now := newRegistry(maxClients), time.Now()
	enter := func(name int, claim tandem.PeerID) (tandem.PeerID, reason) {
		return r.enter(greeting{from: claim, identity: [32]byte{byte(name), byte(name >> 8), byte(name >> 16)}}, now)
	}
	enter(1, tandem.NoPeer)
	enter(2, tandem.NoPeer)
	r.leave(2, now)
	for _, c := range [][2]int{{3, 0}, {3, 1}, {3, 2}, {2, 1}, {1, 2}} {
		_, verdict := enter(c[0], tandem.PeerID(c[1]))
		assert.NotEqual(t, accepted, verdict, "client %d as %d", c[0], c[1])
	}

	for name := 3; name < int(tandem.NoPeer); name++ {
		id, _ := enter(name, tandem.NoPeer)
		r.leave(id, now)
	}
	_, verdict := enter(1<<16, tandem.NoPeer)
	assert.Equal(t, full, verdict, "every id is reserved")
	now = now.Add(reservedFor)
	id, _ := enter(1<<16, tandem.NoPeer)
	assert.Equal(t, tandem.PeerID(2), id, "1 is still connected")
	assert.Len(t, r.ids, int(tandem.NoPeer)-1)
}

func TestABlockedStreamDropsStalePacketsAndClosesPromptly(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		p, ended := newPeer(1, pipeEnd(near)), make(chan error)
		go func() { ended <- p.run(nil) }()
		p.send([]byte("begun"))
		p.send([]byte("stale"))
		time.Sleep(staleAfter + time.Millisecond)
		p.send([]byte("fresh"))
		buffer := make([]byte, maxMessage)
		for _, want := range []string{"begun", "fresh"} {
			n, err := pipeEnd(far).Read(buffer)
			require.NoError(t, err)
			assert.Equal(t, want, string(buffer[1:n]))
		}
		start := time.Now()
		p.dismiss(closing)
		assert.NoError(t, <-ended)
		assert.Equal(t, linger, time.Since(start))
	})
}

func TestAFloodPushesOutOnlyItsOwnPackets(t *testing.T) {
	h := newHub(keys, 0, 1)
	defer h.Close()
	h.inbox.Push(tandem.Packet{From: 1, Data: []byte{0}})
	for i := range 2 * maxQueuedPackets {
		h.inbox.Push(tandem.Packet{From: 2, Data: []byte{byte(i / maxQueuedPackets)}})
	}
	h.inbox.Push(tandem.Packet{From: 3, Data: []byte{0}})
	got := map[tandem.PeerID][]byte{}
	for packet, ok := h.Recv(); ok; packet, ok = h.Recv() {
		got[packet.From] = append(got[packet.From], packet.Data...)
	}
	assert.Equal(t, map[tandem.PeerID][]byte{1: {0}, 2: bytes.Repeat([]byte{1}, maxQueuedPackets)}, got)
}

func FuzzMessages(f *testing.F) {
	hello := signGreeting(kindHello, 1, 0, keys.Host, nil)
	f.Add(append([]byte{0, byte(len(hello))}, hello...))
	f.Add([]byte{0, 0, 0, 2, kindPacket, 7, 0, 1, kindGoodbye})
	f.Add([]byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, stream []byte) {
		if message := stream[min(2, len(stream)):]; !bytes.Equal(message, hello) {
			g, ok := openGreeting(kindHello, message, nil)
			assert.False(t, ok && bytes.Equal(g.identity[:], keys.HostPublic))
		}
		silence := time.NewTimer(time.Hour)
		defer silence.Stop()
		p := newPeer(1, &Stream{Bytes: bytes.NewBuffer(stream)})
		_ = p.read(func(packet []byte) { assert.LessOrEqual(t, len(packet), tandem.MaxPacket) }, silence)
	})
}
