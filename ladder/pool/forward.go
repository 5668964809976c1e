//go:build !js

package pool

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/ladder"
	"github.com/tandem/tandem/ladder/internal/poolwire"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/relay"
)

const (
	// relayEvery is the longest that an input waits in a relay: less than a frame at any rate.
	relayEvery, showEvery = 2 * time.Millisecond, 250 * time.Millisecond
	// deafAfter is the silence of all players that is the relay's own fault. A player who times out then,
	// or within aftermath, is not to blame.
	deafAfter, aftermath = 2 * time.Second, 3 * time.Second
)

// forwarding is a relay's match while it runs, and its transport.
type forwarding struct {
	*p2p.Conn
	job        *job
	seats      []tandem.PeerID
	relay      *relay.Relay
	attendance *attendance

	tape  tape
	spoke uint64 // the seats that have sent anything

	now, heard time.Time
	deafUntil  time.Time
	deafFrom   tandem.Frame
	victims    map[tandem.Player]tandem.Frame // who are still gone after a deafness, and its first frame
}

func forward(ctx context.Context, j *job, conn *p2p.Conn) outcome {
	profiles := conn.Profiles()
	misplaced := func(p ladder.Entrant) bool { return profiles[p.Seat].ID != p.ID }
	if len(profiles) != j.roster.Seats || j.roster.Ranked && slices.ContainsFunc(j.roster.Players, misplaced) {
		return failed("the signal server did not seat the players as the roster has them; it may be of an earlier release")
	}
	f := &forwarding{
		Conn: conn, job: j, seats: conn.Match().Seats, attendance: newAttendance(&j.roster, time.Now()), heard: time.Now(),
		victims: map[tandem.Player]tandem.Frame{},
	}
	config := relay.Config{Match: conn.Match(), Transport: f, Options: conn.Options(), Record: &f.tape, Deadline: time.Duration(j.roster.DeadlineMillis) * time.Millisecond}
	config.Conduct, config.MaxSpectators = ladder.Conduct(), -1
	var err error
	if f.relay, err = relay.New(config); err != nil {
		return failed("the relay could not begin the match").because(err)
	}
	cutShort, err := f.run(ctx)
	switch recordErr := f.relay.Close(); {
	case f.relay.Frame() == 0:
		return f.unbegun(err)
	case recordErr != nil || f.tape.data == nil:
		return failed("the match could not be recorded, as when it is in turns").because(recordErr)
	}
	return outcome{recording: f.tape.data, fault: f.fault(cutShort)}
}

// fault is the earliest of the relay's own, if any.
func (f *forwarding) fault(cause string) url.Values {
	frame := f.relay.Frame()
	for _, from := range f.victims {
		cause, frame = "a player was lost while the relay heard nobody", min(frame, from)
	}
	if cause == "" {
		return nil
	}
	return url.Values{"fault": {cause}, "fault_frame": {fmt.Sprint(frame)}}
}

// unbegun blames those who have linked and then said nothing, or who refuse the conduct. Of two that
// differ in anything else, either may be the honest one.
func (f *forwarding) unbegun(err error) outcome {
	o := failed("the players' games did not agree to begin").because(err)
	o.report.Blameless = f.spoke != 0
	mismatch, _ := errors.AsType[*tandem.MismatchError](err)
	for _, p := range f.job.roster.Players {
		if errors.Is(err, tandem.ErrTimeout) && f.spoke&(1<<p.Seat) == 0 || mismatch != nil && mismatch.Field == "conduct" && mismatch.Peer == f.seats[p.Seat] {
			o.report.Absent = append(o.report.Absent, p.Seat)
		}
	}
	return o
}

func (f *forwarding) Recv() (tandem.Packet, bool) {
	packet, ok := f.Conn.Recv()
	if seat := slices.Index(f.seats, packet.From); ok && seat >= 0 {
		f.spoke, f.heard = f.spoke|1<<seat, f.now
	}
	return packet, ok
}

// run says why, if it was the relay that ended the match. It does not leave the end to the
// last player, who could keep the others from their result by staying.
func (f *forwarding) run(ctx context.Context) (cutShort string, err error) {
	ticker := time.NewTicker(relayEvery)
	defer ticker.Stop()
	for shown := time.Now(); ; <-ticker.C {
		f.now = time.Now()
		f.noteDeafness()
		err = f.relay.Update(f.now)
		f.noteMoves()
		if f.now.Sub(shown) >= showEvery {
			shown = f.now
			f.job.show(accounts(f.Members()))
		}
		switch {
		case err != nil || f.attendance.deserted(f.now):
			return "", err
		case ctx.Err() != nil:
			return "the relay was stopped during the match", nil
		case f.attendance.tooLong(f.now):
			return "the match outlasted its greatest length", nil
		case len(f.tape.data) > maxTape/8*7: // there must be room for its end
			return poolwire.TapeFull, nil
		}
	}
}

// noteDeafness sees a link that has failed, and a process that was frozen. One team's silence proves nothing.
func (f *forwarding) noteDeafness() {
	if f.now.Sub(f.heard) < deafAfter {
		return
	}
	// A goodbye ends a link at once, but its Left waits for the frames of those who are silent.
	links := f.relay.Stats().Peers
	linked := func(seat tandem.Player) bool {
		return slices.ContainsFunc(links, func(link tandem.PeerStats) bool { return link.Peer == f.seats[seat] })
	}
	if !f.attendance.contested(linked) {
		return
	}
	if f.now.After(f.deafUntil) {
		f.deafFrom = f.relay.Frame()
	}
	f.deafUntil = f.now.Add(aftermath)
}

func (f *forwarding) noteMoves() {
	for _, event := range f.relay.Events() {
		switch {
		case event.Kind == tandem.Joined && (f.attendance.barred(event.Player, f.now) || f.attendance.roster.Ranked && event.Peer != f.seats[event.Player]):
			_ = f.relay.Kick(event.Player) // which fails if it has gone again
		case event.Kind == tandem.Joined:
			f.attendance.enter(event.Player, f.now)
			delete(f.victims, event.Player)
		case event.Kind == tandem.Left:
			f.attendance.exit(event.Player, 0, f.now) // when, exactly, is for the judge to read
			if event.Reason == tandem.TimedOut && f.now.Before(f.deafUntil) {
				f.victims[event.Player] = f.deafFrom
			}
		}
	}
}
