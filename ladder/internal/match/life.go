package match

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/ladder/internal/problem"
)

const (
	// StartingTime is how long a match waits for its server to be ready.
	StartingTime = 20 * time.Second
	// Overtime lets a server end a match at its greatest length, and report it.
	Overtime = 5 * time.Minute
	// unattended is the ladder's own limit, for a server that does not keep [poolwire.Arrival].
	unattended = 2 * poolwire.Arrival
	// declineStrikes are for refusing a proposal, and absenceStrikes for staying away once the opponents are known.
	declineStrikes, absenceStrikes = 1, 3
	// fairWait is the wait for a server after which a player may leave without a strike.
	fairWait = 10 * time.Second
	// maxPlayers bounds a match through which latecomers pass.
	maxPlayers = 4 * tandem.MaxPlayers
)

func (m *Match) enter(state State, now time.Time) {
	m.State, m.Since, m.Attempts, m.NextAttempt, m.News = state, now, 0, time.Time{}, true
}

func (m *Match) release(p *Player, requeue bool, reason string) {
	if p.Ticket != "" {
		m.Releases, p.Ticket, m.News = append(m.Releases, Release{Ticket: p.Ticket, Account: p.Account, Requeue: requeue, Reason: reason}), "", true
	}
}

// dismiss ends the ticket of a player who has let the others down.
func (m *Match) dismiss(p *Player, strikes int, reason string) {
	if p.Ticket != "" {
		m.release(p, false, reason)
		m.Releases[len(m.Releases)-1].Strikes = strikes
	}
}

// close releases every ticket. One that was still being asked goes back to the queue.
func (m *Match) close(state State, verdict string, now time.Time) {
	for i := range m.Players {
		p := &m.Players[i]
		m.release(p, state != Finished || !p.accepted(), verdict)
		p.Pings, p.Present = nil, false
	}
	m.Players = slices.DeleteFunc(m.Players, func(p Player) bool { return !p.accepted() })
	m.Verdict, m.Venue, m.Declined = verdict, Venue{}, nil
	m.enter(state, now)
}

// Abort ends a match without a result. Its players queue again, with the wait that they had.
func (m *Match) Abort(why string, now time.Time) {
	switch {
	case m.Over():
	case m.Started.IsZero():
		m.close(Dropped, why, now)
	default:
		m.close(Void, why, now)
	}
}

func (m *Match) blameServer(why string, now time.Time) {
	m.ServerFailed = true
	m.Abort(why, now)
}

// Shuffle deals the sides by the seed. Players are grouped in order of rating, and a game may favour one side.
func (m *Match) Shuffle() {
	if len(m.Players) < m.Rules.Seats {
		return
	}
	size := m.Rules.Seats / cmp.Or(m.Rules.Teams, m.Rules.Seats)
	sides := rand.New(rand.NewPCG(m.Seed, 0)).Perm(m.Rules.Seats / size)
	for i, p := range m.Players {
		m.Players[i].Seat = tandem.Player(sides[m.team(p.Seat)]*size + int(p.Seat)%size)
	}
}

// Propose begins the time in which a new match's players must accept.
func (m *Match) Propose(now time.Time) {
	m.enter(Proposed, now)
	for i := range m.Players {
		m.Players[i].Asked = now
	}
}

// Accept is a player's yes. To say it again changes nothing.
func (m *Match) Accept(p *Player, now time.Time) {
	if p.accepted() {
		return
	}
	p.Asked, m.News = time.Time{}, true
	for i := range m.Players {
		if other := &m.Players[i]; other != p && other.Seat == p.Seat {
			other.Replaced = true
		}
	}
	if m.State != Proposed || slices.ContainsFunc(m.Players, func(p Player) bool { return !p.accepted() }) {
		return
	}
	m.enter(Placing, now)
	if m.Rules.Host == ladder.InMesh {
		m.Place("", "", Venue{Address: m.Rules.Signal}, now)
		m.begin(now)
	}
}

// Leave ends a player's ticket. Before the start, the others go back to the queue.
func (m *Match) Leave(p *Player, reason string, now time.Time) error {
	switch {
	case m.State == Placing && now.Sub(m.Since) >= fairWait || m.State == Starting && (m.Delayed || now.Sub(m.Since) >= fairWait):
		m.release(p, false, reason)
		m.Abort("another player would not wait for a server", now)
	case m.Started.IsZero():
		m.dismiss(p, declineStrikes, reason)
		m.Abort("another player declined", now)
	case m.Rules.Ranked:
		return problem.Conflict("in-a-match", "a ranked match has begun, and the ticket ends when that does; to leave the match is to lose it")
	default:
		m.release(p, false, reason)
		m.tidy(now)
	}
	return nil
}

// tidy forgets latecomers who never accepted, and ends a mesh, which reports nothing, with its last ticket.
func (m *Match) tidy(now time.Time) {
	declined := func(p Player) bool { return p.Ticket == "" && !p.accepted() }
	for _, p := range m.Players {
		if declined(p) {
			m.Declined = append(m.Declined[max(len(m.Declined)-maxPlayers, 0):], p.Account)
		}
	}
	m.Players = slices.DeleteFunc(m.Players, declined)
	if m.Rules.Host == ladder.InMesh && !slices.ContainsFunc(m.Players, func(p Player) bool { return p.Ticket != "" && p.accepted() }) {
		m.close(Finished, "the match was played in a mesh, which reports no result", now)
	}
}

// Silent deals with a player who has stopped asking for news. It keeps its place while a server vouches for it.
func (m *Match) Silent(p *Player, now time.Time) {
	if m.Started.IsZero() || !m.Rules.Ranked && !p.Present {
		_ = m.Leave(p, "the player was not heard from", now) // which only a ranked match refuses
	}
}

// Place gives the match a server. A relay's or a mesh's game is the mode's.
func (m *Match) Place(server, region string, venue Venue, now time.Time) {
	if m.Rules.Host != ladder.OnServer {
		venue.Game, venue.Version, venue.StartWith = m.Rules.Game, m.Rules.Version, len(m.Players)
	}
	m.Server, m.Region, m.Venue, m.Delayed = server, region, venue, now.Sub(m.Since) >= fairWait
	m.enter(Starting, now)
	m.News = false // to its players it is still being placed
}

func (m *Match) begin(now time.Time) {
	m.Started = now
	m.enter(Playing, now)
}

// Beat takes what the match's server says of it, which is nil if that does not list it.
func (m *Match) Beat(running *poolwire.Running, now time.Time) {
	if m.State == Starting && running != nil && running.Ready {
		m.begin(now)
	}
	switch {
	case m.State != Playing:
	case running != nil:
		for i := range m.Players {
			p := &m.Players[i]
			p.Present = slices.Contains(running.Present, p.Account)
			p.Came = p.Came || p.Present
		}
	case now.Sub(m.Started) > poolwire.Silence: // an earlier heartbeat may have been overtaken
		m.blameServer("the server lost the match", now)
	}
}

// Vacant lists the seats that latecomers may have: first those of the teams with the fewest people.
func (m *Match) Vacant() (seats []tandem.Player) {
	if m.State != Playing || !m.Rules.Bots() || len(m.Players)+m.Rules.Seats > maxPlayers {
		return nil
	}
	taken, people := make([]bool, m.Rules.Seats), make([]int, m.Rules.Seats)
	for _, p := range m.Players {
		if (p.Ticket != "" || p.Present) && !taken[p.Seat] {
			taken[p.Seat] = true
			people[m.team(p.Seat)]++
		}
	}
	for {
		best := tandem.Player(-1)
		for seat := range tandem.Player(m.Rules.Seats) {
			if !taken[seat] && (best < 0 || people[m.team(seat)] < people[m.team(best)]) {
				best = seat
			}
		}
		if best < 0 {
			return seats
		}
		seats, taken[best] = append(seats, best), true
		people[m.team(best)]++
	}
}

// Invite proposes the running match to latecomers, and reports whether it has seats for them all.
func (m *Match) Invite(latecomers []Player, now time.Time) bool {
	seats := m.Vacant()
	known := func(p Player) bool {
		return slices.ContainsFunc(m.Players, func(q Player) bool { return q.Account == p.Account })
	}
	if len(seats) < len(latecomers) || slices.ContainsFunc(latecomers, known) {
		return false
	}
	for i, p := range latecomers {
		p.Seat, p.Asked, p.Late = seats[i], now, true
		m.Players, m.News = append(m.Players, p), true
	}
	return true
}
