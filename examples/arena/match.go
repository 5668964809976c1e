//go:build !js

package main

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/examples/arena/internal/guest"
	"github.com/tandem/tandem/examples/arena/rules"
	"github.com/tandem/tandem/state"
	"github.com/tandem/tandem/transport"
)

const residentBots = 3 // have seats of their own, as far as there are any left

// match ties the rules to a server.
type match struct {
	person guest.Pilot // at this machine, who has the last seat; or nil

	world  *rules.World
	codec  *state.Codec[rules.World]
	pilots []guest.Pilot // by seat, since a bot may stand in for anyone
}

// configure completes cfg. The seats are the clients', then the resident bots', and last the person's.
func (m *match) configure(cfg *authority.ServerConfig, seed uint64, clients, bots int) {
	own := min(bots, tandem.MaxPlayers-clients)
	if m.person != nil {
		own++
	}
	seats := append(slices.Repeat([]tandem.PeerID{tandem.NoPeer}, clients), slices.Repeat([]tandem.PeerID{transport.Server}, own)...)
	cfg.Match = tandem.Match{Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Seed: seed, Seats: seats}
	cfg.View = func(p tandem.Player, dst []byte) []byte { return m.codec.Append(dst, m.world.SeenBy(p)) }
	cfg.Reveal = func(p tandem.Player, effect tandem.Effect) bool { return m.world.Reveals(p, effect) }
	cfg.Input = func(p tandem.Player, _ tandem.Frame, dst []byte) []byte {
		return m.pilots[p].Controls(m.world.Fighters, p).Append(dst)
	}
}

func (m *match) newGame(terms tandem.Match) (tandem.Game, error) {
	game, err := rules.New(terms)
	if err != nil {
		return nil, err
	}
	m.world, _ = tandem.As[*rules.World](game)
	m.pilots = make([]guest.Pilot, len(terms.Seats))
	for p := range m.pilots {
		m.pilots[p] = rules.NewBot(terms.Seed + uint64(p))
	}
	if m.person != nil {
		m.pilots[len(m.pilots)-1] = m.person
	}
	m.codec, err = state.NewCodec[rules.World]()
	return game, err
}
