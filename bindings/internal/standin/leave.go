package standin

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
)

// linger bounds how long a session waits for the others to have its last inputs.
const linger = time.Second

func (m *match) Disconnect(player Handle) Code {
	s := m.seat(player)
	switch {
	case s == nil || !s.added:
		return InvalidPlayerHandle
	case s.gone || s.expelled || s.local && (m.alone || m.failed):
		return PlayerDisconnected
	case m.busy:
		return InRollback
	case s.local:
		m.depart()
		m.end(nil)
	case m.mode == nil && m.Room == "":
		for p := range m.seats {
			if m.seats[p].address == s.address {
				m.tellGone(&m.roster, p)
			}
		}
	case m.mode == nil:
		return NotSynchronized
	default:
		if !s.silent { // a game that ends this way leaves it enough to end alike
			m.depart()
		}
		s.expelled = true
		_ = m.mode.engine.Kick(tandem.Player(player - 1)) // it fails if the player has left already
	}
	m.Idle()
	return OK
}

// depart waits a moment for the others to have all that they need to reach our frame. The engine's
// own Leave would have the game run the frames of its delay.
func (m *match) depart() {
	for end := m.Clock.Now().Add(linger); m.online() && m.needed() && m.Clock.Now().Before(end); m.update() {
		m.Clock.Sleep(2 * time.Millisecond)
	}
}

func (m *match) needed() bool {
	e := m.mode.engine
	if e.Complete() < m.frame && slices.ContainsFunc(m.spectators, func(s spectator) bool { return s.leftAt.IsZero() }) {
		return true
	}
	return slices.ContainsFunc(e.Stats().Peers, func(link tandem.PeerStats) bool { return link.UnackedFrames > 0 && !m.silent(link.Peer) })
}

func (m *match) silent(peer tandem.PeerID) bool {
	return slices.ContainsFunc(m.seats, func(s seat) bool { return s.peer == peer && s.silent })
}

func (m *match) Close() {
	if m.depart(); m.mode != nil {
		m.mode.close()
	}
	m.finder.close()
	m.stage.Close()
}

// end is for a session that has lost all the others. cause is nil if the game asked for that.
func (m *match) end(cause error) {
	if cause != nil {
		m.warnf("%v", cause)
	}
	if m.started {
		m.mode.close()
		m.unsettled = true
	} else if m.mode != nil {
		m.mode.discard()
	}
	for p := range m.seats {
		if m.tellGone(&m.roster, p); m.started {
			log, _ := m.mode.engine.Log(tandem.Player(p))
			m.seats[p].absentFrom = min(log.Next(), m.frame)
		}
	}
	if m.alone, m.failed = m.announced || cause == nil, !m.announced && cause != nil; m.alone && !m.announced {
		m.announced = true
		m.tell(Running)
	}
}
