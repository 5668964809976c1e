// Package ending decides when a player is told that the match has finished, and how
// far it can trust the result.
package ending

import (
	"errors"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/agree"
	"github.com/tandem/tandem/internal/exchange/desync"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/lifecycle"
	"github.com/tandem/tandem/internal/exchange/peers"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/wire"
)

const (
	// answerWait is how long a member that has given its word gets to show that it has ours.
	answerWait = time.Second
	// askEvery paces the question after the first, which a desync's can displace.
	askEvery = time.Second
)

// Config names the parts that a Judge builds on.
type Config struct {
	Time     *link.Uptime
	Life     *lifecycle.State
	Logs     *seatlog.Set
	Members  *agree.Members
	Peers    *peers.Table
	Mail     *peers.Mail
	Detector *desync.Detector
	Journal  *journal.Journal
}

// Judge emits Finished only once each other member has said that it ran the last frame
// too, or is lost. If those lost may be finishing otherwise, and are as many as
// we are, Minority comes first.
type Judge struct {
	cfg       Config
	finishers []*agree.Member // the others that played the last frame
	newcomers []*agree.Member // yet to play; without the last frames, they would play on alone
	withheld  bool
	announced bool
	gaveUp    bool // on a member that did not answer
	askedAt   time.Duration
	handover  handover
	rivals    uint64 // a bit for each seat whose loss made us a minority, until its owner is back
}

// New returns the judge of a match that is going on.
func New(cfg Config) *Judge { return &Judge{cfg: cfg} }

// CountSides emits Minority if the members that have timed out were at least half.
func (j *Judge) CountSides() {
	j.watchHandover()
	switch {
	case j.cfg.Life.Role() != lifecycle.Player:
		j.cfg.Members.TakeTimedOut() // it is on no side
	case !j.cfg.Life.Leaving() && j.hasPlayed():
		j.warn(j.cfg.Members.InMinority(j.cfg.Peers))
	}
}

// hasPlayed is false for a newcomer until its first frame. The others may finish before
// that without a thought for it.
func (j *Judge) hasPlayed() bool {
	self := j.cfg.Members.Self()
	return self != nil && (self.From() == 0 || self.From() < j.cfg.Logs.Confirmed())
}

// warn is silent about the drops that a relay settles, for there is then one side.
func (j *Judge) warn(rivals []*agree.Member) {
	if len(rivals) > 0 && (j.cfg.Peers.Upstream() == nil || j.gaveUp) {
		j.declareMinority(rivals)
	}
}

func (j *Judge) declareMinority(rivals []*agree.Member) {
	for _, m := range rivals {
		j.noteRival(m.Number())
	}
	for _, m := range j.cfg.Members.All() {
		j.tellRivals(m)
	}
	j.cfg.Journal.Notify(tandem.Minority, tandem.NoPeer)
}

// noteRival does nothing if that member's seats have been taken again.
func (j *Judge) noteRival(number wire.Member) {
	for seat, place := range j.cfg.Logs.Roster().Seats {
		if place.Member == number && place.Peer != tandem.NoPeer {
			j.rivals |= 1 << seat
		}
	}
}

// tellRivals lets a member that came late know that it has joined a minority.
func (j *Judge) tellRivals(to *agree.Member) {
	if self := j.cfg.Members.Self(); self == nil || to == self || to.From() == 0 {
		return
	}
	for seat, place := range j.cfg.Logs.Roster().Seats {
		if j.rivals>>seat&1 != 0 {
			j.cfg.Mail.Tell(to, wire.Message{Topic: wire.TopicRival, Number: uint64(place.Member)})
		}
	}
}

// OnRival is the other end of that.
func (j *Judge) OnRival(m *wire.Message) { j.noteRival(wire.Member(m.Number)) }

// OnJoin notes that m has taken its seats.
func (j *Judge) OnJoin(m *agree.Member) {
	for _, seat := range m.Seats() {
		j.rivals &^= 1 << seat
	}
	j.tellRivals(m)
}

// LastFrame notes that the frame just confirmed ends the match. A follower is told at
// once, for it was given only frames that every member holds.
func (j *Judge) LastFrame() {
	if !j.hasPlayed() {
		j.announce()
		return
	}
	members, frames := j.cfg.Members, j.cfg.Logs.Confirmed()
	for _, m := range members.All() {
		switch {
		case m == members.Self():
		case members.PlayedOn(m, frames-1):
			j.finishers = append(j.finishers, m)
		case m.From() >= frames && m.JoinedWithin(frames):
			j.newcomers = append(j.newcomers, m)
		}
	}
	j.withheld, j.askedAt = true, j.cfg.Time.Now()
	j.cfg.Peers.Finished(j.finishers)
}

// Withholding reports whether the last frame has run, and Finished is yet to come.
func (j *Judge) Withholding() bool { return j.withheld }

// Review emits Finished if it can. With overdue set, it first gives up on the members
// that talk but do not answer.
func (j *Judge) Review(overdue bool) {
	detector, now, waiting := j.cfg.Detector, j.cfg.Time.Now(), j.cfg.Life.Err() != nil
	for _, m := range slices.Concat(j.finishers, j.newcomers) {
		switch word := detector.LastWord(m); {
		case word.Given && !word.Agrees && detector.Inquiring() && !overdue:
			waiting = true // so that Desync comes first
		case m.Lost() || word.Answered || word.Given && now-word.Since >= answerWait:
		case overdue:
			j.cfg.Peers.Lose(m, wire.CauseExpelled)
			j.gaveUp = true
		default:
			waiting = true
		}
	}
	if waiting || !overdue && j.awaitsLeaver() {
		if now-j.askedAt >= askEvery {
			j.askedAt = now
			detector.CompareLast()
		}
		return
	}
	j.countFinishers()
	j.announce()
}

// awaitsLeaver reports whether a member that has left its seats has yet to say why: its
// game may have been over sooner than ours.
func (j *Judge) awaitsLeaver() bool {
	members := j.cfg.Members
	return slices.ContainsFunc(members.All(), func(m *agree.Member) bool {
		leaver := m != members.Self() && !slices.Contains(j.finishers, m) && !slices.Contains(j.newcomers, m)
		return leaver && !m.Lost() && !members.Seated(m) && j.cfg.Detector.Awaits(m)
	})
}

// countFinishers is CountSides for the end, where a member counts by its word.
func (j *Judge) countFinishers() {
	side, rivals := []*agree.Member{j.cfg.Members.Self()}, j.cfg.Members.TakeTimedOut()
	for _, m := range j.finishers {
		rivals = slices.DeleteFunc(rivals, func(rival *agree.Member) bool { return rival == m })
		if j.cfg.Detector.LastWord(m).Given {
			side = append(side, m)
		} else if m.TimedOut() {
			rivals = append(rivals, m)
		}
	}
	if side = slices.DeleteFunc(side, func(m *agree.Member) bool { return !m.KnownTo(rivals) }); len(side) <= len(rivals) {
		j.warn(rivals)
	}
}

func (j *Judge) announce() {
	j.withheld, j.announced = false, true
	j.cfg.Journal.Emit(j.Finished())
}

// Finished is the event.
func (j *Judge) Finished() tandem.Event {
	return tandem.Event{Kind: tandem.Finished, Frame: j.cfg.Logs.Confirmed() - 1, Peer: tandem.NoPeer}
}

// InDoubt reports whether a dismissal from m, or from the relay if m is nil, may mean
// that the others finish without us.
func (j *Judge) InDoubt(m *agree.Member) bool {
	unheard := func(m *agree.Member) bool { return !j.cfg.Detector.LastWord(m).Given }
	if m == nil {
		return j.withheld && slices.ContainsFunc(j.finishers, unheard)
	}
	return j.withheld && unheard(m)
}

// Verdict gives an ending its Kind and AgreedBy.
func (j *Judge) Verdict() (ending tandem.Ending) {
	detector := j.cfg.Detector
	switch {
	case errors.Is(j.cfg.Life.Err(), tandem.ErrDropped):
		return tandem.Ending{Kind: tandem.CutOff}
	case j.announced && !j.hasPlayed() && detector.Odd():
		return tandem.Ending{Kind: tandem.Desynced}
	case !j.announced || !j.hasPlayed():
		return tandem.Ending{}
	}
	ending = tandem.Ending{Kind: tandem.Agreed, AgreedBy: []tandem.PeerID{j.cfg.Members.Self().Peer()}}
	desynced := detector.Odd() || detector.Disputed()
	for _, m := range j.finishers {
		word := detector.LastWord(m)
		if word.Agrees {
			ending.AgreedBy = append(ending.AgreedBy, m.Peer())
		}
		desynced = desynced || word.Given && !word.Agrees || !word.Given && detector.Differs(m)
	}
	slices.Sort(ending.AgreedBy)
	if j.rivals != 0 {
		ending.Kind = tandem.CutOff
	} else if desynced {
		ending.Kind = tandem.Desynced
	}
	return ending
}
