//go:build !js

package p2p

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/signal"
)

// scriptedPeer speaks the signal protocol by hand, and opens no link.
type scriptedPeer struct {
	t   *testing.T
	ctx context.Context
	rendezvous.Socket
}

// joinByHand enters config's room. A second call resumes the place of the first.
func joinByHand(t *testing.T, config Config) scriptedPeer {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, "ws://"+config.Server, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseNow() })
	p := scriptedPeer{t, ctx, rendezvous.NewSocket(conn)}
	require.NoError(t, p.Write(ctx, rendezvous.Message{Join: &rendezvous.Join{
		Protocol: rendezvous.Protocol, Room: config.Room, Seats: 1, Key: "by hand",
		Terms: rendezvous.Terms{Game: config.Game, Version: config.Version, Rate: config.Rate, Players: config.Players},
	}}))
	return p
}

// signalsUntil returns the signals that arrive up to and with the first message that is last.
func (p scriptedPeer) signalsUntil(last func(rendezvous.Message) bool) (signals []rendezvous.Signal) {
	for {
		m, err := p.Read(p.ctx)
		require.NoError(p.t, err)
		if m.Signal != nil {
			signals = append(signals, *m.Signal)
		}
		if last(m) {
			return signals
		}
	}
}

// exposeSockets serves handler, and hands over the server's end of each connection.
func exposeSockets(t *testing.T, handler http.Handler) (address string, sockets <-chan net.Conn) {
	accepted := make(chan net.Conn, 100)
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnContext = func(ctx context.Context, socket net.Conn) context.Context {
		accepted <- socket
		return ctx
	}
	server.Start()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), accepted
}

func TestSignalsAreRepeatedAfterEitherEndReconnects(t *testing.T) {
	isView := func(m rendezvous.Message) bool { return m.Room != nil }
	for _, who := range []string{"the caller", "its peer"} {
		t.Run(who, func(t *testing.T) {
			config, rooms := serve(t, signal.Config{})
			peer := joinByHand(t, config)
			peer.signalsUntil(isView)
			callerConfig := config
			address, sockets := exposeSockets(t, rooms)
			callerConfig.Server, callerConfig.Reconnect = address, patience
			caller := begin(t, callerConfig)
			sent := peer.signalsUntil(func(m rendezvous.Message) bool { return m.Signal != nil && m.Signal.Candidate != "" })
			require.NotEmpty(t, sent[0].Offer)

			if who == "the caller" {
				require.NoError(t, (<-sockets).Close())
				peer.signalsUntil(func(m rendezvous.Message) bool {
					return isView(m) && len(m.Room.Start.Links) == 1 && m.Room.Start.Links[0].Resumes > 0
				})
			} else {
				peer = joinByHand(t, config)
				peer.signalsUntil(isView)
			}

			// A bad answer makes the caller leave, and all that it has repeated comes before that.
			require.NoError(t, peer.Write(peer.ctx, rendezvous.Message{Signal: &rendezvous.Signal{Peer: 1, Answer: "nonsense"}}))
			repeated := peer.signalsUntil(func(m rendezvous.Message) bool { return isView(m) && m.Room.Taken == 1 })
			require.NotEmpty(t, repeated)
			assert.Equal(t, iceUser.FindString(sent[0].Offer), iceUser.FindString(repeated[0].Offer))
			assert.Contains(t, repeated[0].Offer, strings.Fields(sent[1].Candidate)[5]+" typ host", "it holds the candidate's port")
			assert.ErrorContains(t, caller.fails(StageConnect, nil), "reading its answer")
		})
	}
}
