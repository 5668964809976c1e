package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tandem/tandem/internal/signaling/rendezvous"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/identity"
	"github.com/tandem/tandem/ladder/internal/match"
	"github.com/tandem/tandem/ladder/internal/modes"
	"github.com/tandem/tandem/ladder/internal/pairing"
	"github.com/tandem/tandem/ladder/internal/problem"
	"github.com/tandem/tandem/ladder/internal/store"
)

// seenEvery spares most requests for news a write.
const seenEvery = 10 * time.Second

type (
	ticketPath struct {
		Ticket string `path:"ticket"`
	}
	statusRequest struct {
		Ticket string `path:"ticket"`
		Wait   int    `query:"wait" minimum:"0" maximum:"30" doc:"Seconds for which to wait for news."`
		After  int64  `query:"after" doc:"The revision that the caller has. Without it, news is any state but waiting."`
	}
	acceptRequest struct {
		Ticket string `path:"ticket"`
		Match  string `query:"match" doc:"The proposal's, so that a late request accepts no other."`
	}
)

func (s *Server) routeQueue() {
	handle(s, route{pattern: "GET /matchmaking/modes", id: "modes", access: anyone, summary: "List the modes and the regions"},
		func(context.Context, caller, *nothing) (*body[ladder.Offer], error) { return answer(s.offer(), nil) })
	handle(s, route{pattern: "POST /matchmaking/queue/join", id: "join", access: player, summary: "Get a ticket, or the one that the account has for this mode"}, s.join)
	handle(s, route{pattern: "GET /matchmaking/queue/status/{ticket}", id: "status", access: player, summary: "Get a ticket's news, at least once a minute to keep it"}, s.status)
	handle(s, route{pattern: "POST /matchmaking/queue/accept/{ticket}", id: "accept", access: player, summary: "Accept the ticket's proposal"}, s.accept)
	handle(s, route{pattern: "POST /matchmaking/queue/leave/{ticket}", id: "leave", access: player, summary: "Leave the queue, decline a proposal, or give up a casual seat"}, s.leave)
}

func (s *Server) offer() ladder.Offer {
	offer := ladder.Offer{Regions: []ladder.Region{}}
	for _, name := range modes.Names(s.modes.Modes) {
		m := s.modes.Modes[name]
		offer.Modes = append(offer.Modes, ladder.Mode{Name: name, Seats: m.Seats, Teams: m.Teams, Ranked: m.Ranked, Host: m.Host})
	}
	for _, name := range modes.Names(s.modes.Regions) {
		offer.Regions = append(offer.Regions, ladder.Region{Name: name, Probe: s.modes.Regions[name].Probe})
	}
	return offer
}

func (s *Server) mode(typed string) (*modes.Mode, error) {
	if mode := s.modes.Modes[modes.Clean(typed)]; mode != nil {
		return mode, nil
	}
	return nil, problem.NotFound("mode; the modes are " + strings.Join(modes.Names(s.modes.Modes), ", "))
}

func (s *Server) unknownRegion(typed string) error {
	return problem.Invalid("there is no region %.40q; this ladder has %s", typed, cmp.Or(strings.Join(modes.Names(s.modes.Regions), ", "), "none"))
}

func (s *Server) join(ctx context.Context, who caller, in *body[ladder.Request]) (*body[ladder.Ticket], error) {
	// A restarted game gets its match back whatever has become of the mode.
	t, err := s.db.OpenTicket(ctx, who.account.ID)
	if err != nil {
		return nil, err
	}
	if t.ID != "" && !t.Waiting && t.Mode == modes.Clean(in.Body.Mode) {
		return s.show(ctx, t)
	}
	fresh := pairing.Ticket{
		Player: match.Player{Account: who.account.ID, Name: who.account.Name, Ticket: identity.NewID()}, Since: s.now(), Version: problem.Printable(in.Body.Version),
	}
	mode, err := s.modeFor(in.Body.Mode, fresh.Version)
	if err == nil {
		err = cmp.Or(s.readPings(&fresh, in.Body.Pings), readParty(&fresh, mode, in.Body))
	}
	if err == nil {
		t, err = s.db.Join(ctx, mode.Name, mode.Ranked, fresh)
	}
	switch {
	case err != nil:
		return nil, err
	case t.Mode != mode.Name:
		return nil, problem.Conflict("other-ticket", "the account has the ticket %s, for the mode %q; follow it or leave it", t.ID, t.Mode)
	case t.Waiting && (t.Party != fresh.Party || t.PartySize != fresh.PartySize || t.Version != fresh.Version && fresh.Version != ""):
		return nil, problem.Conflict("other-ticket", "the account has the ticket %s, with another party, party size or version; follow it or leave it", t.ID)
	}
	return s.show(ctx, t)
}

func (s *Server) modeFor(typed, version string) (*modes.Mode, error) {
	mode, err := s.mode(typed)
	if err == nil && !mode.Takes(version) {
		err = problem.Conflict("wrong-version", "the mode is for version %q of the game, and this is %.40q", mode.Version, version)
	}
	return mode, err
}

func (s *Server) readPings(t *pairing.Ticket, pings map[string]int) error {
	t.Pings = map[string]int{}
	for typed, ping := range pings {
		region := modes.Clean(typed)
		switch _, twice := t.Pings[region]; {
		case s.modes.Regions[region] == nil:
			return s.unknownRegion(typed)
		case twice:
			return problem.Invalid("the pings have the region %q twice", region)
		case ping < 0:
			return problem.Invalid("the ping to %q is negative", region)
		}
		t.Pings[region] = min(ping, pairing.MaxPing)
	}
	return nil
}

func readParty(t *pairing.Ticket, mode *modes.Mode, request ladder.Request) error {
	size, most := request.PartySize, mode.Seats/max(mode.Teams, 1)
	switch blank := strings.TrimSpace(request.Party) == ""; {
	case size == 1 || blank && size == 0:
		return nil
	case blank || size == 0:
		return problem.Invalid("party and party_size go together")
	case mode.Ranked && mode.Teams == 0:
		return problem.Invalid("a ranked mode without teams takes no party, since its friends would be opponents")
	case size < 1 || size > most:
		return problem.Invalid("the party's size is %d, and in this mode must be from 1 to %d", size, most)
	}
	code, err := rendezvous.CleanCode(request.Party)
	if err != nil {
		return problem.Invalid("the party's code is like a room's, and %v", err)
	}
	t.Party, t.PartySize = code, size
	return nil
}

func (s *Server) status(ctx context.Context, who caller, in *statusRequest) (*body[ladder.Ticket], error) {
	id := identity.CleanID(in.Ticket)
	t, err := s.db.Ticket(ctx, who.account.ID, id) // first, so that a stranger cannot use up its watchers
	news := func() bool { return t.Ended || in.After > 0 && t.Revision != in.After || in.After <= 0 && !t.Waiting }
	if err == nil && in.Wait > 0 && !news() {
		err = cmp.Or(s.keep(ctx, &t), s.await(ctx, id, time.Duration(in.Wait)*time.Second, func() (_ bool, err error) {
			t, err = s.db.Ticket(ctx, who.account.ID, id)
			return news(), err
		}))
	}
	if err != nil {
		return nil, err
	}
	return s.show(ctx, t)
}

// keep notes that a ticket's player is there, or ends one that waits for a mode which has changed or gone.
func (s *Server) keep(ctx context.Context, t *store.Ticket) error {
	if t.Ended || s.now().Sub(t.Seen) < seenEvery {
		return nil
	}
	if _, err := s.modeFor(t.Mode, t.Version); err != nil && t.Waiting {
		return s.db.Withdraw(ctx, t.ID, err.Error(), s.now(), func(*match.Match, *match.Player) error { return nil })
	}
	t.Seen = s.now()
	return s.db.Seen(ctx, t.ID, t.Seen)
}

func (s *Server) accept(ctx context.Context, who caller, in *acceptRequest) (*body[ladder.Ticket], error) {
	none := problem.Conflict("no-proposal", "the ticket has no such proposal, or no longer")
	t, err := s.db.Ticket(ctx, who.account.ID, identity.CleanID(in.Ticket))
	if err != nil {
		return nil, err
	}
	if t.Match == nil || in.Match != "" && identity.CleanID(in.Match) != t.Match.ID {
		return nil, none
	}
	err = s.db.Change(ctx, t.Match.ID, s.now(), func(m *match.Match) error {
		p := m.Holder(t.ID)
		if p == nil {
			return none
		}
		m.Accept(p, s.now())
		return nil
	})
	if errors.Is(err, store.ErrNoMatch) {
		return nil, none
	}
	return s.showAgain(ctx, t, err)
}

func (s *Server) leave(ctx context.Context, who caller, in *ticketPath) (*body[ladder.Ticket], error) {
	t, err := s.db.Ticket(ctx, who.account.ID, identity.CleanID(in.Ticket))
	if err == nil {
		err = s.withdraw(ctx, t.ID, "the player left")
	}
	return s.showAgain(ctx, t, err)
}

func (s *Server) withdraw(ctx context.Context, ticket, reason string) error {
	return s.db.Withdraw(ctx, ticket, reason, s.now(), func(m *match.Match, p *match.Player) error { return m.Leave(p, reason, s.now()) })
}

func (s *Server) showAgain(ctx context.Context, t store.Ticket, err error) (*body[ladder.Ticket], error) {
	if err == nil {
		t, err = s.db.Ticket(ctx, t.Account, t.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.show(ctx, t)
}

// show is a ticket as its owner sees it.
func (s *Server) show(ctx context.Context, t store.Ticket) (_ *body[ladder.Ticket], err error) {
	view, m := ladder.Ticket{ID: t.ID, Mode: t.Mode, State: ladder.Waiting, Revision: t.Revision, Since: t.Since, Reason: t.Reason}, t.Match
	switch {
	case t.Ended:
		view.State = ladder.Ended
		if m != nil && m.Over() && slices.ContainsFunc(m.Players, func(p match.Player) bool { return p.Account == t.Account }) {
			view.Result = new(m.Public())
		}
	case m != nil && m.Holder(t.ID) != nil:
		p := m.Holder(t.ID)
		view.Reason = ""
		if view.State, view.Proposal = m.Progress(p, s.now()); view.State == ladder.Playing {
			view.Seat, err = s.seat(m, p)
		}
	}
	return answer(view, cmp.Or(err, s.keep(ctx, &t)))
}
