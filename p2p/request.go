package p2p

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
)

// prepare checks the Config, and keeps what is wrong with it for join.
func (j *joiner) prepare() {
	if j.secret, j.badConfig = j.makeRequest(); j.badConfig == nil {
		j.servers, j.loopback, j.badConfig = serverURLs(j.config.Server)
	}
}

// makeRequest also returns a player's secret.
func (j *joiner) makeRequest() ([]byte, error) {
	c := j.config
	switch {
	case int(c.Role) >= len(roles):
		return nil, fmt.Errorf("unknown role %d", c.Role)
	case c.Role == Relaying && j.forLobby:
		return nil, errors.New("a relay has no part in a lobby, and comes by Join")
	case c.Timeout < 0:
		return nil, errors.New("the timeout is negative")
	case c.Quick != nil && (c.Room != "" || c.Existing):
		return nil, errors.New("a quick match takes no room code")
	case c.Quick != nil && c.Quick.MaxPing < 0:
		return nil, errors.New("the ping limit is negative")
	}
	j.request = rendezvous.Join{
		Protocol: rendezvous.Protocol, Knows: rendezvous.Revision, Room: c.Room, Role: roles[c.Role], Seats: cmp.Or(c.LocalPlayers, 1),
		Terms: rendezvous.Terms{
			Game: c.Game, Version: c.Version, Rate: c.Rate, Players: c.Players, Setup: bytes.Clone(c.Setup),
			StartWith: c.StartWith, Relayed: c.Relayed, Roster: c.Roster,
		},
		Profile: rendezvous.Profile{Name: c.Name, Payload: bytes.Clone(c.Payload)},
		Token:   strings.TrimSpace(strings.TrimPrefix(c.Token, "\ufeff")), Existing: c.Existing, Key: rand.Text(),
		Standby: c.Role == Relaying, Lobby: j.forLobby && c.Role == Playing,
	}
	if q := c.Quick; q != nil {
		j.request.Quick = &rendezvous.Quick{
			Mode: q.Mode, Rating: q.Rating, Plays: rendezvous.PeerProtocol, Teams: q.Teams, Party: q.Party, PartySeats: q.PartySeats,
			Regions: withoutBlanks(c.Regions), Blocked: withoutBlanks(c.Block),
		}
	}
	if c.Host != nil {
		j.request.Host = new(*c.Host)
	}
	if err := j.request.Check(); err != nil || c.Role != Playing {
		return nil, err
	}
	secret := bytes.Clone(c.Secret)
	if len(secret) == 0 {
		secret = []byte(rand.Text())
	}
	if err := limit.Secret(secret); err != nil {
		return nil, err
	}
	j.request.Existing = c.Existing || j.forLobby && strings.HasPrefix(j.request.Room, rendezvous.QuickPrefix) // only a queue makes such a room
	j.request.Ticket = rendezvous.Ticket(secret, j.request.Room)
	return secret, nil
}

// withoutBlanks copies a list that may have been read from a file.
func withoutBlanks(list []string) []string {
	list = slices.Clone(list)
	for i := range list {
		list[i] = strings.TrimSpace(strings.TrimPrefix(list[i], "\ufeff"))
	}
	return slices.DeleteFunc(list, func(item string) bool { return item == "" })
}

// checkServer reports a server of the first release, if it would skip what the request depends on.
func (j *joiner) checkServer(welcome *rendezvous.Welcome) error {
	q := cmp.Or(j.request.Quick, &rendezvous.Quick{})
	if welcome.Knows == 0 && (j.request.Lobby || len(q.Regions)+len(q.Blocked)+q.Teams+q.PartySeats > 0) {
		return refused{rendezvous.Refuse(rendezvous.WrongProtocol, "the signal server is too old for lobbies, regions, teams, parties and block lists")}
	}
	return nil
}
