// Package conduct holds the players to what they agreed on about kicks, pauses and finishing.
package conduct

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/local"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/link/pace"
	"github.com/tandem/tandem/internal/wire"
)

const (
	voteLasts = 30 * time.Second
	// voteAgain is the least time between two votes of one member on one motion that are passed on.
	voteAgain = time.Second
)

// Config names the parts that a Warden builds on.
type Config struct {
	Rate pace.Rate

	Time    *link.Uptime
	Life    *lifecycle.State
	Logs    *seatlog.Set
	Members *agree.Members
	Peers   *peers.Table
	Mail    *peers.Mail
	Greeter *greet.Greeter
	Sampler *local.Sampler
	Journal *journal.Journal
}

// Warden lets this peer kick, pause or finish only as the terms allow, and ends a pause that
// goes beyond them. It keeps one vote for each member and motion.
//
// Votes are messages and not entries, since a kick is wanted most when no frame is complete.
type Warden struct {
	cfg   Config
	votes []vote

	pauses
}

// motion is what a vote is for: one control, or else a member's kick.
type motion struct {
	control wire.Controls
	target  *agree.Member
}

type vote struct {
	motion
	by *agree.Member
	at time.Duration
}

// New returns a warden that has seen no vote and no pause.
func New(cfg Config) *Warden { return &Warden{cfg: cfg} }

func (w *Warden) rules() *tandem.Conduct { return &w.cfg.Greeter.Terms().Conduct }

func (w *Warden) consent(m motion) (_ tandem.Consent, verb string, vote tandem.EventKind) {
	switch rules := w.rules(); m.control {
	case wire.Pause:
		return rules.Pause, "pause", tandem.VotedToPause
	case wire.Finish:
		return rules.Finish, "finish the match", tandem.VotedToFinish
	case wire.Resume:
		return tandem.Anyone, "resume", 0
	default:
		return rules.Kick, "kick", tandem.VotedToKick
	}
}

// Steer is this player's wish for a control.
func (w *Warden) Steer(control wire.Controls) error {
	if most := w.maxPauses(); control == wire.Pause && most > 0 {
		// A second entry on its way would pause the match again, uncounted, as soon as it resumes.
		if w.cfg.Logs.Roster().Paused || w.cfg.Sampler.Pausing() {
			return nil
		}
		if w.pauserAt(w.cfg.Members.Self().Seats()[0]).inAll >= most {
			return fmt.Errorf("%w: this peer has used its %d pauses", tandem.ErrNotAllowed, most)
		}
	}
	return w.move(motion{control: control})
}

// Kick is this player's wish to be rid of another.
func (w *Warden) Kick(target *agree.Member) error { return w.move(motion{target: target}) }

func (w *Warden) move(m motion) error {
	switch consent, verb, _ := w.consent(m); consent {
	case tandem.Nobody:
		return fmt.Errorf("%w: nobody may %s", tandem.ErrNotAllowed, verb)
	case tandem.Majority:
		if w.note(w.cfg.Members.Self(), m) {
			w.announce(m)
			w.count(m)
		}
	default:
		w.carryOut(m)
	}
	return nil
}

func (w *Warden) announce(m motion) {
	message := wire.Message{Topic: wire.TopicVote, Seat: tandem.Player(m.control), Number: uint64(w.cfg.Logs.Complete())}
	if m.target != nil {
		message.Number = uint64(m.target.Number())
		w.askRelayToKick(m.target)
	}
	for _, other := range w.cfg.Members.All() {
		if other != w.cfg.Members.Self() {
			w.cfg.Mail.Tell(other, message)
		}
	}
}

// askRelayToKick reports whether there is one. It counts the votes for itself.
func (w *Warden) askRelayToKick(target *agree.Member) bool {
	relayed := w.cfg.Peers.Upstream() != nil
	if relayed {
		w.cfg.Mail.TellUpstream(wire.Message{Topic: wire.TopicKick, Number: uint64(target.Number())})
	}
	return relayed
}

// OnMessage takes a member's vote or, at a relay, its wish for a kick, and reports whether that was valid.
func (w *Warden) OnMessage(from *agree.Member, message *wire.Message) bool {
	m := motion{control: wire.Controls(message.Seat)}
	if m.control == 0 {
		if m.target = w.cfg.Members.Numbered(message.Number); m.target == nil {
			return true // it has gone meanwhile
		}
	}
	atRelay := w.cfg.Life.Role() == lifecycle.Relay
	switch consent, _, _ := w.consent(m); {
	case m.target == nil && (atRelay || m.control != wire.Pause && m.control != wire.Finish):
		return false
	case m.control == wire.Pause && message.Number < uint64(w.pausedFrom): // the pause that it was for has overtaken it
	case consent == tandem.Majority:
		if w.note(from, m) {
			w.tell(from, m)
			w.count(m)
		}
	case consent == tandem.Anyone && atRelay:
		w.carryOut(m)
	default:
		return false
	}
	return true
}

// note reports whether a vote is news.
func (w *Warden) note(by *agree.Member, m motion) bool {
	now := w.cfg.Time.Now()
	same := func(v vote) bool { return v.by == by && v.motion == m }
	if slices.ContainsFunc(w.votes, func(v vote) bool { return same(v) && now-v.at < voteAgain }) {
		return false
	}
	w.votes = append(slices.DeleteFunc(w.votes, same), vote{m, by, now})
	return true
}

func (w *Warden) tell(by *agree.Member, m motion) {
	_, _, kind := w.consent(m)
	event := tandem.Event{Kind: kind, Frame: w.cfg.Journal.Frame(), Peer: by.Peer()}
	if m.target != nil {
		event.Player = m.target.Seats()[0]
	}
	w.cfg.Journal.Emit(event)
}

// count carries a motion out once it has its majority. Each voter does so, but for a kick
// through a relay.
func (w *Warden) count(m motion) {
	inMatch := func(member *agree.Member) bool { return !member.Lost() && w.cfg.Members.Holds(member) }
	w.votes = slices.DeleteFunc(w.votes, func(v vote) bool {
		return w.cfg.Time.Now()-v.at > voteLasts || !inMatch(v.by) || v.target != nil && !inMatch(v.target)
	})
	lead, ours := 0, false
	for _, member := range w.cfg.Members.All() {
		if slices.ContainsFunc(w.votes, func(v vote) bool { return v.by == member && v.motion == m }) {
			lead, ours = lead+1, ours || member == w.cfg.Members.Self()
		} else if inMatch(member) {
			lead--
		}
	}
	if lead <= 0 {
		return
	}
	w.votes = slices.DeleteFunc(w.votes, func(v vote) bool { return v.motion == m })
	relayCounts := m.target != nil && w.cfg.Peers.Upstream() != nil
	if ours && !relayCounts || w.cfg.Life.Role() == lifecycle.Relay {
		w.carryOut(m)
	}
}

func (w *Warden) carryOut(m motion) {
	if m.target == nil {
		w.cfg.Sampler.Steer(m.control)
	} else if !w.askRelayToKick(m.target) {
		w.cfg.Peers.Lose(m.target, wire.CauseKicked)
	}
}

// Allows reports whether a member's packet has nothing that nobody may send.
func (w *Warden) Allows(frame *wire.Frame) bool {
	rules := w.rules()
	if rules.Kick == tandem.Nobody && frame.HasView && slices.ContainsFunc(frame.View.Wants, func(want wire.Want) bool { return want.Cause == wire.CauseKicked }) {
		return false
	}
	var forbidden wire.Controls
	if rules.Pause == tandem.Nobody {
		forbidden |= wire.Pause
	}
	if rules.Finish == tandem.Nobody {
		forbidden |= wire.Finish
	}
	for i := 0; forbidden != 0 && i < len(frame.Runs); i++ {
		for _, change := range frame.Runs[i].Changes {
			if !change.Absent() && wire.ReadExtra(change.Extra).Controls&forbidden != 0 {
				return false
			}
		}
	}
	return true
}
