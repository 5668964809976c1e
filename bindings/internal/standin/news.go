package standin

import (
	"cmp"
	"slices"

	"github.com/tandem/tandem"
)

// admit lets in the spectators that the game has added, and again if they lose us for a while.
func (m *match) admit(peer tandem.PeerID, role tandem.Role) bool {
	i := m.spectator(peer)
	if i < 0 && m.Room != "" { // there they have no address to be known by
		i = m.spectator(tandem.NoPeer)
	}
	if i < 0 || role != tandem.Watching || m.spectators[i].gone {
		return false
	}
	m.spectators[i].peer = peer
	return true
}

func (m *match) spectator(peer tandem.PeerID) int {
	return slices.IndexFunc(m.spectators, func(s spectator) bool { return s.peer == peer })
}

func (m *match) noteEvent(e *tandem.Event) {
	switch i := m.spectator(e.Peer); e.Kind {
	case tandem.Started:
		m.started, m.startedAt = true, m.Clock.Now()
		for p := range m.seats {
			if s := &m.seats[p]; !s.local && !s.gone {
				m.tell(Synchronized, p+1)
			}
		}
	case tandem.Interrupted, tandem.Restored:
		m.noteSilence(e.Peer, e.Kind == tandem.Interrupted)
	case tandem.SpectatorJoined:
		if s := &m.spectators[i]; !s.joined {
			m.tellConnected(Handle(firstSpectator + i))
			m.tell(Synchronized, firstSpectator+i)
		}
		m.spectators[i] = spectator{peer: e.Peer, joined: true}
	case tandem.SpectatorLeft:
		m.spectators[i].leftAt = m.Clock.Now()
	default:
		m.mode.noteEvent(e)
	}
}

func (m *match) noteSilence(peer tandem.PeerID, silent bool) {
	for p := range m.seats {
		switch s := &m.seats[p]; {
		case s.peer != peer || s.gone:
		case silent:
			s.silent = true
			m.tell(Interrupted, p+1, int(max(m.timeout-m.notifyStart, 0).Milliseconds()))
		default:
			s.silent = false
			m.tell(Resumed, p+1)
		}
	}
}

// review follows each rollback.
func (m *match) review() {
	if !m.announced && m.started && !slices.ContainsFunc(m.spectators, func(s spectator) bool { return !s.joined }) {
		m.announced = true
		m.tell(Running)
	}
	m.reviewLeavers()
	m.reviewLeads()
}

// reviewLeavers tells of those who have left. GGPO has no goodbye, so a game that ends with the
// others does not expect to hear that they have. It hears of one that closed its session when it
// needs that player's input, or else when GGPO would have noticed.
func (m *match) reviewLeavers() {
	now, noticedAfter := m.Clock.Now(), cmp.Or(m.timeout, defaultTimeout)
	m.tellWhoIsMissing(m.frame - 1)
	for p := range m.seats {
		s := &m.seats[p]
		if _, closed := m.mode.engine.Log(tandem.Player(p)); !closed || s.gone {
			continue
		}
		if s.closedAt.IsZero() {
			s.closedAt = now
		}
		if s.expelled || m.reason(p) != tandem.Quit || now.Sub(s.closedAt) >= noticedAfter {
			m.tellGone(&m.roster, p)
		}
	}
	for i := range m.spectators {
		if s := &m.spectators[i]; !s.gone && !s.leftAt.IsZero() && now.Sub(s.leftAt) >= noticedAfter {
			s.gone = true
			m.tell(Disconnected, firstSpectator+i)
		}
	}
}

// reason is why a closed seat's player has left. Its first absent entry says so.
func (m *match) reason(p int) tandem.Reason {
	log, _ := m.mode.engine.Log(tandem.Player(p))
	for f := log.Next() - 1; f >= log.First() && log.At(f).Absent; f-- {
		if why := log.At(f).Extra; len(why) > 0 {
			return tandem.Reason(why[0])
		}
	}
	return 0
}

// tellWhoIsMissing tells of those who are absent on a frame, and reports whether that is news.
func (m *match) tellWhoIsMissing(f tandem.Frame) (news bool) {
	for p := range m.seats {
		if log, closed := m.mode.engine.Log(tandem.Player(p)); closed && !m.seats[p].gone && f >= 0 && (f >= log.Next() || log.At(f).Absent) {
			m.tellGone(&m.roster, p)
			news = true
		}
	}
	return news
}

// reviewLeads asks the game to wait, now and then, if it runs ahead of another.
func (m *match) reviewLeads() {
	m.pace.measure(m.Clock.Now(), m.frame)
	var ahead float64
	for _, link := range m.mode.engine.Stats().Peers {
		for p := range m.seats {
			if s := &m.seats[p]; s.peer == link.Peer {
				log, _ := m.mode.engine.Log(tandem.Player(p))
				s.lead.measure(m.sent, log.Next(), link.RoundTrip.Seconds()/2*m.pace.rate)
				ahead = max(ahead, s.lead.frames)
			}
		}
	}
	if frames := m.pace.advice(m.frame, ahead); frames > 0 {
		m.tell(TimeSync, frames)
	}
}
