package simulation

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

// These stories have all the faults of the others. They also have a relay, which mostly keeps
// time, dies at any moment and is replaced, and players whose clocks are far off.
func TestRelays(t *testing.T) { eachSeed(t, playRelays) }

func playRelays(j *journal, seed uint64) {
	m := newTable(j, seed, "rollback", "rollback", "rollback", "lockstep", "lockstep", "turn")
	m.replacesRelays, m.dropAfter = true, 5*time.Second
	m.Deadline = pick(m, 0, 5*ms, 50*ms, 50*ms, 50*ms, 200*ms, time.Second)
	m.logf("a deadline of %v", m.Deadline)
	m.startRelay()
	if m.chance(10) {
		m.planRelayDeath(time.Second)
	}
	m.gatherPlayers()
	for _, r := range m.runs {
		if m.turns == nil && m.chance(15) && r.Uplink.Rate == 0 { // such a clock misjudges a narrow line
			r.Drift = pick(m, -0.2, -0.05, 0.05, 0.3)
			m.logf("peer %d's clock is off by %v", r.ID, r.Drift)
		}
	}
	m.play()
	m.checkRelayRecordings()
}

func (m *match) startRelay() {
	file := new(bytes.Buffer)
	m.hub, m.relay = m.AddRelay(func(c *rig.Config) {
		if c.DropAfter, c.Transport = m.dropAfter, m.tap(c.Transport); m.replacesRelays && m.turns == nil {
			c.Record, m.relayRecordings = file, append(m.relayRecordings, file)
		}
	})
	m.watchRelay(m.hub, m.relay)
	if m.replacesRelays {
		m.hub.Period = pick(m, m.hub.Period, m.hub.Period/3)
	}
}

var errReplaced = errors.New("the relay has been replaced")

// planRelayDeath kills the relay within so long, whatever else goes on then, and soon starts another.
func (m *match) planRelayDeath(within time.Duration) {
	if m.relayDoomed {
		return
	}
	m.relayDoomed = true
	diesAt := m.Net.Now().Add(m.upTo(within))
	replacedAt := diesAt.Add(pick(m, 0, m.upTo(1500*ms)))
	m.AddLoop(tandem.NoPeer, func(now time.Time) error {
		if !now.Before(diesAt) && m.hub.Err == nil {
			m.logf("the relay dies")
			m.hub.Kill()
		}
		if now.Before(replacedAt) {
			return nil
		}
		m.logf("a new relay starts")
		m.startRelay()
		if m.relayDoomed = false; m.chance(15) { // perhaps before it has taken over
			m.planRelayDeath(time.Second)
			m.rough = true // the silences add up
		}
		return errReplaced
	})
}

// checkRelayRecordings requires that no relay's recording contradicts the players, and that the
// last one ends as they did.
func (m *match) checkRelayRecordings() {
	for i, file := range m.relayRecordings {
		report, err := replay.Verify(file, func(tandem.Match) (tandem.Game, error) { return m.NewGame(), nil })
		if err != nil && !errors.Is(err, replay.ErrIncomplete) {
			m.T.Fatalf("the recording of relay %d: %v\n%s", i, err, m.Rig)
		}
		endedSo := func(r *run) bool { return r.Confirmed() == report.Start+report.Frames && r.Hash() == report.FinalHash }
		if err == nil && report.Relay.Finished && !slices.ContainsFunc(m.runs, endedSo) && !m.rough && !m.ending {
			m.T.Fatalf("the recording of relay %d ends with %+v\n%s", i, report, m.Rig)
		}
	}
}

func (m *match) relays(r *run) bool {
	return slices.ContainsFunc(m.relay.Stats().Peers, func(p tandem.PeerStats) bool { return p.Peer == r.ID })
}
