package server

import (
	"context"
	"net/http"
	"time"

	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
)

const pageLines = 50

type (
	leaderboardRequest struct {
		Mode  string `path:"mode"`
		After string `query:"after" doc:"The next of the page before."`
		Limit int    `query:"limit" minimum:"1" maximum:"100" default:"50"`
	}
	historyRequest struct {
		Player string `path:"player"`
		After  string `query:"after" doc:"The next of the page before."`
		Limit  int    `query:"limit" minimum:"1" maximum:"100" default:"50"`
	}
	playerPath struct {
		Player string `path:"player"`
	}
	nameQuery struct {
		Name string `query:"name" required:"true"`
	}
	matchPath struct {
		Match string `path:"match"`
	}
)

func (s *Server) routeResults() {
	handle(s, route{pattern: "GET /leaderboards/{mode}", id: "leaderboard", access: anyone, summary: "Get a page of a ranked mode's leaderboard"},
		func(ctx context.Context, _ caller, in *leaderboardRequest) (*body[ladder.Leaderboard], error) {
			return answer(s.leaderboard(ctx, in.Mode, in.After, in.Limit))
		})
	handle(s, route{pattern: "GET /players", id: "find-player", access: anyone, summary: "Find a player by name"},
		func(ctx context.Context, _ caller, in *nameQuery) (*body[ladder.Profile], error) {
			id, err := s.find(ctx, in.Name)
			if err != nil {
				return nil, err
			}
			return answer(s.profile(ctx, id))
		})
	handle(s, route{pattern: "GET /players/{player}", id: "player", access: anyone, summary: "Get a player's ranks and statistics"},
		func(ctx context.Context, _ caller, in *playerPath) (*body[ladder.Profile], error) {
			return answer(s.profile(ctx, in.Player))
		})
	handle(s, route{pattern: "GET /players/{player}/matches", id: "history", access: anyone, summary: "Get a page of a player's matches"},
		func(ctx context.Context, _ caller, in *historyRequest) (*body[ladder.History], error) {
			return answer(s.history(ctx, in.Player, in.After, in.Limit))
		})
	handle(s, route{pattern: "GET /matches/{match}", id: "match", access: anyone, summary: "Get a match that has begun"},
		func(ctx context.Context, _ caller, in *matchPath) (*body[ladder.Match], error) {
			m, err := s.begun(ctx, in.Match)
			if err != nil {
				return nil, err
			}
			return answer(m.Public(), nil)
		})
	s.describe("/matches/{match}/replay", "replay", "Get a match's recording", "application/octet-stream")
	s.plain("/matches/{match}/replay", download, func(w http.ResponseWriter, r *http.Request) error {
		return s.withRecording(w, r, func(m *match.Match, recording []byte) error {
			w.Header().Set("Content-Disposition", `attachment; filename="`+m.ID+`.rep"`)
			return send(w, "application/octet-stream", recording)
		})
	})
}

func (s *Server) leaderboard(ctx context.Context, modeName, after string, limit int) (page ladder.Leaderboard, err error) {
	mode, err := s.mode(modeName)
	if err != nil {
		return page, err
	}
	if !mode.Ranked {
		return page, problem.NotFound("leaderboard, since the mode is casual")
	}
	cursor, err := store.ParseCursor(after)
	if err != nil {
		return page, err
	}
	return s.db.Leaderboard(ctx, mode.Name, cursor, limit, s.now())
}

func (s *Server) find(ctx context.Context, typed string) (id string, err error) {
	name, err := identity.ParseName(typed)
	if err != nil {
		return "", err
	}
	account, err := s.db.Named(ctx, name)
	return account.ID, err
}

func (s *Server) profile(ctx context.Context, id string) (ladder.Profile, error) {
	account, err := s.db.Account(ctx, identity.CleanID(id))
	profile := ladder.Profile{Player: account.Player, Created: account.Created, Banned: account.Ban != ""}
	if err == nil {
		profile.Standings, err = s.db.Standings(ctx, account.ID, s.now())
	}
	return profile, err
}

func (s *Server) history(ctx context.Context, id, after string, limit int) (ladder.History, error) {
	page := ladder.History{Matches: []ladder.Match{}}
	cursor, err := store.ParseCursor(after)
	if err != nil {
		return page, err
	}
	account, err := s.db.Account(ctx, identity.CleanID(id))
	if err != nil {
		return page, err
	}
	matches, err := s.db.History(ctx, account.ID, cursor, limit+1)
	if len(matches) > limit {
		matches = matches[:limit]
		page.Next = store.Cursor{Number: matches[limit-1].Since.UnixMilli(), ID: matches[limit-1].ID}.String()
	}
	for _, m := range matches {
		page.Matches = append(page.Matches, m.Public())
	}
	return page, err
}

// begun hides a proposal, whose players could otherwise look their opponents up before they accept.
func (s *Server) begun(ctx context.Context, id string) (*match.Match, error) {
	m, err := s.db.Match(ctx, identity.CleanID(id))
	if err == nil && m.Started.IsZero() {
		err = store.ErrNoMatch
	}
	return m, err
}

// withRecording has a bound of its own, so that slow readers cannot keep results from coming in.
func (s *Server) withRecording(w http.ResponseWriter, r *http.Request, use func(*match.Match, []byte) error) error {
	m, err := s.begun(r.Context(), r.PathValue("match"))
	if err != nil {
		return err
	}
	leave, err := s.downloads.enter(r.Context(), s.home(r))
	if err != nil {
		return err
	}
	defer leave()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(transferTime)) // or else its server's own holds
	recording, err := s.db.Recording(r.Context(), m.ID)
	if err != nil {
		return err
	}
	return use(m, recording)
}
