package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/examples/brawl/rules"
	"github.com/tandem/tandem/netsim"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/rollback"
)

// room is what brawl uses of a [p2p.Lobby], so that the same screens serve offline. Only Close blocks.
type room interface {
	Update(now time.Time) p2p.Phase
	Members() []p2p.Member
	SetPayload(payload []byte) error
	SetReady(ready bool)
	Rejoin() error
	Progress() p2p.Progress
	Err() error
	Close() error
}

func (a *app) openRoom() room {
	s, payload := a.settings, []byte{byte(a.colour)}
	if s.server == "" {
		return newOfflineRoom(a)
	}
	return p2p.OpenLobby(p2p.Config{
		Server: s.server, Room: s.room, Name: s.name, Payload: payload,
		Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Setup: rules.Setup(s.seconds),
		Players: rules.MaxPlayers, StartWith: rules.MinPlayers,
	}, func(conn *p2p.Conn) (p2p.Session, error) {
		config := rollback.Config{Match: conn.Match(), Transport: conn, Options: conn.Options()}
		if s.link() != (netsim.Link{}) {
			var err error
			if config.Transport, err = netsim.Wrap(conn, rand.Uint64(), s.link()); err != nil {
				return nil, err
			}
		}
		return a.startMatch(config, conn.Profiles())
	})
}

// offlineRoom holds the player, in the first seat, and bots who are always ready.
type offlineRoom struct {
	app     *app
	members []p2p.Member
	session p2p.Session // nil between matches
	err     error
}

func newOfflineRoom(a *app) *offlineRoom {
	r := &offlineRoom{app: a, members: []p2p.Member{{Profile: p2p.Profile{Name: a.settings.name}, Local: true}}}
	for p := 1; p < a.settings.players; p++ {
		r.members = append(r.members, p2p.Member{Profile: p2p.Profile{Name: fmt.Sprint("bot ", p)}, Ready: true})
	}
	return r
}

func (r *offlineRoom) Update(now time.Time) p2p.Phase {
	if r.members[0].Ready {
		r.members[0].Ready = false
		r.session, r.err = r.app.startMatch(rollback.Config{Match: tandem.Match{
			Game: rules.Name, Version: rules.Version, Rate: rules.Rate, Setup: rules.Setup(r.app.settings.seconds),
			Seed: rand.Uint64(), Seats: make([]tandem.PeerID, len(r.members)),
		}}, profilesOf(r.members))
	}
	if r.session == nil {
		return p2p.PhaseLobby
	}
	if err := r.session.Update(now); errors.Is(err, tandem.ErrEnded) {
		r.err = r.Close()
	} else if err != nil {
		r.err = errors.Join(err, r.Close())
	}
	return p2p.PhasePlay
}

func (r *offlineRoom) Members() []p2p.Member  { return r.members }
func (r *offlineRoom) SetReady(ready bool)    { r.members[0].Ready = ready }
func (r *offlineRoom) Rejoin() error          { return tandem.ErrMatchOver }
func (r *offlineRoom) Progress() p2p.Progress { return p2p.Progress{} }
func (r *offlineRoom) Err() error             { return r.err }

func (r *offlineRoom) SetPayload(payload []byte) error {
	r.members[0].Payload = payload
	return nil
}

func (r *offlineRoom) Close() (err error) {
	if r.session != nil {
		err, r.session = r.session.Close(), nil
	}
	return err
}
