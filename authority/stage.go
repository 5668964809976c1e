package authority

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority/internal/gallery"
	"github.com/tandem/tandem/authority/internal/intake"
	"github.com/tandem/tandem/authority/internal/scene"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire/serverwire"
)

// stage is what a server shows, and to whom. All that happens is a cue, which the live audience
// gets at once, and the delayed one through the gallery.
type stage struct {
	live, delayed audience
	gallery       *gallery.Gallery // nil without a delay
	stale         bool             // the standing has changed since its last cue

	pool            scene.Pool
	version         uint64       // of the game's state, and the id of its scenes
	dueAt           tandem.Frame // when snapshots are next
	shared, watched *scene.Scene // the latest of all clients without views, and of spectators

	news         serverwire.News
	status       serverwire.Status
	seats        []tandem.Input
	room, effect []byte
}

// audience is what some clients have been shown, which a newcomer among them needs.
type audience struct {
	welcome  *serverwire.Welcome
	standing *serverwire.Standing
	clock    serverwire.Clock
	clockAt  time.Duration
	hasScene bool
}

// openStage tells everyone of a new match.
func (s *Server) openStage() {
	m, st := s.match, &s.stage
	w := &serverwire.Welcome{Match: m.Match, Round: m.round, SnapshotEvery: m.snapshotEvery, Variable: s.cfg.Variable, Turns: m.referee != nil}
	if s.cfg.View != nil {
		w.Match.Seed = 0
	}
	if st.live.welcome == nil && s.cfg.SpectatorDelay > 0 && s.cfg.MaxSpectators > 0 {
		s.perform(&st.delayed, gallery.Cue{Welcome: w, Standing: s.standing()})
		s.perform(&st.live, gallery.Cue{Welcome: w, Standing: s.standing()})
		st.gallery = gallery.New(s.cfg.SpectatorDelay, &st.pool)
	} else {
		s.cue(gallery.Cue{Welcome: w, Standing: s.standing()})
	}
	st.version++
	st.live.hasScene, st.dueAt, st.stale = true, m.frame, true
}

// cue makes something happen to both audiences.
func (s *Server) cue(cue gallery.Cue) {
	s.perform(&s.stage.live, cue)
	s.delay(cue)
}

func (s *Server) delay(cue gallery.Cue) {
	if st := &s.stage; st.gallery != nil {
		cue.News = slices.Clone(cue.News)
		st.gallery.Add(s.net.Now(), cue, nil)
	}
}

// delayScene shows the delayed audience the game as it stands.
func (s *Server) delayScene(sure bool) {
	if st := &s.stage; st.gallery != nil {
		now := s.commonScene(Spectator)
		st.gallery.Add(s.net.Now(), gallery.Cue{Clock: new(s.match.reading(s.cfg.Variable)), Sure: sure}, now)
		now.Release()
	}
}

// still makes sure that everyone gets the state as it is now, before any later news.
func (s *Server) still() {
	s.match.tape.Settle()
	s.stage.version++
	s.perform(&s.stage.live, gallery.Cue{Clock: new(s.match.reading(s.cfg.Variable)), Sure: true})
	s.delayScene(true)
}

func (s *Server) perform(a *audience, cue gallery.Cue) {
	news := cue.News
	switch {
	case cue.Welcome != nil:
		*a = audience{welcome: cue.Welcome, standing: cue.Standing, clock: serverwire.Clock{Round: cue.Welcome.Round, Frame: cue.Standing.Frame}}
	case cue.Standing != nil:
		a.standing, news = cue.Standing, s.encode(serverwire.News{Kind: serverwire.NewsStanding, Standing: *cue.Standing})
	case cue.Clock != nil:
		a.clock, a.clockAt, a.hasScene = *cue.Clock, s.net.Now(), true
	}
	for _, g := range s.guests {
		switch {
		case g.audience != a || !g.in():
		case cue.Welcome != nil:
			s.welcome(g)
		case cue.Sure:
			now := s.sceneOf(g)
			s.stats.countSnapshot(g.scenes.Sure(&s.net.Codec, &g.outbox, now), len(now.Data))
			now.Release()
		case cue.Clock != nil:
			g.owed = true
		case cue.Exit:
			s.part(g, 0)
		default:
			g.outbox.News(news)
		}
	}
}

// welcome tells a client the match, and who is there.
func (s *Server) welcome(g *guest) {
	a := g.audience
	w := *a.welcome
	w.Players, w.Admin = g.Players, g.Admin
	g.outbox.Whole(serverwire.TopicWelcome, serverwire.Append(nil, &w))
	g.scenes.Reset()
	g.owed, g.loading, g.loadingFor, g.held = true, s.cfg.Phases != nil, 0, nil
	if !w.Turns {
		for range g.Players {
			g.held = append(g.held, intake.NewHeld(pace.Rate(w.Match.Rate), s.match.frame))
		}
	}
	s.tell(g, serverwire.News{Kind: serverwire.NewsStanding, Standing: *a.standing})
	for p, seat := range a.standing.Seats {
		if comesAnew := !seat.Bot && slices.Contains(g.reclaimed, tandem.Player(p)); seat.Peer != tandem.NoPeer && !comesAnew {
			s.tell(g, eventNews(tandem.Event{Kind: tandem.Joined, Frame: a.standing.Frame, Peer: seat.Peer, Player: tandem.Player(p)}))
		}
	}
}

// encode returns bytes that are valid until its next call.
func (s *Server) encode(news serverwire.News) []byte {
	st := &s.stage
	st.news = news
	st.room = s.net.Codec.Append(st.room[:0], &st.news)
	return st.room
}

func (s *Server) tell(g *guest, news serverwire.News) {
	if g.in() {
		g.outbox.News(s.encode(news))
	}
}

// sceneOf returns what a client may know now, for the caller to release.
func (s *Server) sceneOf(g *guest) *scene.Scene {
	switch {
	case g.audience == &s.stage.delayed:
		return s.stage.gallery.Scene().Hold()
	case g.Watch || s.cfg.View == nil && s.cfg.ShowInput == nil:
		return s.commonScene(g.viewer())
	}
	return s.newScene(g.Players)
}

var spectators = []tandem.Player{Spectator}

// commonScene is sceneOf for a viewer who shares its scene with others.
func (s *Server) commonScene(viewer tandem.Player) *scene.Scene {
	cached := &s.stage.shared
	if viewer == Spectator && (s.cfg.View != nil || s.cfg.ShowInput != nil) {
		cached = &s.stage.watched
	}
	if *cached == nil || (*cached).ID != s.stage.version {
		(*cached).Release()
		*cached = s.newScene(spectators)
	}
	return (*cached).Hold()
}

func (s *Server) newScene(viewers []tandem.Player) *scene.Scene {
	m, st := s.match, &s.stage
	now := st.pool.New(st.version, m.frame)
	switch {
	case len(viewers) > 1 && s.cfg.GroupView != nil:
		now.Data = s.cfg.GroupView(slices.Clip(viewers), now.Data)
	case s.cfg.View != nil:
		now.Data = s.cfg.View(viewers[0], now.Data)
	default:
		now.Data = m.game.AppendState(now.Data)
	}
	if err := limit.Within("size of the state", len(now.Data), 0, tandem.MaxState); err != nil {
		s.failure, now.Data = err, nil
	}
	st.seats = st.seats[:0]
	for p := range tandem.Player(len(m.held)) {
		shown := s.cfg.View == nil
		if s.cfg.ShowInput != nil && len(m.held[p]) > 0 {
			shown = slices.ContainsFunc(viewers, func(viewer tandem.Player) bool { return viewer != p && s.cfg.ShowInput(viewer, p) })
		}
		var held []byte
		if shown {
			held = m.held[p]
		}
		st.seats = append(st.seats, gamecall.Input(s.present(p), held, nil))
	}
	now.Data = serverwire.AppendScene(now.Data, st.seats)
	return now
}
