package main

// #include "border.h"
import "C"

import (
	"context"
	"errors"
	"strings"

	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/p2p"
)

func readRoom(theirs *C.tandem_room_config) (p2p.Config, error) {
	c, err := read("config", theirs)
	if err != nil {
		return p2p.Config{}, err
	}
	var f fields
	config := p2p.Config{
		Server: C.GoString(c.server), Room: C.GoString(c.room), Existing: c.existing != 0,
		Name: C.GoString(c.name), Payload: f.bytes("payload", &c.payload), Roster: c.roster != 0, Token: C.GoString(c.token),
		Game: C.GoString(c.game), Version: C.GoString(c.version), Rate: int(c.rate), Setup: f.bytes("setup", &c.setup),
		Players: int(c.players), LocalPlayers: int(c.local_players), StartWith: int(c.start_with),
		Relayed: c.relayed != 0, HideAddress: c.hide_address != 0, Secret: f.bytes("secret", &c.secret), Timeout: milliseconds(c.timeout_ms),
	}
	if f.choice("role", c.role, C.TANDEM_ROLE_JOINING) == C.TANDEM_ROLE_WATCHING {
		config.Role = p2p.Watching
	}
	for region := range strings.SplitSeq(C.GoString(c.regions), ",") {
		if region = strings.TrimSpace(region); region != "" {
			config.Regions = append(config.Regions, region)
		}
	}
	quick := p2p.Quick{
		Mode: C.GoString(c.quick_mode), Rating: int32(c.rating), MaxPing: milliseconds(c.max_ping_ms),
		Teams: int(c.teams), Party: C.GoString(c.party), PartySeats: int(c.party_seats),
	}
	if c.quick != 0 {
		config.Quick = &quick
	} else if quick != (p2p.Quick{}) {
		f.note(badArgument("the config has settings of a quick match, but not quick"))
	}
	return config, f.err
}

// joinError blames the arguments for what went wrong before any server was asked.
func joinError(err error) error {
	if failed, ok := errors.AsType[*p2p.JoinError](err); ok && failed.Stage == p2p.StageConfig {
		return blameArguments(err)
	}
	return err
}

//export goRoomJoin
func goRoomJoin(theirs *C.tandem_room_config, out *id) result {
	return transports.open(out, func() (*network, error) {
		config, err := readRoom(theirs)
		if err != nil {
			return nil, err
		}
		checked := make(chan struct{}, 1)
		n := connecting(func(ctx context.Context, n *network) error {
			config.OnProgress = func(progress p2p.Progress) {
				if n.progress.Store(&progress); progress.Stage > p2p.StageConfig {
					wait.Nudge(checked)
				}
			}
			conn, err := p2p.Join(ctx, config)
			if err == nil {
				n.use(conn)
			}
			return err
		})
		// A bad config is refused at once.
		select {
		case <-checked:
		case <-n.settled:
			if len(checked) == 0 {
				n.cancel()
				return nil, n.err
			}
		}
		return n, nil
	})
}

//export goRoomCode
func goRoomCode(out *C.char) result {
	return guard(func() error { return putText("code", out, p2p.NewCode()) })
}

var errNoRoom = errorf(C.TANDEM_ERROR_UNSUPPORTED, "the transport is not a room's")

//export goTransportGetMatch
func goTransportGetMatch(of id, out *C.tandem_match) result {
	return transports.call(of, func(n *network) error {
		return fill("match", out, func() (C.tandem_match, error) {
			if err := n.mustBeReady(); err != nil {
				return C.tandem_match{}, err
			} else if n.room == nil {
				return C.tandem_match{}, errNoRoom
			}
			return n.match.renew().match(n.room.Match()), nil
		})
	})
}

//export goTransportGetMember
func goTransportGetMember(of id, index C.int32_t, out *C.tandem_member) result {
	return transports.call(of, func(n *network) error {
		var members []p2p.Member
		if n.readiness() == nil {
			if n.room == nil {
				return errNoRoom
			}
			members = n.room.Members()
		} else if progress := n.progress.Load(); progress != nil {
			members = progress.Members
		}
		return n.member.fillMember(out, members, index)
	})
}

var roles = map[p2p.Role]C.int32_t{p2p.Playing: C.TANDEM_ROLE_PLAYING, p2p.Watching: C.TANDEM_ROLE_WATCHING, p2p.Relaying: C.TANDEM_ROLE_RELAYING}

func (l *loan) fillMember(out *C.tandem_member, members []p2p.Member, index C.int32_t) error {
	return fill("member", out, func() (C.tandem_member, error) {
		m, err := nth(members, index)
		return C.tandem_member{
			peer: C.int32_t(m.Peer), name: l.renew().text(m.Name), payload: l.bytes(m.Payload), id: l.text(m.ID),
			role: roles[m.Role], seat: C.int32_t(m.Seat), seats: C.int32_t(m.Seats),
			local: flag(m.Local), owner: flag(m.Owner), ready: flag(m.Ready), declined: flag(m.Declined),
			away: flag(m.Away), in_match: flag(m.InMatch), relayed: flag(m.Relayed), round_trip_ns: C.int64_t(m.RoundTrip),
		}, err
	})
}
