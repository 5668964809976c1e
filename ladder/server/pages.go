package server

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/tandem/tandem/internal/record/report"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/pages"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	pagesPrefix = "/web/"
	html        = "text/html; charset=utf-8"
	// policy allows no script, and nothing from elsewhere.
	policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

func (s *Server) routePages() {
	for _, path := range []string{"/{$}", "/web"} {
		s.plain(path, anyone, func(w http.ResponseWriter, _ *http.Request) error { return redirect(w, "web/") })
	}
	s.page("{$}", func(r *http.Request) (pages.Page, error) {
		front := pages.Front{Modes: s.offer().Modes, Leaders: map[string]ladder.Leaderboard{}}
		for _, mode := range front.Modes {
			if mode.Ranked && len(front.Leaders) < 12 {
				top, err := s.leaderboard(r.Context(), mode.Name, "", 5)
				if front.Leaders[mode.Name] = top; err != nil {
					return nil, err
				}
			}
		}
		return front, nil
	})
	s.page("leaderboards/{mode}", func(r *http.Request) (pages.Page, error) {
		board, err := s.leaderboard(r.Context(), r.PathValue("mode"), r.FormValue("after"), pageLines)
		return pages.Leaderboard{Leaderboard: board, Later: r.FormValue("after") != ""}, err
	})
	s.page("players/{player}", func(r *http.Request) (pages.Page, error) {
		profile, err := s.profile(r.Context(), r.PathValue("player"))
		history, historyErr := s.history(r.Context(), profile.ID, r.FormValue("after"), pageLines)
		return pages.Player{Profile: profile, History: history}, cmp.Or(err, historyErr)
	})
	s.page("matches/{match}", func(r *http.Request) (pages.Page, error) {
		m, err := s.begun(r.Context(), r.PathValue("match"))
		if err != nil {
			return nil, err
		}
		return pages.Match{Match: m.Public(), Teams: m.Rules.Teams > 0}, nil
	})
	s.plain(pagesPrefix+"find", anyone, func(w http.ResponseWriter, r *http.Request) error {
		id, err := s.find(r.Context(), r.FormValue("name"))
		if err != nil {
			return err
		}
		return redirect(w, "players/"+id)
	})
	s.plain(pagesPrefix+"matches/{match}/report", download, func(w http.ResponseWriter, r *http.Request) error {
		return s.withRecording(w, r, func(m *match.Match, recording []byte) error { return drawReport(w, m, recording) })
	})
}

// redirect leaves the address relative, as are all links, since the ladder may be mounted anywhere.
func redirect(w http.ResponseWriter, to string) error {
	w.Header().Set("Location", to)
	w.WriteHeader(http.StatusSeeOther)
	return nil
}

func (s *Server) page(path string, build func(*http.Request) (pages.Page, error)) {
	s.plain(pagesPrefix+path, anyone, func(w http.ResponseWriter, r *http.Request) error {
		page, err := build(r)
		if err != nil {
			return err
		}
		var drawn bytes.Buffer
		if err := pages.Write(&drawn, page, toFront(r)); err != nil {
			return err
		}
		w.Header().Set("Content-Security-Policy", policy)
		return send(w, html, drawn.Bytes())
	})
}

// toFront is the way from a page to the first one.
func toFront(r *http.Request) string {
	return "./" + strings.Repeat("../", max(strings.Count(r.URL.EscapedPath(), "/")-2, 0))
}

func (s *Server) refuseOnPage(w http.ResponseWriter, r *http.Request, err error) (status int) {
	w.Header().Set("Content-Security-Policy", policy)
	model := s.beginRefusal(w, err, html)
	_ = pages.Write(w, pages.Refusal{Heading: model.Title, Detail: model.Detail}, toFront(r)) // a client that has gone cannot be told
	return model.Status
}

func drawReport(w http.ResponseWriter, m *match.Match, recording []byte) error {
	findings := report.Findings{
		Check:      report.Check{Text: pages.Sentence(cmp.Or(m.Verdict, "the match has no verdict yet")), Passed: m.Rated && m.Rules.Host == ladder.OnRelay},
		Words:      func(command []byte) string { return cmp.Or(hex.EncodeToString(command), "(empty)") },
		WhyNoWords: "a ladder runs the game only to judge",
	}
	var drawn bytes.Buffer
	if err := report.Write(&drawn, bytes.NewReader(recording), m.ID+".rep", findings); err != nil {
		return problem.NotFound("report, since the recording is damaged")
	}
	w.Header().Set("Content-Security-Policy", policy)
	return send(w, html, drawn.Bytes())
}
