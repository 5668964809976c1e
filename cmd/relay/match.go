//go:build !js

package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/p2p"
	"github.com/tandem/tandem/relay"
)

// pollInterval is the longest that an input waits here. It is less than a frame at any rate, and
// out of step with the kernel's tick, so that a profile does not always catch the same moment.
const pollInterval = 1900 * time.Microsecond

// connectTimeout is how long a match waits for its players. 0 is the default, and only a test sets another.
var connectTimeout time.Duration

// match is one match of a room, while it is relayed.
type match struct {
	room      *room
	relay     *relay.Relay
	recording *recording // or nil
}

func (r *room) newMatch(conn *p2p.Conn) (m *match, err error) {
	m = &match{room: r}
	config := relay.Config{Match: conn.Match(), Transport: conn, Options: conn.Options(), Deadline: r.deadline}
	config.ConnectTimeout = connectTimeout
	var recordErr error
	if r.folder != "" {
		if m.recording, recordErr = newRecording(r.folder, conn.Room(), time.Now()); recordErr == nil {
			config.Record = m.recording
		}
	}
	if m.relay, err = relay.New(config); err != nil {
		m.recording.discard()
		return nil, err
	}
	r.say("relaying %q for %d seats", config.Match.Game, len(config.Match.Seats))
	if recordErr != nil { // the players should not pay for a full disk
		r.say("not recording: %v", recordErr)
	}
	return m, nil
}

// run returns nil if stop ended it.
func (m *match) run(ctx context.Context, stop func() bool) (err error) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	for ; err == nil && ctx.Err() == nil && !stop(); <-ticker.C {
		err = m.relay.Update(time.Now())
		for _, event := range m.relay.Events() {
			m.room.say("%v", event)
			if event.Kind == tandem.Started && m.room.deadline > 0 && m.relay.Stats().StandIns == nil {
				m.room.say("keeping no time: the match is in turns, or began without a deadline")
			}
		}
	}
	return errors.Join(err, ctx.Err())
}

func (m *match) close() {
	if standIns := m.relay.Stats().StandIns; standIns != nil {
		m.room.say("stand-ins by seat: %v", standIns)
	}
	err := m.relay.Close()
	if m.recording == nil || !m.recording.written || m.relay.Frame() == 0 {
		m.recording.discard()
	} else if err = cmp.Or(err, m.recording.Close()); err != nil {
		m.room.say("the recording %q is incomplete: %v", m.recording.path, err)
	} else {
		m.room.say("recorded %q", m.recording.path)
	}
}
