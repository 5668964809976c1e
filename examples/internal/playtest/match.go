//go:build !js

// Package playtest runs the example programs for their tests: in virtual time,
// and as real processes.
package playtest

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/internal/play"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/relay"
	"github.com/tandem/tandem/replay"
	"github.com/tandem/tandem/session"
)

const relayID tandem.PeerID = 100

// Match is a room of peers at a round trip of 100 ms with 5% loss, in virtual time.
type Match struct {
	Games      []tandem.Game
	Sessions   []*session.Session
	Recordings []*bytes.Buffer

	t       *testing.T
	peer    play.Peer
	network *netsim.Network
	relay   *relay.Relay // or nil
}

// NewMatch fills peer's room with copies of it. If peer is Relayed, a relay keeps time for them.
func NewMatch(t *testing.T, peer play.Peer) *Match {
	const seed = 1
	t.Log("seed", seed)
	m := &Match{t: t, peer: peer, network: netsim.New(seed, netsim.Link{Delay: 50 * time.Millisecond, Loss: 0.05})}
	room := peer.Room
	match := tandem.Match{Game: room.Game, Version: room.Version, Rate: room.Rate, Seed: seed, Setup: room.Setup}
	for p := range room.Players {
		match.Seats = append(match.Seats, tandem.PeerID(p))
	}
	var options tandem.Options
	if peer.Relayed {
		options.Relay = new(relayID)
		var err error
		m.relay, err = relay.New(relay.Config{Match: match, Transport: m.network.Endpoint(relayID), Options: options, Deadline: 50 * time.Millisecond})
		require.NoError(t, err)
	}
	for _, id := range match.Seats {
		game, err := peer.NewGame(match)
		require.NoError(t, err)
		recording := new(bytes.Buffer)
		s, err := peer.NewSession(play.Parts{Game: game, Match: match, Transport: m.network.Endpoint(id), Options: options, Record: recording})
		require.NoError(t, err)
		m.Games, m.Sessions, m.Recordings = append(m.Games, game), append(m.Sessions, s), append(m.Recordings, recording)
	}
	return m
}

// Update runs a frame's worth of time, and reports whether any peer plays on.
func (m *Match) Update() (playing bool) {
	m.network.Advance(time.Second / time.Duration(m.peer.Room.Rate))
	require.Less(m.t, m.network.Now().Minute(), 10, "the match does not end")
	if m.relay != nil {
		if err := m.relay.Update(m.network.Now()); !errors.Is(err, tandem.ErrEnded) {
			require.NoError(m.t, err)
		}
	}
	for _, s := range m.Sessions {
		if err := s.Update(m.network.Now()); !errors.Is(err, tandem.ErrEnded) {
			require.NoError(m.t, err)
			playing = true
		}
	}
	return playing
}

// CutOff plays for some frames in which no packet reaches or leaves a player.
func (m *Match) CutOff(p tandem.Player, frames int) {
	m.network.Partition(tandem.PeerID(p))
	for range frames {
		m.Update()
	}
	m.network.Heal()
}

// PlayOut runs the match to its end, and requires that every recording verifies
// and ends in the state of every peer. It returns the number of frames.
func (m *Match) PlayOut() tandem.Frame {
	for m.Update() {
	}
	for p, s := range m.Sessions {
		require.NoError(m.t, s.Close())
		report, err := replay.Verify(bytes.NewReader(m.Recordings[p].Bytes()), m.peer.NewGame)
		require.NoError(m.t, err)
		require.Equal(m.t, s.Hash(), report.FinalHash)
		require.Equal(m.t, m.Sessions[0].Hash(), report.FinalHash)
	}
	return m.Sessions[0].Confirmed()
}
