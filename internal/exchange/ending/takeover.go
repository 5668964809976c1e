package ending

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/wire"
)

// handover is a change of relays. The members that did not come along may be playing on, with
// the old relay or yet another, so for once a relay's drops can leave two sides.
type handover struct {
	side, rivals []*agree.Member
	leavers      []*agree.Member // had left their seats, and their goodbye may have gone to the old relay
	complete     tandem.Frame    // at the change
	stillAt      time.Duration   // when that last held
}

// OnTakeover notes that this player has changed to a new relay.
func (j *Judge) OnTakeover() {
	h := &j.handover
	if len(h.side) == 0 {
		h.rivals = nil
	}
	h.side = slices.DeleteFunc(slices.Clone(j.cfg.Members.All()), func(m *agree.Member) bool { return !j.cfg.Members.Holds(m) })
	h.leavers = slices.DeleteFunc(slices.Clone(j.cfg.Members.All()), j.cfg.Members.Holds)
	h.complete, h.stillAt = j.cfg.Logs.Complete(), j.cfg.Time.Now()
}

// OnTimedOut takes a drop that the logs show, and emits Minority if a new relay has dropped half of the match.
func (j *Judge) OnTimedOut(m *agree.Member) {
	h := &j.handover
	if i := slices.Index(h.side, m); i >= 0 && j.cfg.Peers.Upstream() != nil {
		h.side, h.rivals = slices.Delete(h.side, i, i+1), append(h.rivals, m)
		if len(h.rivals) >= len(h.side) {
			j.declareMinority(h.rivals)
			h.rivals = nil
		}
	}
}

// watchHandover ends it once the match has moved for longer than those drops take to arrive.
func (j *Judge) watchHandover() {
	switch h, now := &j.handover, j.cfg.Time.Now(); {
	case h.side == nil:
	case j.cfg.Logs.Complete() == h.complete:
		h.stillAt = now
	case now-h.stillAt > j.cfg.Peers.Patience()*3/4:
		for i := 0; i < len(h.leavers) && !j.cfg.Life.Leaving(); i++ {
			j.cfg.Peers.Lose(h.leavers[i], wire.CauseQuit)
		}
		*h = handover{}
	}
}
