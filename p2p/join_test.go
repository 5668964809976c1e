//go:build !js

package p2p

import (
	"context"
	"io"
	"net"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/signal"
)

func TestPeersAgreeOnTheMatch(t *testing.T) {
	first, _ := serve(t, signal.Config{})
	first.Players, first.Room, first.Setup = 4, "blue-fox", slices.Repeat([]byte{0xFE}, tandem.MaxSetup)
	second, third := first, first
	second.Room, second.Server, second.LocalPlayers = " BLUE FOX\r\n", "http://"+first.Server+"/", 2
	third.Room, third.Server = "Blue–Fox", " WS://"+first.Server

	conns := joinAll(t, first, second, third)
	want := tandem.Match{
		Game: "duel", Version: "1", Rate: 60, Setup: first.Setup,
		Seats: []tandem.PeerID{0, 1, 1, 2}, Seed: conns[0].Match().Seed,
	}
	for i, conn := range conns {
		assert.Equal(t, tandem.PeerID(i), conn.Local())
		assert.Equal(t, want, conn.Match())
	}
	requireMesh(t, conns)
}

func TestSixteenPeers(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Players = tandem.MaxMeshPlayers
	requireMesh(t, joinAll(t, slices.Repeat([]Config{config}, config.Players)...))
}

func TestACodeIsFreeOnceEveryoneHasClosed(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.LocalPlayers = 2
	first := begin(t, config).succeeds()
	require.NoError(t, first.Close())
	assert.NotEqual(t, first.Match().Seed, begin(t, config).succeeds().Match().Seed)
}

func TestRefusals(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	host := begin(t, config).reach(StageWait)
	for _, c := range []struct {
		change func(*Config)
		cause  error
		text   string
	}{
		{func(c *Config) { c.Game = "go\x1b[2J" }, ErrWrongGame, `game is "duel", not "go\x1b[2J"`},
		{func(c *Config) { c.Version = "2" }, ErrWrongVersion, `version is "1", not "2"`},
		{func(c *Config) { c.Rate = 30 }, ErrWrongSettings, "rate is 60, not 30"},
		{func(c *Config) { c.Players = 3 }, ErrWrongSettings, "players is 2, not 3"},
		{func(c *Config) { c.Setup = []byte("x") }, ErrWrongSettings, "setup is 0 bytes"},
		{func(c *Config) { c.StartWith = 1 }, ErrWrongSettings, "starts with 2 players, not 1"},
		{func(c *Config) { c.Relayed = true }, ErrWrongSettings, "relay is false, not true"},
		{func(c *Config) { c.Role = Relaying }, ErrWrongSettings, "did not ask for a relay"},
		{func(c *Config) { c.LocalPlayers = 2 }, ErrRoomFull, "1 of its 2 seats"},
	} {
		guest := config
		c.change(&guest)
		err := begin(t, guest).fails(StageEnter, c.cause)
		assert.ErrorIs(t, err, tandem.ErrRefused)
		assert.ErrorContains(t, err, c.text)
	}
	conns := []*Conn{begin(t, config).succeeds(), host.succeeds()}
	assert.NotErrorIs(t, begin(t, config).fails(StageEnter, ErrRoomFull), ErrWrongGame)
	requireMesh(t, conns)
}

func TestBadConfig(t *testing.T) {
	good, _ := serve(t, signal.Config{})
	for text, change := range map[string]func(*Config){
		"address is empty":    func(c *Config) { c.Server = " " },
		"valid host and port": func(c *Config) { c.Server = "127.0.0.1:80800" },
		"room code is empty":  func(c *Config) { c.Room = " - " },
		"number of players":   func(c *Config) { c.Players = 17 },
		"local players":       func(c *Config) { c.LocalPlayers = 3 },
		"rate":                func(c *Config) { c.Rate = 0 },
		"setup":               func(c *Config) { c.Setup = make([]byte, tandem.MaxSetup+1) },
		"UTF-8":               func(c *Config) { c.Game = "\xff" },
		"needs at least 16":   func(c *Config) { c.Secret = []byte("alice") },
		"to start with":       func(c *Config) { c.StartWith = 3 },
		"unknown role":        func(c *Config) { c.Role = 9 },
		"only a spectator":    func(c *Config) { c.Host = new(tandem.PeerID) },
		"negative":            func(c *Config) { c.Timeout = -1 },
	} {
		config := good
		change(&config)
		assert.ErrorContains(t, begin(t, config).fails(StageConfig, nil), text)
	}
}

func TestNotASignalServer(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Server = listen(t, http.NotFoundHandler())
	assert.ErrorContains(t, begin(t, config).fails(StageDial, nil), "404")
}

func TestAMemberLeavesBeforeTheRoomIsFull(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config.Players = 3
	founder := begin(t, config).reach(StageWait)
	stayer := begin(t, config).reach(StageWait)
	founder.cancel()
	assert.ErrorContains(t, founder.fails(StageWait, context.Canceled), "of 3 seats taken")
	stayer.reach(StageWait) // told of the departure

	conns := append(joinAll(t, config, config), stayer.succeeds())
	assert.Equal(t, tandem.PeerID(0), stayer.conn.Local())
	assert.Equal(t, []tandem.PeerID{0, 1, 2}, stayer.conn.Match().Seats)
	requireMesh(t, conns)
}

func TestAPeerLeavesWhileConnecting(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	leaver := begin(t, meddle(t, config, dropAll)).reach(StageWait)
	stayer := begin(t, config).reach(StageConnect)
	leaver.cancel()
	assert.Equal(t, tandem.PeerID(0), stayer.fails(StageConnect, ErrPeerLeft).Peer)
}

func TestTheServerStopsBeforeTheMatch(t *testing.T) {
	t.Parallel()
	config, rooms := serve(t, signal.Config{})
	config.Reconnect = 300 * time.Millisecond
	connecting := begin(t, meddle(t, config, dropAll)).reach(StageWait)
	begin(t, config)
	connecting.reach(StageConnect)
	config.Room = "other"
	waiting := begin(t, config).reach(StageWait)
	require.NoError(t, rooms.Close())
	_ = waiting.fails(StageWait, ErrServerLost)
	_ = connecting.fails(StageConnect, ErrServerLost)
}

func TestCandidatesBeforeTheDescription(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	// The only candidate that each side ever gets is one that came early.
	candidateFirst := func() Config {
		var candidate, description []rendezvous.Signal
		return meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
			if candidate != nil && description != nil {
				return nil
			}
			if s.Candidate != "" {
				candidate = append(candidate, s)
			} else {
				description = append(description, s)
			}
			if candidate == nil || description == nil {
				return nil
			}
			return append(candidate, description...)
		})
	}
	requireMesh(t, joinAll(t, candidateFirst(), candidateFirst()))
}

func TestRepeatedAndUselessSignals(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	config = meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
		return []rendezvous.Signal{s, s, {Peer: s.Peer, Candidate: "nonsense"}, {Peer: 9, Offer: "v=0"}}
	})
	conns := joinAll(t, config, config)
	requireMesh(t, conns)
	for _, conn := range conns {
		require.NoError(t, conn.Close())
		assert.NoError(t, conn.allLinks()[0].failure)
	}
}

func TestAMalformedOffer(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	victim := begin(t, meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
		return []rendezvous.Signal{{Peer: s.Peer, Offer: "\x1b[2J"}}
	})).reach(StageWait)
	begin(t, config)
	err := victim.fails(StageConnect, nil)
	assert.ErrorContains(t, err, "peer 1: reading its offer")
	assert.NotContains(t, err.Error(), "\x1b")
}

func TestNoUsableCandidate(t *testing.T) {
	t.Parallel()
	config, _ := serve(t, signal.Config{})
	config = meddle(t, config, func(s rendezvous.Signal) []rendezvous.Signal {
		if s.Candidate != "" {
			return nil
		}
		inDescription := regexp.MustCompile(`a=candidate:.*\n`)
		s.Offer, s.Answer = inDescription.ReplaceAllString(s.Offer, ""), inDescription.ReplaceAllString(s.Answer, "")
		return []rendezvous.Signal{s}
	})
	impatient := config
	impatient.Timeout = 2 * time.Second
	begin(t, config).reach(StageWait)
	err := begin(t, impatient).fails(StageConnect, tandem.ErrTimeout)
	assert.ErrorContains(t, err, "peer 0: timed out after 2s: ICE found no path")
}

// silentSTUN returns a server that hands out a STUN server which never answers, and that one's socket.
func silentSTUN(t *testing.T) (Config, net.PacketConn) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	require.NoError(t, socket.SetReadDeadline(time.Now().Add(patience)))
	config, _ := serve(t, signal.Config{ICEServers: []signal.ICEServer{{URLs: []string{"stun:" + socket.LocalAddr().String()}}}})
	return config, socket
}

func TestASilentSTUNServerDelaysNothing(t *testing.T) {
	config, socket := silentSTUN(t)
	conns := joinAll(t, config, config)
	_, _, err := socket.ReadFrom(make([]byte, 1500))
	require.NoError(t, err, "the STUN server was asked")
	assert.Equal(t, "gathering", inUse(conns[0].allLinks()[0]).pc.ICEGatheringState().String())
	requireMesh(t, conns)
}

func TestLinksStayOnLoopback(t *testing.T) {
	config, _ := serve(t, signal.Config{})
	for _, conn := range joinAll(t, config, config) {
		candidates := 0
		for line := range strings.Lines(inUse(conn.allLinks()[0]).pc.LocalDescription().SDP) {
			if strings.HasPrefix(line, "a=candidate:") {
				candidates++
				assert.True(t, net.ParseIP(strings.Fields(line)[4]).IsLoopback(), line)
			}
		}
		assert.Positive(t, candidates)
	}
}

func TestCancelAtEachStage(t *testing.T) {
	for stage, prepare := range map[Stage]func(t *testing.T) *attempt{
		StageDial: func(t *testing.T) *attempt {
			config, _ := serve(t, signal.Config{})
			config.Server = listen(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
			return begin(t, config).reach(StageDial)
		},
		StageEnter: func(t *testing.T) *attempt {
			config, _ := serve(t, signal.Config{})
			config.Server = listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if conn, err := websocket.Accept(w, r, nil); err == nil {
					defer rendezvous.NewSocket(conn).Close()
					_, _ = io.Copy(io.Discard, websocket.NetConn(r.Context(), conn, websocket.MessageText))
				}
			}))
			return begin(t, config).reach(StageEnter)
		},
		StageWait: func(t *testing.T) *attempt {
			config, _ := serve(t, signal.Config{})
			return begin(t, config).reach(StageWait)
		},
		StageConnect: func(t *testing.T) *attempt { // while gathering
			config, socket := silentSTUN(t)
			begin(t, meddle(t, config, dropAll)).reach(StageWait)
			a := begin(t, config).reach(StageConnect)
			_, _, err := socket.ReadFrom(make([]byte, 1500))
			require.NoError(t, err)
			return a
		},
	} {
		before := goleak.IgnoreCurrent()
		t.Run(stage.String(), func(t *testing.T) {
			a := prepare(t)
			a.cancel()
			_ = a.fails(stage, context.Canceled)
		})
		goleak.VerifyNone(t, before)
	}
}

func TestCancelWhileOpening(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Run("at many moments", func(t *testing.T) {
		config, _ := serve(t, signal.Config{})
		for i := range 20 {
			config.Room += "x"
			first := begin(t, config).reach(StageWait)
			second := begin(t, config).reach(StageConnect)
			first.reach(StageConnect)
			time.Sleep(time.Duration(i) * 400 * time.Microsecond)
			first.cancel()
			second.cancel()
			for _, a := range []*attempt{first, second} {
				if <-a.done; a.conn == nil {
					_ = a.fails(StageConnect, nil)
				}
			}
		}
	})
	goleak.VerifyNone(t, before)
}
