package exchange

import (
	"slices"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/record/digest"
	"github.com/tandem/tandem/internal/record/replayfile"
	"github.com/tandem/tandem/internal/wire"
)

// ledger is the account of the confirmed frames.
type ledger struct {
	roster wire.Roster // as of confirmed
	chain  uint64
	chains chainRing

	writer    *replayfile.Writer
	seats     [tandem.MaxPlayers]tandem.PeerID // scratch for a keyframe
	failed    bool                             // the game has been told of the writer's error
	flushedAt time.Duration
	flushed   tandem.Frame
	sampledAt time.Duration
	sampled   tandem.Stats
	deepest   int // rollback since the last sample
}

func (l *ledger) open(start tandem.Frame, chain uint64, roster wire.Roster, keep int) {
	roster.Seats = slices.Clone(roster.Seats)
	l.roster, l.chain, l.chains = roster, chain, chainRing{first: start, last: start - 1}
	l.chains.reserve(keep)
	l.chains.set(start, chain)
}

// Confirm makes the next frame final. It has run on real inputs, and over is from
// its Outcome. The engine may ask the mode for the state after it.
func (e *Engine) Confirm(over bool) {
	l, f := &e.ledger, e.confirmed
	if f < e.busyUntil {
		e.amend(&l.roster, f, func(event tandem.Event) {
			if event.Kind != tandem.Joined {
				e.emit(event)
			}
			// To a replay, waiting for a turn is a pause, and this one has not ended.
			if event.Kind == tandem.Resumed && e.waiting() && l.writer != nil {
				l.writer.Event(tandem.Event{Kind: tandem.TurnBegan, Frame: f, Peer: tandem.NoPeer})
			}
		})
		for p, place := range l.roster.Seats {
			if place.From == f && f > 0 && !place.Vacant {
				e.emit(tandem.Event{Kind: tandem.Joined, Frame: f, Peer: place.Peer, Player: tandem.Player(p)})
			}
		}
	}
	e.confirmed++
	checked := digest.Checked(f, e.cfg.HashEvery)
	if checked {
		e.check()
	}
	if l.writer != nil {
		e.record(f)
		if l.writer.KeyframeDue() && !over {
			l.writer.Keyframe(e.keyframe(e.mode.ConfirmedState()))
		}
	}
	if over {
		if !checked {
			e.check() // peers compare the last frame whatever the interval
		}
		e.finish()
	}
	l.chains.set(e.confirmed, l.chain)
}

func (e *Engine) record(f tandem.Frame) {
	writer, repeats := e.ledger.writer, e.referee == nil
	for i := 0; repeats && i < len(e.seats); i++ {
		repeats = e.seats[i].log.Repeats(f)
	}
	if repeats && writer.Repeat(e.ledger.chain) {
		return
	}
	if e.referee == nil { // else they are still as it ruled
		e.gather(f, false, nil)
	}
	writer.Frame(e.stepper.inputs, e.ledger.chain)
}

// check folds the confirmed state into the chain.
func (e *Engine) check() {
	state := e.mode.ConfirmedState()
	if err := checkStateSize(state); err != nil {
		e.Fail(err)
	}
	e.ledger.chain = digest.Chain(e.ledger.chain, digest.State(state))
	if len(e.members) > 1 && e.self != nil {
		e.keepEvidence(state)
	}
}

func (e *Engine) keyframe(state []byte) replayfile.Keyframe {
	roster := &e.ledger.roster
	seats := e.ledger.seats[:0]
	for _, place := range roster.Seats {
		if place.Vacant || place.From >= max(e.confirmed, 1) {
			place.Peer = tandem.NoPeer
		}
		seats = append(seats, place.Peer)
	}
	return replayfile.Keyframe{Frame: e.confirmed, State: state, Chain: e.ledger.chain, Seats: seats, Paused: roster.Paused || e.waiting()}
}

func (e *Engine) startRecording(state []byte, fresh bool) {
	if e.cfg.Record != nil {
		header := replayfile.Header{Match: e.cfg.Match, Mode: e.cfg.Mode, HashEvery: e.cfg.HashEvery, Recorder: e.local}
		e.ledger.writer = replayfile.NewWriter(e.cfg.Record, header, e.keyframe(state), fresh)
	}
}

// watchRecording adds the network figures, flushes when frames have stopped
// coming, and tells the game of a failure.
func (e *Engine) watchRecording() {
	const (
		sampleEvery = 2 * time.Second
		idleFlush   = 100 * time.Millisecond
	)
	l := &e.ledger
	if l.writer == nil {
		return
	}
	if l.flushed != e.confirmed {
		l.flushed, l.flushedAt = e.confirmed, e.now+idleFlush+time.Second/time.Duration(e.cfg.Match.Rate)
	} else if l.flushedAt != 0 && e.now >= l.flushedAt+2*idleFlush {
		l.flushedAt = 0
		l.writer.Flush()
	}
	if e.now-l.sampledAt >= sampleEvery && e.phase == running && len(e.links) > 0 {
		l.writer.Network(e.sample())
	}
	if err := l.writer.Err(); err != nil && !l.failed {
		l.failed = true
		e.events = append(e.events, tandem.Event{Kind: tandem.RecordingFailed, Frame: e.confirmed, Peer: tandem.NoPeer, Err: err})
	}
}

// sample describes the worst link since the last sample.
func (e *Engine) sample() replayfile.Sample {
	l := &e.ledger
	sample := replayfile.Sample{
		Frame: e.confirmed, Delay: e.sampler.delay, RollbackDepth: l.deepest, Stalls: int(e.stats.Stalls - l.sampled.Stalls),
		BytesPerSecond: int(time.Duration(e.stats.BytesSent-l.sampled.BytesSent) * time.Second / (e.now - l.sampledAt)),
	}
	for _, link := range e.links {
		if m := &link.meter; link.follower.role == tandem.Playing {
			sample.RoundTrip, sample.Jitter, sample.Loss = max(sample.RoundTrip, m.RoundTrip), max(sample.Jitter, m.Jitter), max(sample.Loss, m.Loss())
		}
	}
	l.sampled, l.sampledAt, l.deepest = e.stats, e.now, 0
	return sample
}

func (e *Engine) endRecording() {
	if e.ledger.writer != nil {
		e.ledger.writer.End(e.Hash())
	}
}

func (l *ledger) recordingError() error {
	if l.writer == nil {
		return nil
	}
	return l.writer.Err()
}

// chainRing holds the chain after each of the last so many numbers of frames.
type chainRing struct {
	values      []uint64
	first, last tandem.Frame
}

func (r *chainRing) reserve(frames int) {
	size := max(len(r.values), 1)
	for size < frames {
		size *= 2
	}
	if size > len(r.values) {
		old := *r
		r.values = make([]uint64, size)
		for at := r.first; at <= r.last; at++ {
			r.values[int(at)&(size-1)], _ = old.get(at)
		}
	}
}

func (r *chainRing) set(at tandem.Frame, chain uint64) {
	r.values[int(at)&(len(r.values)-1)] = chain
	r.first, r.last = max(r.first, at+1-tandem.Frame(len(r.values))), at
}

func (r *chainRing) get(at tandem.Frame) (uint64, bool) {
	return r.values[int(at)&(len(r.values)-1)], at >= r.first && at <= r.last
}
