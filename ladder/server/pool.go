package server

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wait"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/call"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
	"github.com/tandem/tandem/transport"
)

type (
	resultRequest struct {
		Match string `path:"match"`
		Body  poolwire.Report
	}
	uploadRequest struct {
		Match      string `path:"match"`
		Fault      string `query:"fault" maxLength:"200" doc:"How the relay itself failed, or cut the match short. It is then rated only if it was over before that."`
		FaultFrame int64  `query:"fault_frame" minimum:"0" doc:"When."`
		RawBody    []byte `contentType:"application/octet-stream"`
	}
)

func (s *Server) routePool() {
	handle(s, route{pattern: "POST /servers/register", id: "register-server", access: serverKey, status: http.StatusCreated, summary: "Add a game server or a relay to the pool"}, s.enrol)
	handle(s, route{pattern: "POST /servers/heartbeat", id: "heartbeat", access: member, maxBody: 1 << 20, summary: "Say that a server lives or drains, and get its matches"}, s.heartbeat)
	handle(s, route{pattern: "POST /servers/matches/{match}/result", id: "report", access: member, summary: "Report a match's end. Only the first report counts"}, s.report)
	handle(s, route{pattern: "PUT /servers/matches/{match}/recording", id: "upload", access: member, maxBody: call.MaxRecording, summary: "Upload a match's recording, which for a relay is its report"}, s.upload)
	handle(s, route{pattern: "DELETE /servers/me", id: "retire", access: member, summary: "Leave the pool. The players of any match queue again"},
		func(ctx context.Context, who caller, _ *nothing) (*nothing, error) {
			s.log.Info("server left", "server", who.server.ID)
			return done(s.db.Retire(ctx, who.server.ID))
		})
	s.describe("/keys.pem", "keys", "Get the public key of rosters, seat tickets and join tokens", "application/x-pem-file")
	s.plain("/keys.pem", anyone, func(w http.ResponseWriter, _ *http.Request) error {
		return send(w, "application/x-pem-file", s.cfg.Keys.PublicPEM())
	})
}

func (s *Server) enrol(ctx context.Context, _ caller, in *body[poolwire.Registration]) (*body[poolwire.Membership], error) {
	r := in.Body
	if err := s.checkRegistration(&r); err != nil {
		return nil, err
	}
	membership, err := s.db.Enrol(ctx, r, s.now())
	if err == nil {
		s.log.Info("server registered", "server", membership.ID, "kind", r.Kind, "address", r.Address, "region", r.Region, "capacity", r.Capacity)
	}
	return answer(membership, err)
}

func (s *Server) checkRegistration(r *poolwire.Registration) error {
	for _, text := range []*string{&r.Game, &r.Version, &r.Address, &r.WebAddress} {
		if *text = strings.TrimSpace(*text); strings.ContainsFunc(*text, func(c rune) bool { return !strconv.IsPrint(c) }) {
			return problem.Invalid("%.40q is not printable", *text)
		}
	}
	r.Region, r.Capacity = modes.Clean(r.Region), max(r.Capacity, 1)
	if r.Match != "" {
		r.Match = identity.CleanID(r.Match)
	}
	host, port, _ := net.SplitHostPort(r.Address)
	number, _ := strconv.ParseUint(port, 10, 16)
	switch {
	case r.Region != "" && s.modes.Regions[r.Region] == nil:
		return s.unknownRegion(r.Region)
	case r.Kind == ladder.OnServer && r.Game == "":
		return problem.Invalid("a server must name its game")
	case r.Kind == ladder.OnServer && (host == "" || number == 0 || net.ParseIP(host).IsUnspecified()):
		return problem.Invalid("the address %.100q is not a HOST:PORT that players can reach", r.Address)
	case r.Kind == ladder.OnRelay && r.Address == "":
		return problem.Invalid("a relay's address is that of its signal server, and must not be empty")
	case r.WebAddress != "" && !modes.IsURL(r.WebAddress, "http", "https"):
		return problem.Invalid("the web address %.100q is no http or https URL", r.WebAddress)
	}
	if r.Key != "" { // players get it, so a match key must not be passed on
		key, err := transport.Key(r.Key).ForClients()
		if err != nil {
			return problem.Invalid("the transport's key: %v", err)
		}
		r.Key = string(key)
	}
	for _, mode := range s.modes.Modes {
		if (store.Server{Registration: *r}).Suits(mode.Rules) {
			return nil
		}
	}
	return problem.Invalid("none of the ladder's modes has host = %q and takes the game %q, version %q", r.Kind, r.Game, r.Version)
}

func (s *Server) heartbeat(ctx context.Context, who caller, in *body[poolwire.Heartbeat]) (*body[poolwire.Orders], error) {
	ctx, v, beat := store.Urgent(ctx), who.server, in.Body
	listed := map[string]*poolwire.Running{}
	for i := range beat.Matches {
		listed[identity.CleanID(beat.Matches[i].ID)] = &beat.Matches[i]
	}
	if v.Match != "" && !v.Draining && !beat.Draining { // Agones woke it for this match, and it will have no other
		if _, err := s.db.Place(ctx, v.Match, v.ID, v.Region, s.now()); err != nil {
			return nil, err
		}
		v.Draining = true
	}
	v.Draining = v.Draining || beat.Draining
	if err := cmp.Or(s.db.Beat(ctx, v.ID, v.Draining, s.now()), s.hear(ctx, v.ID, listed)); err != nil {
		return nil, err
	}
	var (
		hosted   []*match.Match
		patience time.Duration
	)
	if beat.Wait && v.Draining == who.server.Draining {
		patience = poolwire.BeatEvery
	}
	// A match that has begun is never given out again, so that none is played twice.
	isNew := func(m *match.Match) bool { return listed[m.ID] == nil && m.State == match.Starting }
	err := s.await(ctx, v.ID, patience, func() (_ bool, err error) {
		hosted, err = s.db.Hosted(ctx, v.ID)
		known := slices.DeleteFunc(slices.Clone(hosted), func(m *match.Match) bool { return listed[m.ID] == nil })
		return len(known) < len(listed) || slices.ContainsFunc(hosted, isNew), err
	})
	orders := poolwire.Orders{Draining: v.Draining, Matches: []poolwire.Order{}}
	for _, m := range hosted {
		order := poolwire.Order{ID: m.ID}
		if isNew(m) && err == nil {
			order.Roster, err = s.roster(m)
		}
		orders.Matches = append(orders.Matches, order)
	}
	return answer(orders, err)
}

// hear tells a server's matches what it says of them. Most heartbeats change none, and lock none.
func (s *Server) hear(ctx context.Context, server string, listed map[string]*poolwire.Running) error {
	hosted, err := s.db.Hosted(ctx, server)
	for _, m := range hosted {
		before := m.Clone()
		if m.Beat(listed[m.ID], s.now()); err == nil && !reflect.DeepEqual(m, before) {
			err = s.db.Change(ctx, m.ID, s.now(), func(m *match.Match) error { m.Beat(listed[m.ID], s.now()); return nil })
		}
		if errors.Is(err, store.ErrNoMatch) {
			err = nil
		}
	}
	return err
}

// changeOwn is Change for a match of the caller's. Another's is not found.
func (s *Server) changeOwn(ctx context.Context, who caller, id string, change func(*match.Match) error) error {
	return s.db.Change(ctx, identity.CleanID(id), s.now(), func(m *match.Match) error {
		if m.Server != who.server.ID {
			return store.ErrNoMatch
		}
		return change(m)
	})
}

func (s *Server) report(ctx context.Context, who caller, in *resultRequest) (*nothing, error) {
	report := in.Body
	if len(report.Ranks) == 0 {
		report.Ranks = nil
	}
	return done(s.changeOwn(ctx, who, in.Match, func(m *match.Match) error {
		switch err := m.Check(report); {
		case err != nil:
			return err
		case report.Failure == "" && m.Rules.Host == ladder.OnRelay:
			return problem.Invalid("a relay knows no result: it uploads its recording, or reports a failure")
		case report.Failure == "" && m.State == match.Starting:
			return problem.Conflict("not-begun", "the match has no result, since no heartbeat has said that it is ready")
		case m.Hosted():
			m.Decide(match.Evidence{Report: report, Source: "the server reported the result"}, s.now())
		case m.State == match.Void && report.Ranks != nil:
			return problem.Conflict("void", "the match is void, and nothing is rated: %s", m.Verdict)
		}
		return nil
	}))
}

func (s *Server) upload(ctx context.Context, who caller, in *uploadRequest) (*nothing, error) {
	if _, err := replayfile.NewReader(bytes.NewReader(in.RawBody)); err != nil {
		return nil, problem.Invalid("the body is not a replay: %s", problem.Printable(err.Error()))
	}
	defer wait.Nudge(s.unjudged)
	return done(s.changeOwn(ctx, who, in.Match, func(m *match.Match) error {
		if m.State == match.Starting {
			return problem.Conflict("not-begun", "the match has no recording, since no heartbeat has said that it is ready")
		}
		if !m.Recorded {
			m.Upload(in.RawBody, match.Fault{Cause: problem.Printable(in.Fault), Frame: tandem.Frame(in.FaultFrame)}, s.now())
		}
		return nil
	}))
}
