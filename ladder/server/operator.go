package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/problem"
)

type (
	ban struct {
		Reason string `json:"reason" maxLength:"200" doc:"It is shown to the player."`
	}
	banRequest struct {
		Player string `path:"player"`
		Body   ban
	}
	reset struct {
		Password     string `json:"password"`
		ForgetDevice bool   `json:"forget_device,omitempty" doc:"The account's device key no longer opens it."`
	}
	resetRequest struct {
		Player string `path:"player"`
		Body   reset
	}
	serverPath struct {
		Server string `path:"server"`
	}
	poolMember struct {
		ID       string      `json:"id"`
		Kind     ladder.Host `json:"kind"`
		Game     string      `json:"game"`
		Version  string      `json:"version"`
		Region   string      `json:"region"`
		Address  string      `json:"address"`
		Capacity int         `json:"capacity"`
		Matches  int         `json:"matches"`
		Draining bool        `json:"draining"`
		Seen     time.Time   `json:"seen"`
		Failures int         `json:"failures" doc:"Matches in a row that it could not play."`
	}
)

func (s *Server) routeOperator() {
	handle(s, route{pattern: "PUT /operator/bans/{player}", id: "ban", access: operator, summary: "Ban a player, and take it off the queue and the leaderboards"}, s.ban)
	handle(s, route{pattern: "DELETE /operator/bans/{player}", id: "unban", access: operator, summary: "Lift a ban"},
		func(ctx context.Context, _ caller, in *playerPath) (*nothing, error) {
			id := identity.CleanID(in.Player)
			err := s.db.Ban(ctx, id, "")
			if err == nil {
				s.log.Info("ban lifted", "player", id)
			}
			return done(err)
		})
	handle(s, route{pattern: "DELETE /operator/sessions/{player}", id: "revoke", access: operator, summary: "End all of a player's sessions"},
		func(ctx context.Context, _ caller, in *playerPath) (*nothing, error) {
			account, err := s.db.Account(ctx, identity.CleanID(in.Player))
			if err != nil {
				return nil, err
			}
			return done(s.db.SignOut(ctx, account.ID, ""))
		})
	handle(s, route{pattern: "PUT /operator/passwords/{player}", id: "reset", access: operator, summary: "Give a player a new password, and end its sessions"}, s.reset)
	handle(s, route{pattern: "GET /operator/servers", id: "servers", access: operator, summary: "List the pool"}, s.listPool)
	handle(s, route{pattern: "POST /operator/servers/{server}/drain", id: "drain", access: operator, summary: "Have a server finish its matches and stop"},
		func(ctx context.Context, _ caller, in *serverPath) (*nothing, error) {
			return done(s.db.Drain(ctx, identity.CleanID(in.Server)))
		})
}

func (s *Server) ban(ctx context.Context, _ caller, in *banRequest) (*nothing, error) {
	id, reason := identity.CleanID(in.Player), problem.Printable(in.Body.Reason)
	if reason == "" {
		return nil, problem.Invalid("a ban needs a reason")
	}
	if err := s.db.Ban(ctx, id, reason); err != nil {
		return nil, err
	}
	s.log.Info("player banned", "player", id, "reason", reason)
	open, err := s.db.OpenTicket(ctx, id)
	if open.ID != "" {
		err = s.withdraw(ctx, open.ID, "the account is banned")
	}
	if errors.As(err, new(*problem.Error)) { // a ranked match is played out, for its opponents' sake
		err = nil
	}
	return done(err)
}

func (s *Server) reset(ctx context.Context, _ caller, in *resetRequest) (*nothing, error) {
	account, err := s.db.Account(ctx, identity.CleanID(in.Player))
	if err = cmp.Or(err, mayHavePassword(account)); err != nil {
		return nil, err
	}
	hash, err := s.passwords.Hash(ctx, in.Body.Password)
	if err != nil {
		return nil, err
	}
	s.log.Info("resetting a password", "player", account.ID)
	return done(s.db.SetPassword(ctx, account.ID, hash, "", in.Body.ForgetDevice))
}

func (s *Server) listPool(ctx context.Context, _ caller, _ *nothing) (*body[[]poolMember], error) {
	pool, err := s.db.Servers(ctx)
	members := []poolMember{}
	for _, v := range pool {
		members = append(members, poolMember{v.ID, v.Kind, v.Game, v.Version, v.Region, v.Address, v.Capacity, v.Load, v.Draining, v.Seen, v.Failures})
	}
	return answer(members, err)
}
