package server

import (
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/authority/ticket"
	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/poolwire"
)

// This file signs what lets players and servers into a match. Nothing of it is stored.

// roomOf is a match's code at a signal server.
func roomOf(m *match.Match) string { return "ladder" + m.ID }

// lastsUntil is after any end of a match that is starting or playing.
func lastsUntil(m *match.Match) time.Time {
	return m.Since.Add(m.Rules.MaxLength.Duration + match.Overtime)
}

func (s *Server) seat(m *match.Match, p *match.Player) (_ *ladder.Seat, err error) {
	v := m.Venue
	seat := &ladder.Seat{
		Match: m.ID, Player: p.Seat, Host: m.Rules.Host, Region: m.Region, Address: v.Address, WebAddress: v.WebAddress, Key: v.Key,
		Game: v.Game, Version: v.Version, Seats: m.Rules.Seats, Players: m.Entrants(),
	}
	if seat.Host == ladder.OnServer {
		seat.Ticket, err = ticket.Sign(s.cfg.Keys.Signing, m.ID, authority.Pass{Identity: p.Account, Players: []tandem.Player{p.Seat}}, lastsUntil(m))
		return seat, err
	}
	seat.Room, seat.Rate, seat.Setup = roomOf(m), m.Rules.Rate, []byte(m.Rules.Setup)
	if v.StartWith < seat.Seats {
		seat.StartWith = v.StartWith
	}
	seat.Ticket, err = s.joinToken(m, jwt.MapClaims{"sub": p.Account, "name": p.Name, "tandem_seat": p.Seat, "tandem_terms": rendezvous.Terms{
		Game: seat.Game, Version: seat.Version, Rate: seat.Rate, Players: seat.Seats, Setup: seat.Setup, StartWith: seat.StartWith, Relayed: seat.Host == ladder.OnRelay,
	}})
	return seat, err
}

// joinToken opens the match's room at a signal server, and no other.
func (s *Server) joinToken(m *match.Match, claims jwt.MapClaims) (string, error) {
	claims["aud"], claims["exp"], claims["room"] = "tandem", lastsUntil(m).Unix(), roomOf(m)
	return jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims).SignedString(s.cfg.Keys.Signing)
}

func (s *Server) roster(m *match.Match) (_ string, err error) {
	rules := m.Rules
	roster := poolwire.Roster{
		Match: m.ID, Mode: m.Mode, Ranked: rules.Ranked, Seats: rules.Seats, Teams: rules.Teams, Bots: rules.Bots(), Players: m.Entrants(),
		Seed: m.Seed, Rate: rules.Rate, Setup: []byte(rules.Setup), RejoinMillis: rules.Rejoin.Milliseconds(), MaxLengthMillis: rules.MaxLength.Milliseconds(),
	}
	if rules.Host == ladder.OnRelay {
		roster.Room, roster.DeadlineMillis = roomOf(m), rules.Deadline.Milliseconds()
		if roster.Token, err = s.joinToken(m, jwt.MapClaims{"sub": m.Server, "relay": true}); err != nil {
			return "", err
		}
	}
	return roster.Sign(s.cfg.Keys.Signing, m.Server)
}
