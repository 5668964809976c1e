package conduct

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/limit"
	"github.com/tandem/tandem/internal/wire"
)

const maxPausers = 4 * tandem.MaxPlayers

// pauses is what a Warden has seen of them.
type pauses struct {
	pausers    []*pauser
	pausedFrom tandem.Frame // the complete frames that show the last pause
	resumeAt   tandem.Frame // when the present one has lasted long enough; 0 if it is not timed
}

// pauser is a machine, known by its peer id or its key, and so also when it comes back.
type pauser struct {
	place        wire.Seat // its latest
	inAll, inRun int
}

// maxPauses is 0 if they are not counted.
func (w *Warden) maxPauses() int {
	if w.rules().Pause != tandem.Anyone {
		return 0
	}
	return w.rules().MaxPauses
}

func (w *Warden) pauserAt(seat tandem.Player) *pauser {
	place := w.cfg.Logs.Roster().Seats[seat]
	i := slices.IndexFunc(w.pausers, func(p *pauser) bool {
		return p.place.Peer == place.Peer || p.place.Key == place.Key && place.Key != wire.PublicKey{}
	})
	if i < 0 {
		w.pausers = limit.KeepLast(w.pausers, &pauser{place: place}, maxPausers)
		i = len(w.pausers) - 1
	}
	p := w.pausers[i]
	if p.place.Member != place.Member {
		p.inRun = 0
	}
	p.place = place
	return p
}

// OnPause takes a Paused event of a complete frame. One too many is ended, since a player that has
// come back does not know how many it has had. But it does know those of its own run, and is dropped for more.
func (w *Warden) OnPause(event tandem.Event) {
	w.votes = slices.DeleteFunc(w.votes, func(v vote) bool { return v.control == wire.Pause })
	w.pausedFrom, w.resumeAt = event.Frame+1, 0
	most := w.maxPauses()
	if most == 0 {
		return
	}
	p := w.pauserAt(event.Player)
	if p.inAll, p.inRun = p.inAll+1, p.inRun+1; p.inAll > most {
		w.resumeAt = w.pausedFrom
	}
	settlesDrops := !w.cfg.Life.Role().Follows() && w.cfg.Peers.Upstream() == nil
	if p.inRun > most && settlesDrops && !w.cfg.Members.Own(event.Player) {
		w.cfg.Peers.Lose(w.cfg.Members.Holder(event.Player), wire.CauseExpelled)
	}
}

// Review ends a pause that has had its time. Every player does, so none can hold it.
func (w *Warden) Review() {
	complete := w.cfg.Logs.Complete()
	switch longest := w.rules().MaxPause; {
	case !w.cfg.Logs.Roster().Paused:
		w.resumeAt = 0
	case w.resumeAt == 0 && longest > 0:
		w.resumeAt = complete + max(w.cfg.Rate.Frames(longest), 1)
	case w.resumeAt > 0 && complete >= w.resumeAt && w.cfg.Life.MayPlay() == nil:
		w.cfg.Sampler.Steer(wire.Resume)
		w.resumeAt = lifecycle.NoLimit
	}
}
