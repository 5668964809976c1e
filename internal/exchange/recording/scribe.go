// Package recording writes a replay at a relay. That has no game, so the file holds the
// complete frames and the hashes that the players reported, for a verifier to compare.
package recording

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/exchange/greet"
	"github.com/tandem/tandem/internal/exchange/hosting"
	"github.com/tandem/tandem/internal/exchange/journal"
	"github.com/tandem/tandem/internal/exchange/seatlog"
	"github.com/tandem/tandem/internal/gamecall"
	"github.com/tandem/tandem/internal/link"
	"github.com/tandem/tandem/internal/record"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// flushEvery leaves room, within the second that a crash may lose, for the round trip
// by which the claims trail their frames.
const flushEvery = 400 * time.Millisecond

// Config is a Scribe's settings, and the parts that it builds on.
type Config struct {
	Record io.Writer
	Match  tandem.Match
	Local  tandem.PeerID
	// Saved is the state that the match is expected to start from, or nil.
	Saved *tandem.Snapshot

	Time    *link.Uptime
	Logs    *seatlog.Set
	Greeter *greet.Greeter
	Journal *journal.Journal
	Host    *hosting.Host
	Source  hosting.Source
}

// Scribe writes each complete frame once, after its events, and each member's claims
// after their frames. It never ends a match: after a failure it does nothing, and says
// so once. A nil Scribe records nothing.
type Scribe struct {
	cfg   Config
	phase phase
	err   error

	tookOver     bool
	badSnapshots int

	writer    *replayfile.Writer
	cursor    *seatlog.Cursor
	start     tandem.Frame
	finished  bool // a Finish has been written, and the logs' later frames are no part of the match
	flushedAt time.Duration
	claimants []*claimant
	sampler   record.Sampler

	inputs   []tandem.Input
	commands [][]byte
	due      []replayfile.Claim
}

type phase uint8

const (
	idle     phase = iota // before Begin
	awaiting              // a player's snapshot
	writing
	stopped
)

// New returns nil if there is nowhere to record to.
func New(cfg Config) *Scribe {
	if cfg.Record == nil {
		return nil
	}
	return &Scribe{cfg: cfg, inputs: make([]tandem.Input, len(cfg.Match.Seats))}
}

// Tend writes what is new. Call it once, at the end of each Update.
func (s *Scribe) Tend() {
	if s == nil {
		return
	}
	if s.phase == awaiting {
		s.awaitSnapshot()
	}
	if s.phase != writing {
		return
	}
	s.writeNews()
	s.writeFrames()
	if now := s.cfg.Time.Now(); now-s.flushedAt >= flushEvery {
		s.flushedAt = now
		s.writeClaims()
		s.writer.Flush()
	}
	s.check(s.writer.Err())
}

// SampleDue reports whether it is time for Sample.
func (s *Scribe) SampleDue() bool {
	return s != nil && s.phase == writing && s.sampler.Due(s.cfg.Time.Now())
}

// Sample records how the network did since the last sample.
func (s *Scribe) Sample(totals tandem.Stats, worst tandem.PeerStats) {
	s.writer.Network(s.sampler.Take(s.cfg.Time.Now(), s.cursor.Frame(), &totals, worst))
}

// End completes the file. If the match never began, nothing is written.
func (s *Scribe) End() {
	if s == nil {
		return
	}
	switch s.phase {
	case awaiting:
		s.check(errors.New("no player gave a state for the recording to start from"))
	case writing:
		s.writeFrames()
		s.writeClaims()
		if s.err == nil { // or the file would pass for whole
			s.writer.End(0)
			s.check(s.writer.Err())
		}
	}
	s.phase = stopped
}

// Err is the recording's first error.
func (s *Scribe) Err() error {
	if s == nil {
		return nil
	}
	return s.err
}

// check stops the recording if err is one.
func (s *Scribe) check(err error) {
	if err != nil && s.phase != stopped {
		s.phase, s.err, s.claimants = stopped, err, nil
		s.cfg.Journal.Emit(tandem.Event{Kind: tandem.RecordingFailed, Frame: s.cfg.Logs.Complete(), Peer: tandem.NoPeer, Err: err})
	}
}

// writeNews copies what the relay saw of the links. Events that steer play come from
// the cursor instead, in their place among the frames.
func (s *Scribe) writeNews() {
	for _, event := range s.cfg.Journal.Events() {
		switch event.Kind {
		case tandem.Started, tandem.Interrupted, tandem.Restored, tandem.Slowed, tandem.Recovered:
			s.writer.Event(event)
		}
	}
}

func (s *Scribe) writeFrames() {
	logs := s.cfg.Logs
	if f := s.cursor.Frame(); !s.finished && !logs.ReachesBackTo(f) {
		s.check(fmt.Errorf("the relay no longer has frame %d for the recording", f))
		return
	}
	for f := s.cursor.Frame(); f < logs.Complete() && !s.finished; f++ {
		for _, event := range s.cursor.Pass(logs) {
			s.writer.Event(event)
		}
		if s.finished = s.gather(f); s.finished {
			s.writer.Event(tandem.Event{Kind: tandem.Finished, Frame: f, Peer: tandem.NoPeer})
		}
		s.writer.Frame(s.inputs, 0)
	}
}

// gather fills in frame f's inputs, and reports whether one of them finishes the match.
func (s *Scribe) gather(f tandem.Frame) (finishes bool) {
	s.commands = s.commands[:0]
	for p := range s.inputs {
		entry := s.cfg.Logs.Log(tandem.Player(p)).At(f)
		if entry.Absent {
			s.inputs[p] = gamecall.Input(false, nil, nil)
			continue
		}
		extra, first := wire.ReadExtra(entry.Extra), len(s.commands)
		s.commands = wire.CommandsOn(s.commands, extra.Commands, f)
		s.inputs[p] = gamecall.Input(true, entry.Data, s.commands[first:])
		finishes = finishes || extra.Controls&wire.Finish != 0
	}
	return finishes
}
